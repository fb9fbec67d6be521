"""Leave the pieces of languages that a model will not meet out of its export's vocabulary.

Most of a multilingual encoder is embeddings for other languages. A piece is kept if it is a single
character, or has only letters of the model's alphabet. Other scripts are read letter by letter.

Where the pair has general text, a long piece in small letters must also be part of a known word.
Known words, capitalized pieces, digits, marks and emoji are then cut into the same pieces as
before. Any other word may be cut into shorter ones.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from typing import Self

from tokenizers import Tokenizer

from comix_pl.models.encoder import Encoder
from comix_pl.models.model import Model
from comix_pl.text.dictionary import english_words
from comix_pl.text.pairs import Pair
from comix_pl.text.preparation import ROMANIZE, prepared_text
from comix_pl.text.words import script_shares
from comix_pl.types import JsonObject

_LEAST_SHARE = 0.001  # of the letters in the model's data, for a script to be kept
_LATIN = "Latin"
_LONG_PIECE = 6  # letters; shorter pieces are common to many languages
_GENERAL_TEXT = {"hi-en": "comix_everyday"}  # the package that has a pair's `train.tsv`


@dataclass(frozen=True)
class Trimmed:
    """A smaller vocabulary.

    Attributes:
        rows: For each new id, the old one. The ids that frame a text stay as they are.
        pipeline: The tokenizer that gives the new ids.
    """

    rows: list[int]
    pipeline: Tokenizer

    @classmethod
    def of(cls, model: Model, pair: Pair, texts: Iterable[str]) -> Self | None:
        """Trim an encoder's vocabulary. Returns None if this model's cannot be.

        Args:
            model: It is not changed.
            pair: Its languages.
            texts: Its data. Their scripts and words are kept, whatever the pair.
        """
        tokenizer = model.tokenizer
        pipeline = getattr(tokenizer.subwords, "backend_tokenizer", None)
        if not (isinstance(model, Encoder) and model.family and pipeline):
            return None
        settings = json.loads(pipeline.to_str())
        reads_native_script = not any(step.startswith(ROMANIZE) for step in tokenizer.preparation)
        is_trimmable = settings["model"]["type"] in ("Unigram", "WordPiece")
        if not is_trimmable or (pair.romanizer and reads_native_script):
            return None

        text = " ".join(prepared_text(text, tokenizer.preparation) for text in texts)
        scripts = {name for name, share in script_shares([text]).items() if share >= _LEAST_SHARE}
        # Romanized text has few accents, but a language such as Spanish needs them all.
        scripts = scripts - {_LATIN} if pair.romanizer else scripts | {_LATIN}
        letters = set(text) | set(text.lower())
        mark = settings["model"].get("continuing_subword_prefix", "▁")
        known_words = _known_words(pair, text)

        def is_needed(piece: str) -> bool:
            bare = piece.removeprefix(mark)
            is_long_word = len(bare) >= _LONG_PIECE and bare.isalpha() and bare.islower()
            if known_words and is_long_word and bare.isascii():
                starts_word = piece.startswith("▁")
                return (" " + bare if starts_word else bare) in known_words
            if bare.isascii() or len(bare) == 1:
                return True
            others = [letter for letter in bare if not letter.isascii() and letter not in letters]
            return script_shares(others).keys() <= scripts

        special = tokenizer.special_tokens
        framing = *special.source_prefix, *special.source_suffix, *special.separator
        last_fixed = max(*framing, special.end, special.pad, tokenizer.subwords.unk_token_id or 0)
        ids = pipeline.get_vocab()
        rows = sorted(ids[piece] for piece in ids if ids[piece] <= last_fixed or is_needed(piece))
        return cls(rows, Tokenizer.from_str(json.dumps(_renumbered(settings, rows))))


def _known_words(pair: Pair, data: str) -> str:
    """The words of English, of the pair's general text and of the data, each after a space.

    Without general text there are none, since the data may all be English.
    """
    if pair.name not in _GENERAL_TEXT:
        return ""
    general = (files(_GENERAL_TEXT[pair.name]) / "train.tsv").read_text("utf-8")
    words = english_words() | set(f"{general} {data}".lower().split())
    return " " + " ".join(words)


def _renumbered(settings: JsonObject, rows: list[int]) -> JsonObject:
    """A tokenizer's settings, with only the pieces that have these ids."""
    new_ids = {old: new for new, old in enumerate(rows)}
    vocabulary = settings["model"]["vocab"]
    kept: object
    if isinstance(vocabulary, dict):  # WordPiece's ids by piece
        kept = {piece: new_ids[old] for piece, old in vocabulary.items() if old in new_ids}
    else:  # Unigram's pieces with their scores
        kept = [entry for old, entry in enumerate(vocabulary) if old in new_ids]
    added = [
        token | {"id": new_ids[token["id"]]}
        for token in settings["added_tokens"]
        if token["id"] in new_ids
    ]
    return settings | {"model": settings["model"] | {"vocab": kept}, "added_tokens": added}
