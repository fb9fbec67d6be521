"""Draw the matrix words that WSG switches, and list the English words that may replace them."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor

from comix_pl.examples import Parallel
from comix_pl.models.codec import Codec
from comix_pl.tasks.batches import WHOLE, pad
from comix_pl.tasks.guides import Bilingual
from comix_pl.text.pairs import Pair

CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})
PAST_END = -1


@dataclass
class Switches:
    """Sentences with words drawn to switch. A sentence's words are numbered matrix first.

    Attributes:
        pieces: [batch, words, pieces + 1], each word's ids followed by `PAST_END`.
        candidates: [batch, words, words], the English words that may replace each matrix word.
        steps: The most decoder steps that can pass before every switch is decided.
    """

    examples: list[Parallel]
    text: Bilingual
    pieces: Tensor
    candidates: Tensor
    steps: int


def draw_switches(
    codec: Codec,
    examples: Sequence[Parallel],
    pair: Pair,
    tau: float,
    content_only: bool,
    random: Random,
    share: slice = WHOLE,
) -> Switches:
    """Switch each matrix word with probability tau x p(POS), and list what may replace it."""
    drawn = [
        [random.random() < tau * pair.mixing_rates.get(tag, 0) for tag in example.matrix.tags]
        for example in examples
    ]
    examples, drawn = examples[share], drawn[share]
    sentences = [codec.words(e.matrix.words + e.english.words) for e in examples]
    count = max(map(len, sentences))
    width = max(len(word.pieces) for words in sentences for word in words) + 1
    pieces = torch.full((len(examples), count, width), PAST_END)
    candidates = torch.zeros(len(examples), count, count, dtype=torch.bool)
    steps = 0
    for row, (example, words) in enumerate(zip(examples, sentences, strict=True)):
        block = pad([word.pieces for word in words], PAST_END)
        pieces[row, : block.size(0), : block.size(1)] = block
        longest = 0
        for position, tag in enumerate(example.matrix.tags):
            tags = set(pair.group_of(tag) if drawn[row][position] else ())
            tags = tags & CONTENT_TAGS if content_only else tags
            english = enumerate(example.english.tags, len(example.matrix.tags))
            options = [number for number, other in english if other in tags]
            candidates[row, position, options] = True
            longest += max(len(words[number].pieces) for number in [position, *options])
            steps = max(steps, longest + 1 if options else 0)
    if codec.generative:
        text = Bilingual.of(codec, examples, drawn)
    else:  # one guided mask for each word that has something to switch to
        open_to = candidates.any(-1).tolist()
        blanks = [row[: len(flags)] for row, flags in zip(open_to, drawn, strict=True)]
        text = Bilingual.of(codec, examples, blanks, lambda _: codec.blank)
    return Switches(list(examples), text, pieces, candidates, steps)
