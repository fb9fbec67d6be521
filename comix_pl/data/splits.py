"""Split a data set so that nothing is both trained on and evaluated."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from random import Random
from typing import Any, TypeVar

from xxhash import xxh3_64_intdigest

from comix_pl.data.seen import Seen
from comix_pl.errors import ComixError
from comix_pl.examples import Example, Inference, Labelled, Tokens, classes_of, texts_of
from comix_pl.text.preparation import numbers_hidden
from comix_pl.text.words import sentence_key, text_keys

Kept = TypeVar("Kept", bound=Example)

PARTS = ("train", "validation", "test")
SHARE = 0.1
FEWEST_TO_SPLIT = 20  # labelled examples; a score on a tenth of fewer says nothing
_TESTS_PER_VALIDATION = 10  # testing is done once, so it can take longer


@dataclass(frozen=True)
class Splits:
    """`validation` chooses checkpoints and `test` is reported. `notes` say how they were made.

    A classifier's or a tagger's `validation` and `test` are empty if it has no rows to spare.

    Attributes:
        unvalidated: What to train on when nothing is validated, so that nothing need be set aside.
        everything: The training part with all that was set aside from it. It never has a
            validation or test example that came as such.
        held_out: The keys of the texts that no earlier stage may train on.
    """

    train: list[Any]  # of the task's type of example
    validation: list[Any]
    test: list[Any]
    unvalidated: list[Example]
    everything: list[Example]
    held_out: set[str]
    notes: list[str]


@dataclass(frozen=True)
class Splitter:
    """Fills in missing parts. An example's part follows from a hash of its own text.

    So it is the same for every seed, in any order of the rows, and as a file grows or shrinks.
    Three kinds of example stay in training all the same: one whose label has too few others, a text
    with more copies than the part has rows, and a labelled one that the starting model has `seen`.

    Attributes:
        group_by: The fields that no training example may share with an evaluated one. The first
            decides the part.
        most: How many of the examples set aside for validation are scored, unless a share is given.
        test_share: How much to set aside for a missing test part, in place of `SHARE`.
        validation_share: Likewise.
        by_position: Draw by the rows' order instead, and no more than `most`. Sets that are
            translations of each other, row for row, are then split alike.
        by_hash_alone: Make none of the three exceptions, and score every copy, as format 2 did.
    """

    group_by: Sequence[str]
    most: int
    test_share: float | None = None
    validation_share: float | None = None
    by_position: bool = False
    by_hash_alone: bool = False
    seen: Seen = field(default_factory=Seen)

    def split(self, parts: Mapping[str, list[Example]], name: str) -> Splits:
        if "train" not in parts:
            raise ComixError(
                f"{name}: expected files named train, and dev or validation, and test "
                f"(only train is required), but found {', '.join(parts)}"
            )
        train, validation, test = (parts.get(part, []) for part in PARTS)
        for text in self.group_by:
            if not isinstance(getattr(train[0], text, None), str):
                raise ComixError(f"--group-by: these examples have no text called {text}")
        notes: list[str] = []
        if validation and not test:
            test, validation = validation, []
            notes.append("there is no test part, so the validation part is reported as test")
        everything = self.drop_overlap(train, validation + test)
        spares = self._has_rows_to_spare(everything)
        if not (spares or (test and validation)):
            notes.append(f"fewer than {FEWEST_TO_SPLIT} examples are new, so none is set aside")
        rest, test = self.hold_out(train, test, "test", notes, spares)
        train, held = self.hold_out(rest, validation, "validation", notes, spares)
        if not train:
            raise ComixError(
                f"{name}: nothing is left to train on after holding out validation and test"
            )
        keys = keys_of(held, self.group_by)
        if shared := sum(not keys.isdisjoint(keys_of([e], self.group_by)) for e in test):
            fields = " or ".join(self.group_by)
            notes.append(f"{shared} test examples share a {fields} with validation, and stay")
        held_out = {key for example in held + test for key in all_keys(example)}
        unvalidated = train if validation else rest
        return Splits(train, held, test, unvalidated, everything, held_out, notes)

    def _has_rows_to_spare(self, examples: Sequence[Example]) -> bool:
        if self.by_position or self.by_hash_alone or self.test_share or self.validation_share:
            return True
        if not (examples and _labels(examples[0]) is not None):
            return True
        return len(_distinct(self.seen.untrained(examples, self.group_by))) >= FEWEST_TO_SPLIT

    def hold_out(
        self,
        train: list[Example],
        held: list[Example],
        part: str,
        notes: list[str],
        may_carve: bool = True,
    ) -> tuple[list[Example], list[Example]]:
        """What is left to train on, and the part; which is carved out if it is empty."""
        aside: list[Example] = []
        if may_carve and train and not held:
            aside, held = self._carve(train, part)
            note = f"{len(aside)} training examples are set aside for {part}"
            if len(held) < len(aside):
                note += f", and {len(held)} of them are scored"
            notes.append(note)
        gone = set(map(id, aside))
        rest = self.drop_overlap([example for example in train if id(example) not in gone], held)
        if overlap := len(train) - len(aside) - len(rest):
            shared = " or ".join(self.group_by)
            notes.append(
                f"{overlap} training examples share a {shared} with {part} and are left out"
            )
        return rest, held

    def drop_overlap(self, examples: Iterable[Kept], held: Iterable[Example]) -> list[Kept]:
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
        groups: dict[float, list[Example]] = defaultdict(list)
        for example in examples:
            text = getattr(example, self.group_by[0])
            place = _place(text if self.by_hash_alone else _as_read(text, example))
            # The two parts take from opposite ends, so that neither depends on the other's share.
            groups[place if part == "test" else 1 - place].append(example)
        aside: list[Example] = []
        for place, group in self._spare_groups(dict(sorted(groups.items())), share or SHARE):
            if aside and place > (share or SHARE):  # even a small set has the part
                break
            aside += group
        most = None if share else self.most * (_TESTS_PER_VALIDATION if part == "test" else 1)
        scored = set(map(id, (aside if self.by_hash_alone else _distinct(aside))[:most]))
        return aside, [example for example in examples if id(example) in scored]

    def _spare_groups(
        self, groups: Mapping[float, list[Example]], share: float
    ) -> Iterator[tuple[float, list[Example]]]:
        """In their order, the groups that training can do without, along with those before them."""
        if self.by_hash_alone:
            yield from groups.items()
            return
        firsts = [group[0] for group in groups.values()]
        if _labels(firsts[0]) is not None:
            firsts = self.seen.untrained(firsts, self.group_by)
        new = set(map(id, firsts))
        copies = {place: len(group) - len(_distinct(group)) for place, group in groups.items()}
        most_copies = max(share * sum(map(len, groups.values())), min(copies.values()))
        labels = {
            place: {label for example in group for label in _labels(example) or ()}
            for place, group in groups.items()
        }
        whole = Counter(chain(*labels.values()))
        left = whole.copy()
        # A label keeps more than this share of its texts.
        kept = 0.5 if share <= SHARE else (1 - share) / 2
        for place, group in groups.items():
            is_needed = any(left[label] - 1 <= whole[label] * kept for label in labels[place])
            if id(group[0]) in new and copies[place] <= most_copies and not is_needed:
                left.subtract(labels[place])
                yield place, group

    def _draw(self, examples: Sequence[Example], share: float | None) -> list[Example]:
        """Whole groups if one field makes them. Otherwise, what overlaps is left out afterwards."""
        groups = defaultdict(list)
        for number, example in enumerate(examples):
            key = keys_of([example], self.group_by).pop() if len(self.group_by) == 1 else number
            groups[key].append(example)
        wanted = share * len(examples) if share else min(len(examples) // 10, self.most)
        count = min(max(round(wanted * len(groups) / len(examples)), 1), len(groups))
        return [e for group in Random(0).sample(list(groups.values()), count) for e in group]


def _labels(example: Example) -> Sequence[str] | None:
    """Its classes or tags; None if its task has none."""
    if isinstance(example, Labelled | Inference):
        return classes_of(example)
    return example.tags if isinstance(example, Tokens) else None


def _distinct(examples: Iterable[Example]) -> list[Example]:
    """The first of each set of copies, whatever their case, spacing and punctuation."""
    firsts: dict[object, Example] = {}
    for example in examples:
        keys = (sentence_key(_as_read(text, example)) for text in texts_of(example))
        firsts.setdefault((*keys, _labels(example)), example)
    return list(firsts.values())


def _as_read(text: str, example: Example) -> str:
    """To a classifier or a tagger, texts that differ only in a long number are copies."""
    return text if _labels(example) is None else numbers_hidden(text)


def _place(text: str) -> float:
    """A number from 0 to 1 that depends on the text alone."""
    return xxh3_64_intdigest(sentence_key(text).encode(), seed=1) / 2**64


def all_keys(example: Example, fields: Sequence[str] = ()) -> set[str]:
    """The `text_keys` of these fields, or of all its texts."""
    texts = [getattr(example, name) for name in fields] or texts_of(example)
    return {key for text in texts for key in text_keys(text)}


def keys_in(examples: Iterable[Example]) -> Iterator[str]:
    """The `text_keys` of all their texts."""
    return (key for example in examples for key in all_keys(example))


def keys_of(examples: Iterable[Example], fields: Sequence[str]) -> set[str]:
    return {sentence_key(getattr(example, name)) for example in examples for name in fields}
