"""The cosine similarity of two words' contextual embeddings (CoMix, section 6.5)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from comix_pl.errors import ComixError
from comix_pl.formats.examples.word_pairs import WordPair
from comix_pl.models.source import Source


def similarities(model: Any, pairs: Sequence[WordPair]) -> list[dict[str, float]]:
    """For each pair, a cosine by channel: `text`, and `phonetic` if the model has one."""
    found = []
    for pair in pairs:
        first, second = (_embed(model, *context) for context in pair.contexts)
        found.append({c: float(torch.cosine_similarity(first[c], second[c], 0)) for c in first})
    return found


@torch.no_grad()
def _embed(model: Any, sentence: Sequence[str], place: int) -> dict[str, Tensor]:
    """The mean of the encoder's last states over a word's pieces, in each channel."""
    tokenizer, words = model.tokenizer, model.tokenizer.words(sentence)
    if tokenizer.source_length(words) > model.positions:
        raise ComixError(f"the sentence for {sentence[place]!r} is longer than the model reads")
    source = Source.of(tokenizer, [words]).to(model.net.device)
    states = model.states(source.encoded_by(model))[0].cpu()
    own = torch.tensor(tokenizer.spread(words, range(len(words)), -1)) == place
    is_text = source.ids[0].cpu() < tokenizer.text_size
    channels = {"text": is_text, "phonetic": ~is_text} if model.phonetic else {"text": is_text}
    return {name: states[own & chosen].mean(0) for name, chosen in channels.items()}
