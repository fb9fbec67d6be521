"""Give a trained text model a phonetic channel (CoMix, section 5.3.1)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from comix_pl.errors import ComixError
from comix_pl.models.codec import Codec, Word
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.sounds import SoundTokenizer


@torch.no_grad()
def add_phonetic_channel(
    parent: Seq2Seq,
    sentences: Sequence[str],
    pieces: int = 16_000,
    scheme: str = "soundex",
    gate: bool = False,
) -> Seq2Seq:
    """A copy of `parent` with a channel whose pieces and embeddings come from `sentences`."""
    if parent.phonetic:
        raise ComixError("the model has a phonetic channel already")
    text_size = parent.codec.text_size
    sounds = SoundTokenizer.train(sentences, min(pieces, text_size // 4), scheme)
    codec = Codec(parent.codec.tokenizer, parent.codec.frame, text_size, sounds)

    settings = parent.net.config.to_dict()
    del settings["model_type"]
    settings |= {"phonetic_pieces": len(sounds), "phonetic_scheme": scheme, "phonetic_gate": gate}
    net = parent.family.phonetic_model(parent.family.phonetic_model.config_class(**settings))
    net.load_state_dict(parent.net.state_dict(), strict=False)
    net.generation_config = parent.net.generation_config

    encoder = net.get_encoder()
    blocks = parent.family.blocks(encoder)
    for number in encoder.phonetic.attention:
        encoder.phonetic.attention[number] = blocks.copy_attention(blocks.layers[int(number)])
    words = codec.words({word for sentence in sentences for word in sentence.split()})
    table = net.get_input_embeddings().weight
    encoder.phonetic.embeddings.weight.copy_(mean_embeddings(table, words, len(sounds)))
    return Seq2Seq(net, codec).train(parent.net.training)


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
