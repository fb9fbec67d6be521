"""Convert between words and token ids, in the text channel and the phonetic one.

The text channel has the backbone's subword pieces. The phonetic channel, if a model has one, has
pieces of each word's phonetic code. An encoder's input is the one after the other:

    prefix, text pieces, suffix, phonetic pieces, phonetic end
"""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, cycle
from string import punctuation
from typing import TYPE_CHECKING, Self

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from comix_pl.errors import ComixError
from comix_pl.prediction.special_tokens import SpecialTokens
from comix_pl.text.phonetics import phonetic, versioned_scheme
from comix_pl.text.preparation import SPLIT_UNKNOWN, TEXT_PREPARATION, prepared_word
from comix_pl.text.words import JOINED, tokenize

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


@dataclass(frozen=True)
class Word:
    """A word's token ids in both channels. Keeping them together keeps the channels in step."""

    ids: tuple[int, ...]
    phonetic_ids: tuple[int, ...] = ()


def ids_of(words: Iterable[Word]) -> list[int]:
    """The words' ids in the text channel, in one list."""
    return [piece for word in words for piece in word.ids]


class WordTokenizer:
    """Encodes word by word, so that tags, masks and cuts fall on whole words.

    Args:
        subwords: The backbone's own tokenizer, or an export's stand-in for it.
        special_tokens: What the backbone wants around a text.
        text_size: The rows of the text embeddings; phonetic ids start here.
        positions: The most tokens that the model can read.
        phonetic: The tokenizer of the phonetic channel, if there is one.
        preparation: What is done to a word first, by the names in `text.preparation`.
    """

    def __init__(
        self,
        subwords: PreTrainedTokenizerBase,
        special_tokens: SpecialTokens,
        text_size: int,
        positions: int,
        phonetic: PhoneticTokenizer | None = None,
        preparation: Sequence[str] = TEXT_PREPARATION,
    ) -> None:
        self.subwords = subwords
        self.special_tokens = special_tokens
        self.text_size = text_size
        self.positions = positions
        self.phonetic = phonetic
        self.preparation = preparation
        self.word = lru_cache(maxsize=1 << 18)(self._encode_word)
        # Some tokenizers give a word its usual pieces only after a space.
        self._word_prefix = ""
        if self._pieces("a b") != self._pieces("a") + self._pieces("b"):
            self._word_prefix = " "

    @property
    def separator(self) -> Word:
        """What stands between two sentences of one source."""
        ids = self.special_tokens.separator or (self.special_tokens.end,)
        return Word(ids, self._phonetic_ids([PhoneticTokenizer.END]))

    def words(self, words: Iterable[str]) -> list[Word]:
        return [self.word(word) for word in words]

    @cached_property
    def whole_words(self) -> list[str]:
        """The words that were given a token after pretraining: those that no merge of BPE makes."""
        backend = getattr(self.subwords, "backend_tokenizer", None)
        if not (backend and getattr(backend.model, "ignore_merges", False)):
            return []
        settings = json.loads(backend.to_str())["model"]
        merged = set(map("".join, settings["merges"]))
        texts = (
            backend.decode([n]) for token, n in settings["vocab"].items() if token not in merged
        )
        return [text[1:] for text in texts if text.startswith(" ") and text[1:].isalpha()]

    @property
    def generative(self) -> bool:
        """Whether the model writes text."""
        return bool(self.special_tokens.target_prefix)

    def masked(self, word: Word) -> Word:
        """Mask each text piece. The code is masked too, or it would give the word away.

        A decoder does not recover codes, so it gets one phonetic mask; an encoder, one per piece.
        """
        phonetic_count = 1 if self.generative else len(word.phonetic_ids)
        phonetic_masks = self._phonetic_ids([PhoneticTokenizer.MASK] * phonetic_count)
        return Word((self.special_tokens.mask,) * len(word.ids), phonetic_masks)

    @property
    def blank(self) -> Word:
        """A masked word of unknown length."""
        return Word((self.special_tokens.mask,), self._phonetic_ids([PhoneticTokenizer.MASK]))

    def source(self, words: Sequence[Word]) -> list[int]:
        """Encoder input: the framed text, then the phonetic pieces if there is a channel."""
        text = [
            *self.special_tokens.source_prefix,
            *ids_of(words),
            *self.special_tokens.source_suffix,
        ]
        if sentinels := self.special_tokens.sentinels:
            turns = cycle(sentinels)
            text = [next(turns) if piece == sentinels[0] else piece for piece in text]
        return text + [code for word in [*words, self.separator] for code in word.phonetic_ids]

    def inputs(self, words: Sequence[Word]) -> dict[str, list[int]]:
        """All that the model reads of a source, by name. Each list has a value for every id.

        Returns:
            `input_ids`; `token_type_ids` if the model tells two sentences apart; and `word_ids`,
            which join the two channels of an encoder that has both.
        """
        ids = self.source(words)
        inputs = {"input_ids": ids}
        if self.special_tokens.segments:
            end = self.special_tokens.end
            first_length = ids.index(end) + 1 if end in ids else len(ids)
            inputs["token_type_ids"] = [0] * first_length + [1] * (len(ids) - first_length)
        if self.phonetic and not self.generative:
            inputs["word_ids"] = self.spread(words, range(len(words)), outside=-1)
        return inputs

    def spread(self, words: Sequence[Word], values: Sequence[int], outside: int) -> list[int]:
        """Give each id of the source its word's value, or `outside` if it belongs to no word."""
        pairs = list(zip(words, values, strict=True))
        return [
            *(outside for _ in self.special_tokens.source_prefix),
            *(value for word, value in pairs for _ in word.ids),
            *(outside for _ in self.special_tokens.source_suffix),
            *(value for word, value in pairs for _ in word.phonetic_ids),
            *(outside for _ in self.separator.phonetic_ids),
        ]

    def starts(self, words: Sequence[Word]) -> list[int]:
        """Where in the source each word's text begins, and then where the last one's ends."""
        lengths = (len(word.ids) for word in words)
        return list(accumulate(lengths, initial=len(self.special_tokens.source_prefix)))

    def lengths(self, words: Sequence[Word]) -> tuple[int, int]:
        """The lengths of the source's text channel and its phonetic one, with special tokens."""
        framing = len(self.special_tokens.source_prefix) + len(self.special_tokens.source_suffix)
        text_length = len(ids_of(words)) + framing
        phonetic_length = sum(len(word.phonetic_ids) for word in words) + 1  # for its end
        return text_length, phonetic_length

    def source_length(self, words: Sequence[Word]) -> int:
        """The length of the source's longer channel, which is what a model's limit applies to."""
        return max(self.lengths(words))

    def target(self, words: Sequence[Word]) -> list[int]:
        """The ids that a decoder writes for these words, with its prefix and its end token."""
        return [*self.special_tokens.target_prefix, *ids_of(words), self.special_tokens.end]

    def decode(self, ids: Sequence[int]) -> str:
        """The text of a target, on one line."""
        ids = list(ids[len(self.special_tokens.target_prefix) :])
        if self.special_tokens.end in ids:
            ids = ids[: ids.index(self.special_tokens.end)]
        text = self.subwords.decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return " ".join(text.split())

    def _encode_word(self, word: str) -> Word:
        is_joined_mark = len(word) == 2 and word[0] == JOINED and word[1] in punctuation
        if is_joined_mark:
            return Word(tuple(self._word_final_pieces(word[1])))
        word = prepared_word(word, self.preparation)
        pieces = self._pieces(word)
        unknown = self.subwords.unk_token_id
        if SPLIT_UNKNOWN in self.preparation and unknown in pieces:
            pieces = self._pieces_by_token(word)
        phonetic_ids = self._phonetic_ids(self.phonetic(word)) if self.phonetic else ()
        return Word(tuple(pieces or [unknown]), phonetic_ids)

    def _word_final_pieces(self, mark: str) -> list[int]:
        """The pieces that a punctuation mark has at the end of a word, with no space before it."""
        after_letter = self._pieces("a" + mark)[len(self._pieces("a")) :]
        return after_letter or self._pieces(mark)

    def _pieces_by_token(self, word: str) -> list[int]:
        """Encode a word's tokens separately, so that an unknown emoji does not hide the rest.

        A run of unknown pieces becomes a single one.
        """
        unknown = self.subwords.unk_token_id
        pieces: list[int] = []
        for token in tokenize(word):
            for piece in self._pieces(token):
                if piece != unknown or pieces[-1:] != [unknown]:
                    pieces.append(piece)
        return pieces

    def _pieces(self, word: str) -> list[int]:
        # A user's "<mask>" or "</s>" is text like any other.
        return self.subwords.encode(
            self._word_prefix + word,
            add_special_tokens=False,
            split_special_tokens=True,
            verbose=False,
        )

    def _phonetic_ids(self, pieces: Iterable[int]) -> tuple[int, ...]:
        return tuple(self.text_size + piece for piece in pieces) if self.phonetic else ()


class PhoneticTokenizer:
    """Cuts a word's phonetic code into pieces.

    Args:
        proto: A serialized sentencepiece model.
        scheme: The phonetic scheme whose codes it was trained on, with its version.
    """

    FILE = "phonetic.model"
    END = 1
    MASK = 2

    def __init__(self, proto: bytes, scheme: str) -> None:
        self.proto = proto
        # Format 1 stored its only Hinglish key without a version.
        self.scheme = "hinglish-1" if scheme == "hinglish" else scheme
        self._pieces = SentencePieceProcessor(model_proto=proto)

    @classmethod
    def train(cls, sentences: Iterable[str], pieces: int, scheme: str) -> Self:
        """Learn at most `pieces` pieces. The same sentences give the same model in any order."""
        lines = sorted({phonetic(sentence, scheme) for sentence in sentences} - {""})
        proto = io.BytesIO()
        try:
            SentencePieceTrainer.train(
                sentence_iterator=iter(lines),
                model_writer=proto,
                vocab_size=pieces,
                hard_vocab_limit=False,
                character_coverage=1.0,
                split_by_number=False,  # a code is a letter and digits
                split_by_unicode_script=False,
                bos_id=-1,
                eos_id=cls.END,
                control_symbols=["<mask>"],
                num_threads=1,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise ComixError(
                f"cannot cut this text into {pieces} phonetic pieces: {error}"
            ) from error
        return cls(proto.getvalue(), versioned_scheme(scheme))

    def __len__(self) -> int:
        return self._pieces.get_piece_size()

    def __call__(self, word: str) -> list[int]:
        return self._pieces.encode(phonetic(word, self.scheme))
