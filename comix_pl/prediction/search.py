"""Beam search that drops each sentence from the batch as soon as it is done.

It finds what stock `generate` finds. But that one decodes a whole batch until its last sentence
ends, so that a single runaway output costs minutes on a CPU.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from comix_pl.prediction.special_tokens import SpecialTokens

# A source's targets, best first. Each is its token ids, with its prefix and its end token.
Candidates = list[list[int]]


@dataclass(frozen=True)
class Decoding:
    """A model's settings for writing text, as the options of `finetune` explain them."""

    beams: int
    length_penalty: float
    no_repeat_ngram_size: int
    copy_literals: bool


class Next(NamedTuple):
    """What may follow one row of a decoder.

    Attributes:
        tokens: The likeliest next tokens, in any order.
        scores: Their log-probabilities.
        ending: The log-probability of the end token.
    """

    tokens: list[int]
    scores: list[float]
    ending: float


class Decoder(Protocol):
    """A model that has read a batch of sources, with its cache. It starts with a row for each."""

    def step(self, fresh: list[list[int]], count: int) -> list[Next]:
        """Read each row's `fresh` tokens, and return the `count` likeliest ones to follow it."""

    def follow(self, origins: list[int], same_sentences: bool) -> None:
        """Make each row i a copy of the row `origins[i]`.

        With `same_sentences`, every row keeps its source, whose states need not be reordered.
        """


def beam_search(
    decoder: Decoder, frame: SpecialTokens, limits: Sequence[int], decoding: Decoding
) -> list[Candidates]:
    """Find the best targets for each source that the decoder has read.

    Args:
        decoder: The model, before its first step.
        frame: The tokens that begin and end a target.
        limits: For each source, the number of tokens at which its target is made to end.
        decoding: The settings of the search.

    Returns:
        For each source, as many targets as there are beams, or fewer.
    """
    searches = [_SentenceSearch(row, limit, frame, decoding) for row, limit in enumerate(limits)]
    running = searches
    beams = [beam for search in running for beam in search.beams]  # one for each decoder row
    fresh = [list(frame.target_prefix) for _ in beams]
    while True:
        bans = [_repeating_tokens(beam.target, decoding.no_repeat_ngram_size) for beam in beams]
        # Twice the width, so that enough beams go on even if every one could end here.
        candidates = decoder.step(fresh, 2 * decoding.beams + max(map(len, bans)))
        first_row = 0
        for search in running:
            row_count = len(search.beams)
            search.advance(first_row, candidates, bans)
            first_row += row_count

        still_running = [search for search in running if search.beams]
        if not still_running:
            return [[beam.target for beam in search.finished] for search in searches]
        next_beams = [beam for search in still_running for beam in search.beams]
        same_sentences = len(still_running) == len(running) and len(next_beams) == len(beams)
        decoder.follow([beam.origin for beam in next_beams], same_sentences)
        running = still_running
        beams = next_beams
        fresh = [beam.target[-1:] for beam in beams]


class _Beam(NamedTuple):
    score: float
    origin: int  # the decoder row that it grew from
    target: list[int]


class _SentenceSearch:
    """The search for one source's target.

    Attributes:
        beams: The unfinished targets, best first. There are none once the search is done.
        finished: The best targets that have ended, best first, scored with the length penalty.
    """

    def __init__(self, row: int, limit: int, frame: SpecialTokens, decoding: Decoding) -> None:
        self.limit = limit
        self.end = frame.end
        self.decoding = decoding
        self.beams = [_Beam(0.0, row, list(frame.target_prefix))]
        self.finished: list[_Beam] = []

    def advance(self, first_row: int, candidates: Sequence[Next], bans: Sequence[set[int]]) -> None:
        """Grow the beams by a token, and keep the best.

        `candidates` and `bans` are by decoder row. This search's rows begin at `first_row`.
        """
        width = self.decoding.beams
        penalty = len(self.beams[0].target) ** self.decoding.length_penalty
        grown = []
        for row, beam in enumerate(self.beams, first_row):
            for token, score in self._allowed_tokens(beam, candidates[row], bans[row]):
                grown.append(_Beam(beam.score + score, row, [*beam.target, token]))
        grown = _best_first(grown)

        for beam in grown[:width]:
            if beam.target[-1] == self.end:
                self.finished.append(beam._replace(score=beam.score / penalty))
        self.finished = _best_first(self.finished)[:width]

        self.beams = [beam for beam in grown if beam.target[-1] != self.end][:width]
        if self.beams and len(self.finished) == width:
            may_improve = self.beams[0].score / penalty > self.finished[-1].score
            if not may_improve:
                self.beams = []

    def _allowed_tokens(
        self, beam: _Beam, candidates: Next, banned: set[int]
    ) -> list[tuple[int, float]]:
        """The tokens that may follow a beam, with their scores. At the limit, it can only end."""
        if len(beam.target) >= self.limit:
            return [(self.end, candidates.ending)]
        scored = zip(candidates.tokens, candidates.scores, strict=True)
        return [(token, score) for token, score in scored if token not in banned]


def _best_first(beams: list[_Beam]) -> list[_Beam]:
    return sorted(beams, key=lambda beam: -beam.score)


def _repeating_tokens(target: list[int], size: int) -> set[int]:
    """The next tokens that would repeat one of the target's n-grams of this size."""
    if not size:
        return set()
    tail = target[len(target) - size + 1 :]
    ends = range(size - 1, len(target))
    return {target[end] for end in ends if target[end - size + 1 : end] == tail}
