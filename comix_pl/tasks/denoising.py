"""Recover a sentence from its masked form: with English beside it (DKGA), or alone."""

from collections.abc import Sequence
from random import Random

from comix_pl.examples import Parallel
from comix_pl.models.codec import Codec
from comix_pl.tasks.guides import Bilingual
from comix_pl.tasks.seq2seq import Batch, Source, Target


def draw_masks(words: int, rate: float, random: Random) -> list[bool]:
    """Mask each word with probability `rate`, and one at random if that left none masked."""
    masks = [random.random() < rate for _ in range(words)]
    if rate and not any(masks):
        masks[random.randrange(words)] = True
    return masks


def dkga_batch(
    codec: Codec, examples: Sequence[Parallel], rate: float, random: Random
) -> tuple[Bilingual, Target]:
    masks = [draw_masks(len(example.matrix.words), rate, random) for example in examples]
    target = Target.of(codec, [codec.words(example.matrix.words) for example in examples])
    return Bilingual.of(codec, examples, masks, mask=True), target


def denoising_batch(codec: Codec, texts: Sequence[str], rate: float, random: Random) -> Batch:
    sentences = [codec.words(text.split()) for text in texts]
    noised = [
        [
            codec.masked(word) if masked else word
            for word, masked in zip(words, draw_masks(len(words), rate, random), strict=True)
        ]
        for words in sentences
    ]
    return Batch(Source.of(codec, noised), Target.of(codec, sentences))
