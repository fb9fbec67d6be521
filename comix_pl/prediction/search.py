"""Beam search that drops each sentence from the batch as soon as it is done.

It finds what stock `generate` finds. But that one decodes a whole batch until its last sentence
ends, so that a single runaway output costs minutes on a CPU.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from comix_pl.prediction.special_tokens import SpecialTokens


@dataclass(frozen=True)
class Decoding:
    """A model's settings for writing text, as the options of `finetune` explain them.

    Attributes:
        rank: Which of the finished beams to take, from 0 for the best to one less than `beams`.
    """

    beams: int
    length_penalty: float
    no_repeat_ngram_size: int
    copy_literals: bool
    rank: int = 0


class Next(NamedTuple):
    """One row's likeliest next tokens with their log-probabilities, and that of ending."""

    tokens: list[int]
    scores: list[float]
    ending: float


class Decoder(Protocol):
    """A model's memory of some sources, and its cache. It starts with a row for each source."""

    def step(self, fresh: list[list[int]], count: int) -> list[Next]:
        """Read each row's fresh tokens, and rank so many of those that may follow."""

    def follow(self, origins: list[int], same_sentences: bool) -> None:
        """Make each row a copy of the row in `origins`."""


class _Beam(NamedTuple):
    score: float
    row: int  # that it grew from
    target: list[int]


def beam_search(
    decoder: Decoder, frame: SpecialTokens, limits: Sequence[int], decoding: Decoding
) -> list[list[int]]:
    """The best target for each source, which is made to end once it has its limit of tokens."""
    width, penalty = decoding.beams, decoding.length_penalty
    finished: list[list[tuple[float, list[int]]]] = [[] for _ in limits]
    active = {n: [_Beam(0.0, n, list(frame.target_prefix))] for n in range(len(limits))}
    fresh, length = [list(frame.target_prefix) for _ in limits], len(frame.target_prefix)
    while True:
        beams = [beam for own in active.values() for beam in own]
        bans = [_repeats(beam.target, decoding.no_repeat_ngram_size) for beam in beams]
        # Twice the width, so that enough beams go on even if every one could end here.
        ranked = decoder.step(fresh, 2 * width + max(map(len, bans)))
        rows, going = iter(range(len(beams))), {}
        for sentence, own in active.items():
            is_last, grown = length >= limits[sentence], []
            for beam, row in zip(own, rows, strict=False):
                tokens, scores, ending = ranked[row]
                pairs = zip(tokens, scores, strict=True)
                allowed = [(frame.end, ending)] if is_last else pairs
                grown += [
                    _Beam(beam.score + score, row, [*beam.target, token])
                    for token, score in allowed
                    if is_last or token not in bans[row]
                ]
            grown.sort(key=lambda beam: -beam.score)
            ended = finished[sentence]
            ended += [
                (beam.score / length**penalty, beam.target)
                for beam in grown[:width]
                if beam.target[-1] == frame.end
            ]
            ended[:] = sorted(ended, key=lambda entry: -entry[0])[:width]
            running = [beam for beam in grown if beam.target[-1] != frame.end][:width]
            if running and (
                len(ended) < width or running[0].score / length**penalty > ended[-1][0]
            ):
                going[sentence] = running
        if not going:
            return [ended[: decoding.rank + 1][-1][1] for ended in finished]
        origins = [beam.row for own in going.values() for beam in own]
        decoder.follow(origins, going.keys() == active.keys() and len(origins) == len(beams))
        active, length = going, length + 1
        fresh = [beam.target[-1:] for own in going.values() for beam in own]


def _repeats(target: list[int], size: int) -> set[int]:
    """The tokens that would repeat an n-gram of this size."""
    if not size:
        return set()
    last = target[len(target) - size + 1 :]
    ends = range(size - 1, len(target))
    return {target[end] for end in ends if target[end - size + 1 : end] == last}
