"""The cosine similarity of two words' contextual embeddings (CoMix, section 6.5)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from comix_pl.errors import ComixError
from comix_pl.formats.examples.word_pairs import WordPair
from comix_pl.models.model import Model
from comix_pl.models.source import Source


def similarities(model: Model, pairs: Sequence[WordPair]) -> list[dict[str, float]]:
    """Return each pair's cosine by channel: `text`, and `phonetic` if the model has that."""
    cosines = []
    for pair in pairs:
        first, second = (_embed(model, sentence, place) for sentence, place in pair.contexts)
        by_channel = {
            channel: float(torch.cosine_similarity(first[channel], second[channel], dim=0))
            for channel in first
        }
        cosines.append(by_channel)
    return cosines


@torch.no_grad()
def _embed(model: Model, sentence: Sequence[str], place: int) -> dict[str, Tensor]:
    """For each channel, average the last states over the pieces of the word at `place`: [width]."""
    tokenizer = model.tokenizer
    words = tokenizer.words(sentence)
    if tokenizer.source_length(words) > model.positions:
        raise ComixError(f"the sentence for {sentence[place]!r} is longer than the model reads")
    source = Source.of(tokenizer, [words]).to(model.net.device)
    states = model.states(source.encoded_by(model))[0].cpu()  # [length, width]
    word_of_piece = torch.tensor(tokenizer.spread(words, range(len(words)), -1))  # [length]
    is_in_word = word_of_piece == place
    is_text = source.ids[0].cpu() < tokenizer.text_size
    embeddings = {"text": states[is_in_word & is_text].mean(0)}
    if model.phonetic:
        embeddings["phonetic"] = states[is_in_word & ~is_text].mean(0)
    return embeddings
