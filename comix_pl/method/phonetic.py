"""Give a trained text model a phonetic channel (CoMix, section 5.3.1)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSeq2SeqLM

from comix_pl.errors import ComixError
from comix_pl.method.dkga import draw_masks, hide_words
from comix_pl.method.losses import WHOLE, Batch, DecoderTarget
from comix_pl.models.encoder import Encoder
from comix_pl.models.family import PREFIX
from comix_pl.models.guidance import IMPLEMENTATION
from comix_pl.models.model import Model
from comix_pl.models.phonetic_channel import GATE_CLOSED, FusedChannel
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.source import Source
from comix_pl.prediction.tokenizer import PhoneticTokenizer, Word, WordTokenizer
from comix_pl.text.preparation import HIDE, prepared_word
from comix_pl.types import JsonObject


@torch.no_grad()
def add_phonetic_channel(
    parent: Model,
    sentences: Sequence[str],
    pieces: int = 16_000,
    scheme: str = "soundex",
    gate: bool = False,
    gate_bias: float = GATE_CLOSED,
) -> Model:
    """A copy of `parent` with a channel whose pieces and embeddings come from `sentences`."""
    if parent.phonetic:
        raise ComixError("the model has a phonetic channel already")
    text_size = parent.tokenizer.text_size
    # The pieces are stored as text, so none may spell out a user's identifier.
    steps = [*parent.tokenizer.preparation, HIDE]
    prepared = (prepared_word(sentence, steps) for sentence in sentences)
    phonetic = PhoneticTokenizer.train(prepared, min(pieces, text_size // 4), scheme)
    tokenizer = WordTokenizer(
        parent.tokenizer.subwords,
        parent.tokenizer.special_tokens,
        text_size,
        parent.positions,
        phonetic,
        parent.tokenizer.preparation,
    )
    settings = {
        "phonetic_pieces": len(phonetic),
        "phonetic_scheme": phonetic.scheme,
        "phonetic_gate": gate,
    }
    widen = _widen_encoder if isinstance(parent, Encoder) else _widen_seq2seq
    model = widen(parent, tokenizer, settings)
    model.task, model.languages = parent.task, parent.languages

    words = tokenizer.words({word for sentence in sentences for word in sentence.split()})
    table = model.net.get_input_embeddings().weight
    model.phonetic.embeddings.weight.copy_(mean_embeddings(table, words, len(phonetic)))
    model.phonetic.set_gate_bias(gate_bias)
    return model.train(parent.net.training)


def _widen_seq2seq(parent: Model, tokenizer: WordTokenizer, settings: JsonObject) -> Model:
    settings = parent.net.config.to_dict() | settings
    config = AutoConfig.for_model(PREFIX + settings.pop("model_type"), **settings)
    net = AutoModelForSeq2SeqLM.from_config(config, attn_implementation=IMPLEMENTATION)
    output = parent.net.get_output_embeddings().weight
    if output is not parent.net.get_input_embeddings().weight:  # whatever the config says
        net.get_output_embeddings().weight = nn.Parameter(torch.empty_like(output))
    net.load_state_dict(parent.net.state_dict(), strict=False)
    net.generation_config = parent.net.generation_config
    net.get_encoder().phonetic.copy_attention(net.get_encoder())
    return Seq2Seq(net, tokenizer)


def _widen_encoder(parent: Any, tokenizer: WordTokenizer, settings: JsonObject) -> Model:
    model = deepcopy(parent, {id(parent.tokenizer): tokenizer})
    model.net.config.update(settings)
    model.base.phonetic = FusedChannel(model.family, model.base)
    start = nn.init.zeros_ if settings["phonetic_gate"] else nn.init.eye_
    start(model.phonetic.fusion.weight)
    return model


def mean_embeddings(table: Tensor, words: Iterable[Word], count: int) -> Tensor:
    """For each phonetic piece, the mean of the text pieces that share a word with it.

    A piece that no word has gets the mean of the whole table.
    """
    partners: dict[int, set[int]] = defaultdict(set)
    for word in words:
        for code in word.phonetic_ids:
            partners[code - len(table)].update(word.ids)
    means = table.mean(0).repeat(count, 1)
    for code, pieces in partners.items():
        means[code] = table[sorted(pieces)].mean(0)
    return means


def denoising_batch(
    tokenizer: WordTokenizer,
    sentences: Sequence[Sequence[Word]],
    rate: float,
    random: Random,
    share: slice = WHOLE,
) -> Batch:
    """Sentences with words masked in both channels, for a decoder to write whole.

    Args:
        tokenizer: The model's.
        sentences: All of the batch.
        rate: The chance that a word is masked.
        random: The source of the noise.
        share: The sentences that this process trains on.
    """
    noised = [
        hide_words(words, draw_masks(len(words), rate, random), tokenizer.masked)
        for words in sentences
    ]
    return Batch(Source.of(tokenizer, noised[share]), DecoderTarget.of(tokenizer, sentences[share]))
