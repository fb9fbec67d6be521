"""Masked language modelling over whole words, of which only some may be open to masking."""

from collections.abc import Sequence
from random import Random

from comix_pl.models.source import Source
from comix_pl.objectives.batches import WHOLE, Batch
from comix_pl.objectives.targets import Recovery
from comix_pl.prediction.tokenizer import Word, WordTokenizer, ids_of
from comix_pl.prediction.windows import Window

# As in BERT, some chosen words stay and some turn random, since no task will show the model masks.
_KEPT, _RANDOM = 0.1, 0.1


def choose_masks(
    allowed: Sequence[Sequence[bool]], rate: float, random: Random
) -> list[list[bool]]:
    """Choose `rate` of a batch's allowed words, and at least one."""
    places = [(row, n) for row, flags in enumerate(allowed) for n, flag in enumerate(flags) if flag]
    count = int(rate * len(places) + random.random())  # rounded at random, so as to meet the rate
    chosen = set(random.sample(places, min(max(count, 1), len(places))))
    return [[(row, n) in chosen for n in range(len(flags))] for row, flags in enumerate(allowed)]


def mlm_batch(
    tokenizer: WordTokenizer,
    windows: Sequence[Window],
    rate: float,
    random: Random,
    share: slice = WHOLE,
) -> Batch:
    """A window's gold says which words may be masked; None allows all."""
    sentences = [window.words for window in windows]
    masks = choose_masks([w.target or [True] * len(w.words) for w in windows], rate, random)
    pieces = [piece for words in sentences for piece in ids_of(words)]

    def noised(word: Word) -> Word:
        draw, masked = random.random(), tokenizer.masked(word)
        if draw < _RANDOM:
            return Word(tuple(random.choices(pieces, k=len(word.ids))), masked.phonetic_ids)
        return word if draw < _RANDOM + _KEPT else masked

    inputs = [
        [noised(word) if chosen else word for word, chosen in zip(words, flags, strict=True)]
        for words, flags in zip(sentences, masks, strict=True)
    ]
    target = Recovery.of(tokenizer, sentences[share], masks[share])
    return Batch(Source.of(tokenizer, inputs[share]), target, task="mlm")
