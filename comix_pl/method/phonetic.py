"""Phonetics: a second input channel, for how words sound (CoMix, sections 3.3 and 5.3.1).

Romanized words are spelled by ear, so "nahi", "nhi" and "nai" are one word to a reader and three
to a tokenizer. So the encoder also reads each word's phonetic code, which spellings tend to share.
The codes are cut into pieces of their own. `models/phonetic_channel.py` has the layers that read
them, and this file adds those layers to a trained text model.

**The channel** (section 3.3) runs through every second layer. There it has a self-attention of its
own, and shares the feed-forward block with the text. Leaving out the norms and residuals:

    H_text  <- FeedForward(Attention_text(H_text))      in every layer
    H_code  <- FeedForward(Attention_code(H_code))      in every second layer

A decoder attends to [H_text ; H_code]. An encoder with no decoder adds to each text state the mean
of its word's phonetic states, through a matrix W.

**Its first weights** come from the text channel's (section 5.3.1; `add_phonetic_channel`). With E
the text embeddings, and T(c) the text pieces that share a word with the phonetic piece c:

    embedding of c = mean_{t in T(c)} E_t       (`mean_embeddings`)
    Attention_code = a copy of Attention_text

**The gate** is not in the paper. It lets the model start as it was without the channel: a decoder
gets a negative bias on its attention to H_code, and an encoder's W starts at 0, not the identity.

**The loss** is that of restoring masked words. A word is masked in both channels, or its code
would give it away:

    an encoder-decoder writes the sentence:      L = -mean_t log p(y_t | y_<t, x)
    an encoder fills in both channels' pieces:   L = -mean_i log p(y_i | x)

`stages/phonetic_init/module.py` adds the channel. It trains an encoder on `mlm_batch`, and in the
variant `denoise`, an encoder-decoder on `denoising_batch`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from random import Random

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
    """Return a copy of a text model that has a phonetic channel.

    Args:
        parent: An encoder or an encoder-decoder, of a known family.
        sentences: The text from which the phonetic pieces and their embeddings are made.
        pieces: The most phonetic pieces. They are also held to a quarter of the text vocabulary.
        scheme: The phonetic code, by its name in `text/phonetics.py`.
        gate: Whether the channel starts behind a gate.
        gate_bias: Where a decoder's gate starts. The default hides the channel.
    """
    if parent.phonetic:
        raise ComixError("the model has a phonetic channel already")
    text_size = parent.tokenizer.text_size
    # The pieces are stored as text, so none may spell out a user's identifier.
    preparation = [*parent.tokenizer.preparation, HIDE]
    prepared = (prepared_word(sentence, preparation) for sentence in sentences)
    phonetic_tokenizer = PhoneticTokenizer.train(prepared, min(pieces, text_size // 4), scheme)
    tokenizer = WordTokenizer(
        parent.tokenizer.subwords,
        parent.tokenizer.special_tokens,
        text_size,
        parent.positions,
        phonetic_tokenizer,
        parent.tokenizer.preparation,
    )

    settings = {
        "phonetic_pieces": len(phonetic_tokenizer),
        "phonetic_scheme": phonetic_tokenizer.scheme,
        "phonetic_gate": gate,
    }
    model: Model
    if isinstance(parent, Encoder):
        model = _encoder_with_channel(parent, tokenizer, settings)
    else:
        model = _seq2seq_with_channel(parent, tokenizer, settings)
    model.task = parent.task
    model.languages = parent.languages

    channel = model.phonetic
    assert channel
    words = tokenizer.words({word for sentence in sentences for word in sentence.split()})
    table = model.net.get_input_embeddings().weight
    channel.embeddings.weight.copy_(mean_embeddings(table, words, len(phonetic_tokenizer)))
    channel.set_gate_bias(gate_bias)
    return model.train(parent.net.training)


def _seq2seq_with_channel(parent: Model, tokenizer: WordTokenizer, settings: JsonObject) -> Seq2Seq:
    """Build the class that has a channel, and load the parent's weights into it."""
    settings = parent.net.config.to_dict() | settings
    model_type = PREFIX + settings.pop("model_type")
    config = AutoConfig.for_model(model_type, **settings)
    net = AutoModelForSeq2SeqLM.from_config(config, attn_implementation=IMPLEMENTATION)
    # An output layer that is untied in the parent stays so, whatever the config says.
    output_weight = parent.net.get_output_embeddings().weight
    if output_weight is not parent.net.get_input_embeddings().weight:
        net.get_output_embeddings().weight = nn.Parameter(torch.empty_like(output_weight))
    net.load_state_dict(parent.net.state_dict(), strict=False)
    net.generation_config = parent.net.generation_config
    encoder = net.get_encoder()
    encoder.phonetic.copy_attention(encoder)
    return Seq2Seq(net, tokenizer)


def _encoder_with_channel(
    parent: Encoder, tokenizer: WordTokenizer, settings: JsonObject
) -> Encoder:
    """Copy the parent with `tokenizer` in place of its old one, and set a channel on the copy."""
    model = deepcopy(parent, memo={id(parent.tokenizer): tokenizer})
    model.net.config.update(settings)
    channel = FusedChannel(model.family, model.base)
    if settings["phonetic_gate"]:
        nn.init.zeros_(channel.fusion.weight)
    else:
        nn.init.eye_(channel.fusion.weight)
    model.base.phonetic = channel
    return model


def mean_embeddings(table: Tensor, words: Iterable[Word], count: int) -> Tensor:
    """For each phonetic piece, average the embeddings of the text pieces that share a word with it.

    Args:
        table: [text pieces, width], the text embeddings.
        words: Words with their ids in both channels.
        count: How many phonetic pieces there are.

    Returns:
        [count, width]. A piece that no word has gets the mean of the whole table.
    """
    text_pieces_by_code: dict[int, set[int]] = defaultdict(set)
    for word in words:
        for phonetic_id in word.phonetic_ids:
            code = phonetic_id - len(table)  # phonetic ids start where the text's end
            text_pieces_by_code[code].update(word.ids)
    means = table.mean(0).repeat(count, 1)
    for code, text_pieces in text_pieces_by_code.items():
        means[code] = table[sorted(text_pieces)].mean(0)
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
