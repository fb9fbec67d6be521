"""Give words of the matrix language a token each, which starts near the word's English.

An English tokenizer cuts *pasand* into pieces that mean nothing. As one token whose embedding is
close to that of *like*, it is quicker to read and to write, and the model knows its meaning from
the first step (as in Minixhofer et al. 2022). Any other word is cut as it was before.
"""

import json
import logging
from collections.abc import Mapping

import torch
from tokenizers.models import BPE
from torch import Tensor
from transformers import TokenizersBackend

from comix_pl.models.model import Model
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.prediction.tokenizer import WordTokenizer

log = logging.getLogger(__name__)

_GLOSS_SHARE = 0.8  # of a new embedding, at most; the rest is from the word's own pieces
_UNWRITTEN_BIAS = -6.0  # on the logit of a word that is only read, lest it pass for its English


def add_whole_words(model: Model, glosses: Mapping[str, Mapping[str, float]], writes: bool) -> None:
    """Add a token for each word that has several pieces.

    Args:
        model: One that `can_grow`. It gets a new `tokenizer`, and more rows in its embeddings.
        glosses: Each word's English words, with weights that add up to at most 1.
        writes: Whether the model is to write these words, or only to read them.
    """
    old = model.tokenizer
    words = [word for word in glosses if len(old.word(word).ids) > 1]
    if not words:
        return
    table = model.net.get_input_embeddings().weight.detach()
    centre = table.mean(0)
    rows = [_first_embedding(old, table, centre, word, glosses[word]) for word in words]

    model.tokenizer = _with_tokens(old, words)
    model.net.resize_token_embeddings(model.tokenizer.text_size, mean_resizing=False)
    vocabulary = WholeVocabulary(model.net)
    with torch.no_grad():
        for weight in (model.net.get_input_embeddings().weight, vocabulary.table):
            weight[old.text_size :] = torch.stack(rows)
        if not writes and vocabulary.bias is not None:
            vocabulary.bias[old.text_size :] = _UNWRITTEN_BIAS
    log.info("%d words get a token of their own", len(words))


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


def _first_embedding(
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


def _with_tokens(old: WordTokenizer, words: list[str]) -> WordTokenizer:
    """A tokenizer that looks a word up whole before it tries BPE's merges.

    It is of the general class, since BART's own forgets `ignore_merges` when it is loaded.
    """
    backend = old.subwords.backend_tokenizer
    settings = json.loads(backend.to_str())["model"]
    ids: dict[str, int] = settings["vocab"]
    for word in words:
        ids["".join(old.subwords.tokenize(f" {word}"))] = len(ids)
    backend.model = BPE(ids, list(map(tuple, settings["merges"])), ignore_merges=True)
    subwords = TokenizersBackend(
        tokenizer_object=backend,
        model_max_length=old.subwords.model_max_length,
        **old.subwords.special_tokens_map,
    )
    return WordTokenizer(
        subwords, old.special_tokens, len(ids), old.positions, preparation=old.preparation
    )
