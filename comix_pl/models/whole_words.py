"""Give the frequent words of a task's targets a token each, by going on with the tokenizer's BPE.

An English tokenizer cuts *karein* into three pieces. As one token, it takes a third of the steps to
train on and to write. The new merges come after the old ones, so the result is a stock tokenizer.
"""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import regex
import torch
from tokenizers.models import BPE

from comix_pl.models.model import Model
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.prediction.tokenizer import WordTokenizer

log = logging.getLogger(__name__)

Merge = tuple[str, str]

_FEWEST_USES = 8  # a rarer word would learn too little in an embedding of its own
_WORD = regex.compile(r"\p{L}+")


def add_whole_words(model: Model, texts: Iterable[Sequence[str]]) -> None:
    """Add tokens to a model of BART's kind. Each starts as the mean of its pieces' embeddings.

    Any other model is left as it is.

    Args:
        model: It gets a new `tokenizer`, and more rows in its embeddings.
        texts: Sources with their targets. Words that a target copies do not count.
    """
    if not _can_grow(model):
        return
    old = model.tokenizer
    backend = old.subwords.backend_tokenizer
    settings = json.loads(backend.to_str())["model"]
    ids: dict[str, int] = settings["vocab"]
    uses = _count_uncopied(texts)
    cuts = {
        tuple(old.subwords.tokenize(f" {word}")): count
        for word, count in uses.items()
        if count >= _FEWEST_USES
    }
    merges = list(merges_to_join(cuts))
    old_pieces: dict[str, list[int]] = {}  # by new token
    for merge in merges:
        if (token := "".join(merge)) not in ids:
            old_pieces[token] = [n for part in merge for n in old_pieces.get(part, [ids[part]])]
            ids[token] = len(ids)
    if not merges:
        return

    backend.model = BPE(ids, [*map(tuple, settings["merges"]), *merges])
    model.net.resize_token_embeddings(len(ids), mean_resizing=False)
    with torch.no_grad():
        for layer in (model.net.get_input_embeddings(), model.net.get_output_embeddings()):
            for token, pieces in old_pieces.items():
                layer.weight[ids[token]] = layer.weight[pieces].mean(0)
    model.tokenizer = WordTokenizer(
        old.subwords, old.special_tokens, len(ids), old.positions, preparation=old.preparation
    )
    log.info("%d new tokens make the targets' frequent words whole", len(old_pieces))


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


def _can_grow(model: Model) -> bool:
    """Whether it has byte-level BPE, and no ids follow that vocabulary's, as phonetic ones do."""
    tokenizer = model.tokenizer
    backend = getattr(tokenizer.subwords, "backend_tokenizer", None)
    if not (isinstance(model, Seq2Seq) and backend and isinstance(backend.model, BPE)):
        return False
    is_byte_level = type(backend.pre_tokenizer).__name__ == "ByteLevel"
    size = backend.get_vocab_size(with_added_tokens=False)
    is_last = size == len(tokenizer.subwords) == tokenizer.text_size
    return is_byte_level and is_last and not tokenizer.phonetic
