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
SHARE = 0.1  # of the training examples, set aside for each missing part
FEWEST_TO_SPLIT = 20  # labelled examples; a score on a tenth of fewer says nothing
_TESTS_PER_VALIDATION = 10  # testing is done once, so it can take longer


@dataclass(frozen=True)
class Splits:
    """A set's examples in three parts: `validation` chooses checkpoints, and `test` is reported.

    A classifier's or a tagger's `validation` and `test` are empty if it has no rows to spare.

    Attributes:
        unvalidated: What to train on when nothing is validated, so that nothing need be set aside.
        everything: The training part with all that was set aside from it. It never has a
            validation or test example that came as such.
        held_out: The keys of the texts that no earlier stage may train on.
        notes: Sentences for the user about how the parts were made.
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
        """Make three parts that do not overlap.

        Args:
            parts: Examples by part. Only `train` is required.
            name: The set's name, for messages.
        """
        if "train" not in parts:
            raise ComixError(
                f"{name}: expected files named train, and dev or validation, and test "
                f"(only train is required), but found {', '.join(parts)}"
            )
        train, validation, test = (parts.get(part, []) for part in PARTS)
        for text_field in self.group_by:
            if not isinstance(getattr(train[0], text_field, None), str):
                raise ComixError(f"--group-by: these examples have no text called {text_field}")
        notes: list[str] = []
        if validation and not test:
            test = validation
            validation = []
            notes.append("there is no test part, so the validation part is reported as test")
        has_validation_part = bool(validation)

        everything = self.drop_overlap(train, validation + test)
        may_carve = self._has_rows_to_spare(everything)
        if not (may_carve or (test and validation)):
            notes.append(f"fewer than {FEWEST_TO_SPLIT} examples are new, so none is set aside")
        untested, test = self.hold_out(train, test, "test", notes, may_carve)
        train, validation = self.hold_out(untested, validation, "validation", notes, may_carve)
        if not train:
            raise ComixError(
                f"{name}: nothing is left to train on after holding out validation and test"
            )

        validation_keys = sentence_keys(validation, self.group_by)
        shared = sum(
            not validation_keys.isdisjoint(sentence_keys([example], self.group_by))
            for example in test
        )
        if shared:
            fields = " or ".join(self.group_by)
            notes.append(f"{shared} test examples share a {fields} with validation, and stay")
        return Splits(
            train=train,
            validation=validation,
            test=test,
            unvalidated=train if has_validation_part else untested,
            everything=everything,
            held_out=set(text_keys_in(validation + test)),
            notes=notes,
        )

    def hold_out(
        self,
        train: list[Example],
        held: list[Example],
        part: str,
        notes: list[str],
        may_carve: bool = True,
    ) -> tuple[list[Example], list[Example]]:
        """Keep one evaluation part apart from the training examples.

        Args:
            train: The training examples.
            held: The part's examples. If there are none, they are carved out of `train`.
            part: `validation` or `test`.
            notes: A list to which sentences about what was done are added.
            may_carve: False leaves an empty part empty.

        Returns:
            What is left to train on, and the part's examples.
        """
        aside: list[Example] = []
        if may_carve and train and not held:
            aside, held = self._carve(train, part)
            note = f"{len(aside)} training examples are set aside for {part}"
            if len(held) < len(aside):
                note += f", and {len(held)} of them are scored"
            notes.append(note)
        aside_ids = set(map(id, aside))
        not_aside = [example for example in train if id(example) not in aside_ids]
        rest = self.drop_overlap(not_aside, held)
        if overlap := len(train) - len(aside) - len(rest):
            fields = " or ".join(self.group_by)
            notes.append(
                f"{overlap} training examples share a {fields} with {part} and are left out"
            )
        return rest, held

    def drop_overlap(self, examples: Iterable[Kept], held: Iterable[Example]) -> list[Kept]:
        """The examples that can be trained on without giving the `held` ones away."""
        keys = {key for example in held for key in text_keys_of(example, self.group_by)}
        return [
            example
            for example in examples
            if keys.isdisjoint(text_keys_of(example) | text_keys_of(example, self.group_by))
        ]

    def _has_rows_to_spare(self, examples: Sequence[Example]) -> bool:
        """False only for a few labelled examples that are to be split in the usual way."""
        if self.by_position or self.by_hash_alone or self.test_share or self.validation_share:
            return True
        if not examples or _labels(examples[0]) is None:
            return True
        return len(_distinct(self.seen.untrained(examples, self.group_by))) >= FEWEST_TO_SPLIT

    def _carve(self, examples: Sequence[Example], part: str) -> tuple[list[Example], list[Example]]:
        """Choose examples for a missing part. Return all that are set aside, and those to score."""
        asked_share = self.test_share if part == "test" else self.validation_share
        if self.by_position:
            drawn = self._draw(examples, asked_share)
            return drawn, drawn

        groups: dict[float, list[Example]] = defaultdict(list)
        for example in examples:
            text = getattr(example, self.group_by[0])
            place = _place(text if self.by_hash_alone else _as_read(text, example))
            # The two parts take from opposite ends, so that neither depends on the other's share.
            groups[place if part == "test" else 1 - place].append(example)
        share = asked_share or SHARE
        aside: list[Example] = []
        for place, group in self._spare_groups(dict(sorted(groups.items())), share):
            if aside and place > share:  # the first is always taken, so a small set has the part
                break
            aside += group

        scored = aside if self.by_hash_alone else _distinct(aside)
        if not asked_share:
            most = self.most * _TESTS_PER_VALIDATION if part == "test" else self.most
            scored = scored[:most]
        scored_ids = set(map(id, scored))
        return aside, [example for example in examples if id(example) in scored_ids]

    def _spare_groups(
        self, groups: Mapping[float, list[Example]], share: float
    ) -> Iterator[tuple[float, list[Example]]]:
        """Yield, in order, each group that training can spare once those before it are gone.

        The groups that it skips are the three exceptions in the class's docstring.
        """
        if self.by_hash_alone:
            yield from groups.items()
            return
        firsts = [group[0] for group in groups.values()]
        if _labels(firsts[0]) is not None:
            firsts = self.seen.untrained(firsts, self.group_by)
        new_ids = set(map(id, firsts))

        copies = {place: len(group) - len(_distinct(group)) for place, group in groups.items()}
        part_size = share * sum(map(len, groups.values()))
        most_copies = max(part_size, min(copies.values()))

        labels = {place: _label_set(group) for place, group in groups.items()}
        groups_in_all = Counter(chain(*labels.values()))  # by label
        groups_left = groups_in_all.copy()
        # A label keeps more than this share of its texts.
        kept_share = 0.5 if share <= SHARE else (1 - share) / 2

        for place, group in groups.items():
            is_needed = any(
                groups_left[label] - 1 <= groups_in_all[label] * kept_share
                for label in labels[place]
            )
            if id(group[0]) in new_ids and copies[place] <= most_copies and not is_needed:
                groups_left.subtract(labels[place])
                yield place, group

    def _draw(self, examples: Sequence[Example], share: float | None) -> list[Example]:
        """Draw a part by the rows' positions, with a fixed seed.

        If `group_by` is one field, rows that share it are drawn together. Otherwise rows are drawn
        singly, and the training rows that overlap with them are left out afterwards.
        """
        groups = defaultdict(list)
        for number, example in enumerate(examples):
            key = (
                sentence_keys([example], self.group_by).pop() if len(self.group_by) == 1 else number
            )
            groups[key].append(example)
        wanted_rows = share * len(examples) if share else min(len(examples) // 10, self.most)
        wanted_groups = round(wanted_rows * len(groups) / len(examples))
        count = min(max(wanted_groups, 1), len(groups))
        drawn = Random(0).sample(list(groups.values()), count)
        return [example for group in drawn for example in group]


def text_keys_of(example: Example, fields: Sequence[str] = ()) -> set[str]:
    """The `text_keys` of these fields of an example, or by default of all its texts."""
    texts = [getattr(example, name) for name in fields] or texts_of(example)
    return {key for text in texts for key in text_keys(text)}


def text_keys_in(examples: Iterable[Example]) -> Iterator[str]:
    """The `text_keys` of all the examples' texts."""
    return (key for example in examples for key in text_keys_of(example))


def group_keys(examples: Iterable[Example], group_by: Sequence[str]) -> list[str]:
    """A key for each example, the same for those that share the first of these fields."""
    return [min(sentence_keys([example], group_by[:1])) for example in examples]


def sentence_keys(examples: Iterable[Example], fields: Sequence[str]) -> set[str]:
    """The `sentence_key` of each of these fields in each example."""
    return {sentence_key(getattr(example, name)) for example in examples for name in fields}


def _labels(example: Example) -> Sequence[str] | None:
    """An example's classes or tags; None if its task has none."""
    if isinstance(example, Labelled | Inference):
        return classes_of(example)
    return example.tags if isinstance(example, Tokens) else None


def _label_set(examples: Iterable[Example]) -> set[str]:
    return {label for example in examples for label in _labels(example) or ()}


def _distinct(examples: Iterable[Example]) -> list[Example]:
    """The first of each set of copies, whatever their case, spacing and punctuation."""
    firsts: dict[object, Example] = {}
    for example in examples:
        keys = (sentence_key(_as_read(text, example)) for text in texts_of(example))
        firsts.setdefault((*keys, _labels(example)), example)
    return list(firsts.values())


def _as_read(text: str, example: Example) -> str:
    """Hide long numbers from a labelled text, so that texts which differ only so are copies."""
    return text if _labels(example) is None else numbers_hidden(text)


def _place(text: str) -> float:
    """A number from 0 to 1 that depends on the text alone."""
    return xxh3_64_intdigest(sentence_key(text).encode(), seed=1) / 2**64
