"""Recover a sentence from its masked form: with English beside it (DKGA), or alone."""

from collections.abc import Sequence
from random import Random

from comix_pl.examples import Parallel
from comix_pl.models.source import Source
from comix_pl.objectives.batches import WHOLE, Batch, Targets
from comix_pl.objectives.guides import Bilingual, both_sides
from comix_pl.objectives.targets import Recovery, Target
from comix_pl.prediction.tokenizer import Word, WordTokenizer


def draw_masks(words: int, rate: float, random: Random) -> list[bool]:
    """Mask each word with probability `rate`, and one at random if that left none masked."""
    masks = [random.random() < rate for _ in range(words)]
    if rate and not any(masks):
        masks[random.randrange(words)] = True
    return masks


def dkga_batch(
    tokenizer: WordTokenizer,
    examples: Sequence[Parallel],
    rate: float,
    random: Random,
    share: slice = WHOLE,
) -> tuple[Bilingual, Targets]:
    masks = [draw_masks(len(example.matrix.words), rate, random) for example in examples]
    return masked_matrix(tokenizer, examples[share], masks[share])


def masked_matrix(
    tokenizer: WordTokenizer, examples: Sequence[Parallel], masks: Sequence[Sequence[bool]]
) -> tuple[Bilingual, Targets]:
    """Parallel text with these matrix words masked and guided, and the target that restores it."""
    text = Bilingual.of(tokenizer, examples, masks, tokenizer.masked)
    if tokenizer.generative:
        return text, Target.of(
            tokenizer, [tokenizer.words(example.matrix.words) for example in examples]
        )
    sentences = [both_sides(tokenizer, example) for example in examples]
    flags = [
        [*chosen, *[False] * (len(words) - len(chosen))]
        for words, chosen in zip(sentences, masks, strict=True)
    ]
    return text, Recovery.of(tokenizer, sentences, flags)


def denoising_batch(
    tokenizer: WordTokenizer,
    sentences: Sequence[Sequence[Word]],
    rate: float,
    random: Random,
    share: slice = WHOLE,
) -> Batch:
    masks = [draw_masks(len(words), rate, random) for words in sentences]
    noised = [
        [
            tokenizer.masked(word) if masked else word
            for word, masked in zip(words, flags, strict=True)
        ]
        for words, flags in zip(sentences, masks, strict=True)
    ]
    return Batch(Source.of(tokenizer, noised[share]), Target.of(tokenizer, sentences[share]))
