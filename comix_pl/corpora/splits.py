"""Split a data set so that nothing is both trained on and evaluated."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from xxhash import xxh3_64_intdigest

from comix_pl.errors import ComixError
from comix_pl.examples import Example, texts_of
from comix_pl.text.words import sentence_key, text_keys

Kept = TypeVar("Kept", bound=Example)

PARTS = ("train", "validation", "test")
SHARE = 0.1
_TESTS_PER_VALIDATION = 10  # testing is done once, so it can take longer


@dataclass(frozen=True)
class Splits:
    """`validation` chooses checkpoints and `test` is reported. `notes` say how they were made.

    Attributes:
        unvalidated: What to train on when nothing is validated, so that nothing need be set aside.
        held_out: The keys of the texts that no earlier stage may train on.
    """

    train: list[Any]  # of the task's type of example
    validation: list[Any]
    test: list[Any]
    unvalidated: list[Example]
    held_out: set[str]
    notes: list[str]


@dataclass(frozen=True)
class Splitter:
    """Fills in missing parts. An example's part follows from a hash of its own text.

    So it is the same for every seed, in any order of the rows, and as a file grows or shrinks.

    Attributes:
        group_by: The fields that no training example may share with an evaluated one. The first
            decides the part.
        most: How many of the examples set aside for validation are scored, unless a share is given.
        test_share: How much to set aside for a missing test part, in place of `SHARE`.
        validation_share: Likewise.
        by_position: Draw by the rows' order instead, and no more than `most`. Sets that are
            translations of each other, row for row, are then split alike.
    """

    group_by: Sequence[str]
    most: int
    test_share: float | None = None
    validation_share: float | None = None
    by_position: bool = False

    def split(self, parts: Mapping[str, list[Example]], name: str) -> Splits:
        if "train" not in parts:
            raise ComixError(
                f"{name}: expected files named train, and dev or validation, and test "
                f"(only train is required), but found {', '.join(parts)}"
            )
        train, validation, test = (parts.get(part, []) for part in PARTS)
        for field in self.group_by:
            if not isinstance(getattr(train[0], field, None), str):
                raise ComixError(f"--group-by: these examples have no text called {field}")
        notes: list[str] = []
        if validation and not test:
            test, validation = validation, []
            notes.append("there is no test part, so the validation part is reported as test")
        rest, test = self.hold_out(train, test, "test", notes)
        train, held = self.hold_out(rest, validation, "validation", notes)
        if not train:
            raise ComixError(
                f"{name}: nothing is left to train on after holding out validation and test"
            )
        keys = keys_of(held, self.group_by)
        if shared := sum(not keys.isdisjoint(keys_of([e], self.group_by)) for e in test):
            fields = " or ".join(self.group_by)
            notes.append(f"{shared} test examples share a {fields} with validation, and stay")
        held_out = {key for example in held + test for key in all_keys(example)}
        return Splits(train, held, test, train if validation else rest, held_out, notes)

    def hold_out(
        self, train: list[Example], held: list[Example], part: str, notes: list[str]
    ) -> tuple[list[Example], list[Example]]:
        """What is left to train on, and the part; which is carved out if it is empty."""
        aside: list[Example] = []
        if not held and train:
            aside, held = self._carve(train, part)
            scored = f", and {len(held)} of them are scored" * (len(held) < len(aside))
            notes.append(f"{len(aside)} training examples are set aside for {part}{scored}")
        gone = set(map(id, aside))
        rest = self.apart([example for example in train if id(example) not in gone], held)
        if overlap := len(train) - len(aside) - len(rest):
            shared = " or ".join(self.group_by)
            notes.append(
                f"{overlap} training examples share a {shared} with {part} and are left out"
            )
        return rest, held

    def apart(self, examples: Iterable[Kept], held: Iterable[Example]) -> list[Kept]:
        """The examples that can be trained on without giving the `held` ones away."""
        keys = {key for example in held for key in all_keys(example, self.group_by)}
        return [
            example
            for example in examples
            if keys.isdisjoint(all_keys(example) | all_keys(example, self.group_by))
        ]

    def _carve(self, examples: Sequence[Example], part: str) -> tuple[list[Example], list[Example]]:
        """What is set aside, and what of that is scored."""
        share = self.test_share if part == "test" else self.validation_share
        if self.by_position:
            return (drawn := self._draw(examples, share)), drawn
        # The two parts take from opposite ends, so that neither depends on the other's share.
        places = [_place(getattr(example, self.group_by[0])) for example in examples]
        places = places if part == "test" else [1 - place for place in places]
        limit = max(share or SHARE, min(places))  # even the smallest set has the part
        aside = sorted((place, n) for n, place in enumerate(places) if place <= limit)
        most = None if share else self.most * (_TESTS_PER_VALIDATION if part == "test" else 1)
        scored = sorted(number for _, number in aside[:most])
        return [examples[number] for _, number in aside], [examples[number] for number in scored]

    def _draw(self, examples: Sequence[Example], share: float | None) -> list[Example]:
        """Whole groups if one field makes them. Otherwise, what overlaps is left out afterwards."""
        groups = defaultdict(list)
        for number, example in enumerate(examples):
            key = keys_of([example], self.group_by).pop() if len(self.group_by) == 1 else number
            groups[key].append(example)
        wanted = share * len(examples) if share else min(len(examples) // 10, self.most)
        count = min(max(round(wanted * len(groups) / len(examples)), 1), len(groups))
        return [e for group in Random(0).sample(list(groups.values()), count) for e in group]


def _place(text: str) -> float:
    """A number from 0 to 1 that depends on the text alone."""
    return xxh3_64_intdigest(sentence_key(text).encode(), seed=1) / 2**64


def all_keys(example: Example, fields: Sequence[str] = ()) -> set[str]:
    """The `text_keys` of these fields, or of all its texts."""
    texts = [getattr(example, field) for field in fields] or texts_of(example)
    return {key for text in texts for key in text_keys(text)}


def keys_of(examples: Iterable[Example], fields: Sequence[str]) -> set[str]:
    return {sentence_key(getattr(example, field)) for example in examples for field in fields}
