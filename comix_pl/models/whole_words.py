"""Give words of the matrix language a token each, which an English tokenizer cuts into pieces.

A model that writes them gets more merges of its BPE: as one token, *karein* takes a third of the
steps to train on and to write. A model that only reads them gets a token for each, whose embedding
starts near the word's English, as in Minixhofer et al. (2022). Either result is a stock tokenizer.
"""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import regex
from tokenizers.models import BPE
from torch import Tensor
from transformers import TokenizersBackend

from comix_pl.models.model import Model
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.prediction.tokenizer import WordTokenizer

log = logging.getLogger(__name__)

Merge = tuple[str, str]

_FEWEST_USES = 8  # of a word to write; a rarer one would learn too little in its own embedding
_GLOSS_SHARE = 0.8  # of a new embedding, at most; the rest is from the word's own pieces
_UNWRITTEN_BIAS = -6.0  # on the logit of a word that is only read, lest it pass for its English
_WORD = regex.compile(r"\p{L}+")


def can_grow(model: Model) -> bool:
    """Whether it has byte-level BPE, and no ids follow that vocabulary's, as phonetic ones do."""
    tokenizer = model.tokenizer
    backend = getattr(tokenizer.subwords, "backend_tokenizer", None)
    if not (isinstance(model, Seq2Seq) and backend and isinstance(backend.model, BPE)):
        return False
    is_byte_level = type(backend.pre_tokenizer).__name__ == "ByteLevel"
    size = backend.get_vocab_size(with_added_tokens=False)
    is_last = size == len(tokenizer.subwords) == tokenizer.text_size
    return is_byte_level and is_last and not tokenizer.phonetic


def add_words_to_write(model: Model, texts: Iterable[Sequence[str]]) -> None:
    """Merge pieces until the targets' frequent words are whole. A token starts as its pieces' mean.

    Args:
        model: One that `can_grow`. It gets a new `tokenizer`, and more rows in its embeddings.
        texts: Sources with their targets. Words that a target copies do not count.
    """
    subwords = model.tokenizer.subwords
    cuts = {
        tuple(subwords.tokenize(f" {word}")): count
        for word, count in _count_uncopied(texts).items()
        if count >= _FEWEST_USES
    }
    merges = list(merges_to_join(cuts))
    if not merges:
        return
    ids = subwords.get_vocab()
    old_pieces: dict[str, list[int]] = {}  # by new token
    for merge in merges:
        if (token := "".join(merge)) not in ids:
            old_pieces[token] = [n for part in merge for n in old_pieces.get(part) or [ids[part]]]
    table = model.net.get_input_embeddings().weight.detach()
    _add_tokens(
        model, {token: table[pieces].mean(0) for token, pieces in old_pieces.items()}, merges
    )


def add_words_to_read(model: Model, glosses: Mapping[str, Mapping[str, float]]) -> None:
    """Add a token for each word that has several pieces. Any other word is cut as it was before.

    Args:
        model: One that `can_grow`. It gets a new `tokenizer`, and more rows in its embeddings.
        glosses: Each word's English words, with weights that add up to at most 1.
    """
    old = model.tokenizer
    table = model.net.get_input_embeddings().weight.detach()
    centre = table.mean(0)
    rows = {
        "".join(old.subwords.tokenize(f" {word}")): _near_gloss(old, table, centre, word, gloss)
        for word, gloss in glosses.items()
        if len(old.word(word).ids) > 1
    }
    if not rows:
        return
    _add_tokens(model, rows)
    if (bias := WholeVocabulary(model.net).bias) is not None:
        bias.data[old.text_size :] = _UNWRITTEN_BIAS


def _add_tokens(model: Model, rows: Mapping[str, Tensor], merges: Sequence[Merge] = ()) -> None:
    """Add tokens, with these embeddings. If no `merges` make them, words are looked up whole."""
    old = model.tokenizer
    backend = old.subwords.backend_tokenizer
    settings = json.loads(backend.to_str())["model"]
    ids = settings["vocab"] | {token: old.text_size + n for n, token in enumerate(rows)}
    all_merges = [*map(tuple, settings["merges"]), *merges]
    backend.model = BPE(ids, all_merges, ignore_merges=settings["ignore_merges"] or not merges)
    subwords = TokenizersBackend(  # BART's own class forgets `ignore_merges` when it is loaded
        tokenizer_object=backend,
        model_max_length=old.subwords.model_max_length,
        **old.subwords.special_tokens_map,
    )
    model.tokenizer = WordTokenizer(
        subwords, old.special_tokens, len(ids), old.positions, preparation=old.preparation
    )
    model.net.resize_token_embeddings(len(ids), mean_resizing=False)
    for layer in (model.net.get_input_embeddings(), model.net.get_output_embeddings()):
        for token, row in rows.items():
            layer.weight.data[ids[token]] = row
    log.info("%d new tokens make frequent words whole", len(rows))


def _near_gloss(
    tokenizer: WordTokenizer, table: Tensor, centre: Tensor, word: str, gloss: Mapping[str, float]
) -> Tensor:
    """A weighted mean of the word's pieces and its gloss, as far from the centre as its pieces."""

    def pieces(word: str) -> Tensor:
        return table[list(tokenizer.word(word).ids)] - centre

    mean = (1 - _GLOSS_SHARE * sum(gloss.values())) * pieces(word).mean(0)
    for english, weight in gloss.items():
        mean += _GLOSS_SHARE * weight * pieces(english).mean(0)
    # A mean of unlike vectors is short, and would say less to the model than any other token.
    return centre + mean * pieces(word).norm(dim=1).mean() / mean.norm()


def merges_to_join(cuts: Mapping[tuple[str, ...], int]) -> Iterator[Merge]:
    """BPE's merges, commonest first, until each word is one piece.

    Args:
        cuts: Each word's pieces, with how often the word is used.
    """
    while True:
        cuts = {pieces: count for pieces, count in cuts.items() if len(pieces) > 1}
        if not cuts:
            return
        uses = Counter[Merge]()
        for pieces, count in cuts.items():
            for neighbours in pairwise(pieces):
                uses[neighbours] += count
        [(merge, _)] = uses.most_common(1)
        yield merge
        cuts = {_merged(pieces, merge): count for pieces, count in cuts.items()}


def _merged(pieces: Sequence[str], merge: Merge) -> tuple[str, ...]:
    result: list[str] = []
    for piece in pieces:
        if result and (result[-1], piece) == merge:
            result[-1] += piece
        else:
            result.append(piece)
    return tuple(result)


def _count_uncopied(texts: Iterable[Sequence[str]]) -> Counter[str]:
    uses = Counter[str]()
    for source, target in texts:
        copied = set(_WORD.findall(source.lower()))
        uses.update(word for word in _WORD.findall(target) if word.lower() not in copied)
    return uses
