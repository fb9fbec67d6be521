"""Split a data set so that nothing is both trained on and evaluated."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from comix_pl.errors import ComixError
from comix_pl.examples import texts_of
from comix_pl.text.words import sentence_key

PARTS = ("train", "validation", "test")


@dataclass(frozen=True)
class Splits:
    """`validation` chooses checkpoints and `test` is reported. `notes` say how they were made.

    Attributes:
        unvalidated: What to train on when nothing is validated, so that nothing need be set aside.
    """

    train: list[Any]
    validation: list[Any]
    test: list[Any]
    unvalidated: list[Any]
    notes: list[str]

    @cached_property
    def held_out(self) -> set[str]:
        """The keys of the texts that no earlier stage may train on."""
        examples = self.validation + self.test
        return {sentence_key(text) for example in examples for text in texts_of(example)}


@dataclass(frozen=True)
class Splitter:
    """Fills in missing parts. The draw is fixed, so runs with any seed share one split.

    Attributes:
        group_by: The fields that no training example may share with an evaluated one.
        most: A tenth is set aside for a missing part, but no more examples than this.
        test_share: In place of that rule, for the test part.
    """

    group_by: Sequence[str]
    most: int
    test_share: float | None = None

    def split(self, parts: Mapping[str, list[Any]], name: str) -> Splits:
        if "train" not in parts or parts.keys() - PARTS:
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
        return Splits(train, held, test, train if validation else rest, notes)

    def hold_out(
        self, train: list[Any], held: list[Any], part: str, notes: list[str]
    ) -> tuple[list[Any], list[Any]]:
        """What is left to train on, and the part; which is carved out if it is empty."""
        carved = 0
        if not held:
            held = self._carve(train, self.test_share if part == "test" else None)
            carved = len(held)
            notes.append(f"{carved} training examples are set aside for {part}")
        keys = keys_of(held, self.group_by)
        rest = [example for example in train if keys.isdisjoint(keys_of([example], self.group_by))]
        if overlap := len(train) - carved - len(rest):
            shared = " or ".join(self.group_by)
            notes.append(
                f"{overlap} training examples share a {shared} with {part} and are left out"
            )
        return rest, held

    def _carve(self, examples: Sequence[Any], share: float | None) -> list[Any]:
        """Whole groups if one field makes them. Otherwise, what overlaps is left out afterwards."""
        groups = defaultdict(list)
        for number, example in enumerate(examples):
            key = keys_of([example], self.group_by).pop() if len(self.group_by) == 1 else number
            groups[key].append(example)
        wanted = share * len(examples) if share else min(len(examples) // 10, self.most)
        count = min(max(round(wanted * len(groups) / max(len(examples), 1)), 1), len(groups))
        return [e for group in Random(0).sample(list(groups.values()), count) for e in group]


def keys_of(examples: Iterable[Any], fields: Sequence[str]) -> set[str]:
    return {sentence_key(getattr(example, field)) for example in examples for field in fields}
