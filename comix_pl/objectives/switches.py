"""Draw the matrix words that WSG switches, and list the English words that may replace them."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Self

import torch
from torch import Tensor

from comix_pl.examples import Parallel
from comix_pl.models.source import pad
from comix_pl.objectives.batches import WHOLE
from comix_pl.objectives.guides import Bilingual
from comix_pl.prediction.tokenizer import WordTokenizer
from comix_pl.text.mixing.mixers import Mixer

PAST_END = -1


@dataclass
class Switches:
    """Sentences with words drawn to switch. A sentence's words are numbered matrix first.

    Attributes:
        candidate_ids: [batch, words, length + 1], each word's ids followed by `PAST_END`.
        candidates: [batch, words, words], the English words that may replace each matrix word.
        priors: Likewise, what is added to the model's log-probability for each.
        steps: The most decoder steps that can pass before every switch is decided.
    """

    examples: list[Parallel]
    mixer: Mixer
    text: Bilingual
    candidate_ids: Tensor
    candidates: Tensor
    priors: Tensor
    steps: int

    @classmethod
    def of(
        cls,
        tokenizer: WordTokenizer,
        examples: Sequence[Parallel],
        mixer: Mixer,
        drawn: Sequence[Sequence[bool]],
    ) -> Self:
        sentences = [tokenizer.words(e.matrix.words + e.english.words) for e in examples]
        count = max(map(len, sentences))
        width = max(len(word.ids) for words in sentences for word in words) + 1
        ids = torch.full((len(examples), count, width), PAST_END)
        candidates = torch.zeros(len(examples), count, count, dtype=torch.bool)
        priors, steps = torch.zeros(candidates.shape), 0
        for row, (example, words) in enumerate(zip(examples, sentences, strict=True)):
            block = pad([word.ids for word in words], PAST_END)
            ids[row, : block.size(0), : block.size(1)] = block
            longest = 0
            for position, offer in enumerate(mixer.offers(example)):
                options = [len(drawn[row]) + n for n in offer.priors if drawn[row][position]]
                longest += max(len(words[number].ids) for number in [position, *options])
                if options:
                    candidates[row, position, options] = True
                    priors[row, position, options] = torch.tensor([*offer.priors.values()])
                    steps = max(steps, longest + 1)
        if tokenizer.generative:
            text = Bilingual.of(tokenizer, examples, drawn)
        else:  # one guided mask for each word that has something to switch to
            open_to = candidates.any(-1).tolist()
            blanks = [row[: len(flags)] for row, flags in zip(open_to, drawn, strict=True)]
            text = Bilingual.of(tokenizer, examples, blanks, lambda _: tokenizer.blank)
        return cls(list(examples), mixer, text, ids, candidates, priors, steps)


def draw_switches(
    tokenizer: WordTokenizer,
    examples: Sequence[Parallel],
    mixer: Mixer,
    tau: float,
    random: Random,
    share: slice = WHOLE,
) -> Switches:
    """Switch each matrix word with probability tau x p(POS), and list what may replace it."""
    drawn = [mixer.drawn(e, tau, [random.random() for _ in e.matrix.words]) for e in examples]
    return Switches.of(tokenizer, examples[share], mixer, drawn[share])
