"""All the data of a chain, read when first needed."""

import logging
from collections.abc import Sequence
from copy import copy
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Literal, cast

from comix_pl.data.annotate.preparing import Preparation
from comix_pl.data.catalogue import catalogue
from comix_pl.data.checks import check_labels, labels_of, placeholder, warn_of_faults
from comix_pl.data.datasets import DataSet, is_public, locate
from comix_pl.data.earlier_model import EarlierModel
from comix_pl.data.lexicons import find_lexicon, read_lexicon
from comix_pl.data.seen import Seen
from comix_pl.data.shared_text import SharedText
from comix_pl.data.splits import PARTS, Splits, Splitter
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Example, Labelled, texts_of
from comix_pl.formats.examples.bitext import text_of
from comix_pl.formats.reading import Reading
from comix_pl.hashing import digest
from comix_pl.prediction.tasks.table import DEFAULT_TASK, TASKS
from comix_pl.runs import FORMAT_VERSION
from comix_pl.text.pairs import Pair, Sets
from comix_pl.text.romanizing import Romanizer
from comix_pl.text.word_languages import WordLanguages

log = logging.getLogger(__name__)

Uses = Literal["parallel", "task", "shared", "other"]  # the data that a stage trains on

_QUOTED_LABELS = 10  # the most that a message lists


def examples_key(examples: Sequence[Example]) -> str:
    """A hash of the examples' contents, in their order."""
    return digest(list(map(astuple, examples)))


@dataclass
class Inputs:
    """The data that a chain's stages read: the task's set, parallel text and a lexicon.

    Attributes:
        data: The name or path of the task's set.
        parallel: The names or paths of the pretraining corpora.
        lexicon: The name or path of a lexicon of spellings, for romanizing.
        sets: What the other stages read by default.
        group_by: As in `Splitter`, as are the shares; by default the set's or the task's.
        seen: What the starting model has trained on, which is left out of the test part.
        earlier: The starting model, if the job is to teach it more of the same task.
        format_version: The format of the model whose splits are wanted, since their rules differ.
        shared_text: What the shared stage learns from, if a chain of the job has that stage.
        unlabelled: The name or path of the user's texts that have no labels.
    """

    pair: Pair
    store: Store
    data: str = ""
    parallel: Sequence[str] = ()
    lexicon: str | None = None
    data_reading: Reading = field(default_factory=Reading)
    parallel_reading: Reading = field(default_factory=Reading)
    task: str = DEFAULT_TASK
    sets: Sets = field(default_factory=Sets)
    group_by: Sequence[str] | None = None
    test_share: float | None = None
    validation_share: float | None = None
    seen: Seen = field(default_factory=Seen)
    earlier: EarlierModel | None = None
    format_version: int = FORMAT_VERSION
    shared_text: SharedText | None = None
    unlabelled: str | None = None

    @cached_property
    def data_set(self) -> DataSet:
        """The task's examples as its files have them."""
        if not self.data:
            raise ComixError(
                f"there is no public {self.task} data for {self.pair.name}: supply yours with DATA="
            )
        entry = catalogue().sets.get(self.data)
        kinds = TASKS[self.task].kinds or (self.task,)
        kind = entry.kind if entry and entry.kind in kinds else kinds[0]
        located = locate(self.data, kind, self.store, self.data_reading)
        data_set = located.read(TASKS[self.task].form(self.pair))
        if self.earlier:
            for part, examples in data_set.parts.items():
                data_set.parts[part] = self.earlier.respell_labels(examples, self.data)
        return data_set

    @property
    def parts(self) -> dict[str, list[Example]]:
        return self.data_set.parts

    @property
    def splitter(self) -> Splitter:
        """How to split the task's set: as the user says, or else the catalogue, or the task."""
        group_by = self.group_by
        test_share = self.test_share or None
        validation_share = self.validation_share or None
        if entry := catalogue().sets.get(self.data):
            group_by = group_by or entry.group_by
            test_share = test_share or entry.test_share
            validation_share = validation_share or entry.validation_share
        task = TASKS[self.task]
        return Splitter(
            group_by=group_by or task.group_by,
            most=task.most_validated,
            test_share=test_share,
            validation_share=validation_share if self.format_version > 1 else None,
            by_position=self.format_version == 1,
            by_hash_alone=self.format_version == 2,
            seen=self.trained_before,
        )

    @cached_property
    def trained_before(self) -> Seen:
        """What the starting model and the shared stage learn from. No score may be on that."""
        return self.seen | self.shared_text.seen if self.shared_text else self.seen

    @cached_property
    def splits(self) -> Splits:
        """The task's examples in three parts, with no test example that a parent trained on."""
        splitter = self.splitter
        parts = dict(self.parts)
        gold = placeholder(parts.get("test", []))
        if gold and "train" in parts:
            message = "%s: every test example has %r, so that part is passed over as a placeholder"
            log.warning(message, self.data, gold)
            del parts["test"]
        splits = splitter.split(parts, self.data)
        test = self.trained_before.untrained(splits.test, splitter.group_by)
        if splits.test and not test:
            advice = ". CHAIN=none leaves out the shared stage" if self.shared_text else ""
            raise ComixError(f"{self.data}: the model has trained on every test example{advice}")
        if known := len(splits.test) - len(test):
            splits.notes.append(f"{known} test examples were trained on before and are left out")
        return replace(splits, test=test)

    def with_nothing_set_aside(self) -> "Inputs":
        """A copy in which all rows train and none tests, for fitting a scored model again."""
        inputs = copy(self)
        everything = self.splits.everything
        inputs.splits = Splits(
            train=everything,
            validation=[],
            test=[],
            unvalidated=everything,
            everything=everything,
            held_out=set(),
            notes=[],
        )
        return inputs

    def without_shared_text(self) -> "Inputs":
        """A copy for a chain without the shared stage. The splits stay, so that scores compare."""
        return replace(self, seen=self.trained_before, shared_text=None)

    def without_task(self) -> "Inputs":
        """The inputs of the shared stage. They hold nothing of this job's data or folders."""
        assert self.shared_text
        inputs = Inputs(
            self.pair,
            self.shared_text.store,
            parallel=self.shared_text.names,
            task="classification",
            shared_text=self.shared_text,
        )
        inputs.data_set = DataSet()
        inputs.splits = Splits([], [], [], [], [], held_out=set(), notes=[])
        return inputs

    @cached_property
    def has_english_rows(self) -> bool:
        """Whether a classifier that stands on the shared stage is to learn from English."""
        if not self.shared_text or TASKS[self.task].example is not Labelled:
            return False
        return self.shared_text.is_english(text for text, _ in self.mixed_texts)

    @property
    def code_switched_validation(self) -> list[Example]:
        """If the rows are English, the validation rows with most words translated.

        The model will meet mixed text, of which English validation rows can tell nothing.
        """
        if not (self.shared_text and self.has_english_rows):
            return []
        rows = cast(list[Labelled], self.splits.validation)
        return [replace(row, text=self.shared_text.code_switch(row.text)) for row in rows]

    @property
    def known_labels(self) -> tuple[str, ...]:
        """The labels that the model must keep, whether or not the data has them."""
        return self.earlier.blend.labels if self.earlier else ()

    @cached_property
    def remembered(self) -> int:
        """How many of the earlier model's examples this data lacks."""
        if not self.earlier:
            return 0
        rows = self.splits.everything
        repeated = len(rows) - len(self.seen.untrained(rows, self.splitter.group_by))
        return max(self.earlier.learned_from - repeated, 0)

    def check_labels(self) -> None:
        """Refuse to train on one class, or on labels that are really ids or texts."""
        examples = self.splits.train + self.splits.validation
        check_labels(examples, self.data, self.known_labels)

    def log_notes(self, validates: bool = True) -> None:
        """Say how the parts were made, and what looks wrong with them.

        Args:
            validates: False if the job validates nothing, and so sets nothing aside for that.
        """
        for note in self.splits.notes:
            if validates or "for validation" not in note:
                log.info("%s: %s", self.data, note)
        trained = {label for example in self.splits.train for label in labels_of(example)}
        evaluated = self.splits.validation + self.splits.test
        expected = {label for example in evaluated for label in labels_of(example)}
        if lacking := sorted(expected - trained - set(self.known_labels)):
            message = "%s: %d labels are in no training example, and cannot be learned: %s"
            log.warning(message, self.data, len(lacking), ", ".join(lacking[:_QUOTED_LABELS]))
        for part in PARTS:
            warn_of_faults(getattr(self.splits, part), f"{self.data}, {part}")

    def sizes(self, uses: Uses) -> dict[str, dict[str, int]]:
        """By part, how many examples are used, and how many rows of its files could not be."""
        unusable = dict(self.data_set.unusable)
        if "test" not in unusable:  # then the validation file is what is reported as test
            unusable["test"] = unusable.pop("validation", 0)
        sizes = {
            part: {"examples": len(getattr(self.splits, part)), "unusable": unusable.get(part, 0)}
            for part in PARTS
        }
        if uses == "parallel":
            surveys = [preparation.survey for preparation in self.preparations]
            sizes["parallel"] = {
                "examples": sum(survey.pairs for survey in surveys),
                "unusable": sum(survey.unusable for survey in surveys),
            }
        return sizes

    @cached_property
    def mixed_texts(self) -> list[tuple[str, str]]:
        """The task's code-mixed training texts, each with its English, or "" if it has none."""
        if not TASKS[self.task].is_parallel:
            return [(text, "") for example in self.splits.train for text in texts_of(example)]
        sides = map(texts_of, self.splits.train)
        if self.pair.writes_english:
            return [(source, target) for source, target in sides]
        return [(target, source) for source, target in sides]

    @cached_property
    def romanizer(self) -> Romanizer:
        return Romanizer(self.pair.romanizer, self._spellings)

    @property
    def lexicon_key(self) -> str:
        return digest(self._spellings)

    @cached_property
    def _spellings(self) -> list[tuple[str, str, int]]:
        return list(read_lexicon(find_lexicon(self.lexicon, self.store))) if self.lexicon else []

    @cached_property
    def preparations(self) -> list[Preparation]:
        """A `Preparation` for each parallel corpus."""
        if not self.parallel:
            raise ComixError(
                "name the parallel text to pretrain on: PARALLEL=DIR or --parallel DIR"
            )
        lexicon = find_lexicon(self.lexicon, self.store) if self.lexicon else None
        # If the user names files too, the reading flags are meant for those and not public sets.
        all_public = all(map(is_public, self.parallel))
        preparations = []
        for name in self.parallel:
            takes_flags = all_public or not is_public(name)
            reading = self.parallel_reading if takes_flags else Reading()
            corpus = locate(name, "parallel", self.store, reading)
            preparations.append(Preparation(corpus, self.pair, self.store, lexicon))
        return preparations

    def describe(self) -> dict[str, object]:
        """The names and settings that the user gave, for the run record."""
        return {
            "task": self.task,
            "data": self.data,
            "parallel": list(self.parallel),
            "lexicon": self.lexicon,
            **self.data_reading.settings,
            "group_by": self.group_by,
            "test_share": self.test_share,
            "validation_share": self.validation_share,
        }

    def hashes(self, uses: Uses) -> dict[str, str]:
        """Hash what a stage's result depends on. Pretraining depends on what it must leave out."""
        if uses == "shared":
            assert self.shared_text
            return {"text": self.shared_text.key}
        if uses == "task":
            hashes = {part: examples_key(getattr(self.splits, part)) for part in PARTS}
            if self.earlier:
                hashes["earlier"] = digest([self.earlier.run.id, self.remembered])
            return hashes
        hashes = {"held_out": digest(sorted(self.splits.held_out))}
        if uses == "parallel":
            hashes["parallel"] = digest([preparation.key for preparation in self.preparations])
        return hashes

    def word_languages(self) -> WordLanguages:
        """Learn from the two sides of the parallel text which language a word is of."""
        english = []
        matrix = []
        for preparation in self.preparations:
            for english_side, matrix_side in preparation.rows():
                english.append(text_of(english_side))
                matrix.append(self.romanizer(text_of(matrix_side)))
        return WordLanguages({self.pair.embedded: english, self.pair.matrix: matrix})
