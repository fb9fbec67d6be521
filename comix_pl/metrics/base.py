"""What all metrics share: the type of a result, and the checks on their input."""

from collections.abc import Mapping, Sequence, Sized
from typing import Self

from comix_pl.errors import ComixError

# For each hypothesis, its reference or a list of them.
References = Sequence[str | Sequence[str]]


class Score(float):
    """A float that also says how it was computed.

    Args:
        value: The score, from 0 to 100.
        signature: The metric and its settings. Compare only scores that have the same signature.

    Example:
        >>> score = Score(41.5, "bleu|text:raw")
        >>> score + 1, score.signature
        (42.5, 'bleu|text:raw')
    """

    signature: str

    def __new__(cls, value: float, signature: str = "") -> Self:
        self = super().__new__(cls, value)
        self.signature = signature
        return self


def with_signatures(scores: Mapping[str, Score]) -> dict[str, object]:
    """The scores by name, and their signatures under `signatures`, as commands print in JSON."""
    return {**scores, "signatures": {name: score.signature for name, score in scores.items()}}


def check_aligned(**sides: Sized) -> None:
    """Refuse lists that are empty or unequal in length. The keywords name them in the message."""
    if any(isinstance(side, str) for side in sides.values()):
        raise ComixError("pass lists, not one string")
    lengths = {len(side) for side in sides.values()}
    if len(lengths) > 1:
        counts = " but ".join(f"{len(side)} {name}" for name, side in sides.items())
        raise ComixError(f"{counts}: give one entry of each per example")
    if lengths == {0}:
        raise ComixError("there is nothing to score")


def reference_lists(hypotheses: Sequence[str], references: References) -> list[Sequence[str]]:
    """Check that every hypothesis has a reference, and return a list of references for each."""
    check_aligned(hypotheses=hypotheses, references=references)
    lists = [[entry] if isinstance(entry, str) else entry for entry in references]
    if not all(lists):
        raise ComixError("every hypothesis needs a reference")
    return lists
