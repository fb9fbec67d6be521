"""Give a trained text model a phonetic channel (CoMix, section 5.3.1)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSeq2SeqLM

from comix_pl.errors import ComixError
from comix_pl.models.codec import Codec, Word
from comix_pl.models.encoder import Encoder
from comix_pl.models.extended import PREFIX
from comix_pl.models.guidance import IMPLEMENTATION
from comix_pl.models.model import Model
from comix_pl.models.phonetic.channel import GATE_CLOSED
from comix_pl.models.phonetic.fusion import FusedChannel
from comix_pl.models.phonetic.tokenizer import SoundTokenizer
from comix_pl.models.seq2seq import Seq2Seq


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
    text_size = parent.codec.text_size
    sounds = SoundTokenizer.train(sentences, min(pieces, text_size // 4), scheme)
    codec = Codec(
        parent.codec.tokenizer, parent.codec.frame, text_size, sounds, parent.codec.preparation
    )
    settings = {"phonetic_pieces": len(sounds), "phonetic_scheme": scheme, "phonetic_gate": gate}
    widen = _widen_encoder if isinstance(parent, Encoder) else _widen_seq2seq
    model = widen(parent, codec, settings)
    model.task = parent.task

    words = codec.words({word for sentence in sentences for word in sentence.split()})
    table = model.net.get_input_embeddings().weight
    model.phonetic.embeddings.weight.copy_(mean_embeddings(table, words, len(sounds)))
    model.phonetic.set_gate_bias(gate_bias)
    return model.train(parent.net.training)


def _widen_seq2seq(parent: Any, codec: Codec, settings: dict[str, Any]) -> Model:
    settings = parent.net.config.to_dict() | settings
    config = AutoConfig.for_model(PREFIX + settings.pop("model_type"), **settings)
    net = AutoModelForSeq2SeqLM.from_config(config, attn_implementation=IMPLEMENTATION)
    net.load_state_dict(parent.net.state_dict(), strict=False)
    net.generation_config = parent.net.generation_config
    net.get_encoder().phonetic.copy_attention(net.get_encoder())
    return Seq2Seq(net, codec)


def _widen_encoder(parent: Any, codec: Codec, settings: dict[str, Any]) -> Model:
    model = deepcopy(parent, {id(parent.codec): codec})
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
        for sound in word.sounds:
            partners[sound - len(table)].update(word.pieces)
    means = table.mean(0).repeat(count, 1)
    for sound, pieces in partners.items():
        means[sound] = table[sorted(pieces)].mean(0)
    return means
