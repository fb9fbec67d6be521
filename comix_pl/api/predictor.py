"""A fine-tuned model, as `comix_pl.load` and `comix_pl.train` return it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from comix_pl import metrics
from comix_pl.api.jobs import Name, ReadingArguments, check_names
from comix_pl.api.tables import Data, data_name
from comix_pl.chain.data.inputs import Inputs
from comix_pl.chain.data.own import own_data
from comix_pl.corpora.checks import check_known_labels, warn_of_faults
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.corpora.seen import Seen
from comix_pl.corpora.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Example
from comix_pl.formats.reading import Reading
from comix_pl.jsons import JsonObject
from comix_pl.metrics import Score
from comix_pl.metrics.base import with_signatures
from comix_pl.pairs import load_pair
from comix_pl.runs import Run
from comix_pl.tasks.table import TASKS

if TYPE_CHECKING:
    from torch import Tensor

log = logging.getLogger(__name__)

# A text; its tokens, for a tagger; or a pair of texts.
Input = str | Sequence[str] | None
MoreScores = Callable[[Sequence[str]], Mapping[str, Score]]


@dataclass(frozen=True)
class TestSet:
    """Examples to score, and how many were left out because they were `trained_on`."""

    examples: list[Example]
    trained_on: int


class Predictor:
    """
    Attributes:
        folder: Where the model is.
        run: Its record, with the `scores` that training found.
    """

    def __init__(
        self, folder: Name, device: str | None = None, ensemble: Sequence[Name] = ()
    ) -> None:
        from comix_pl.tasks.loading import load_task

        self.folder, self._members = Path(folder), [Path(name) for name in (folder, *ensemble)]
        self.run, self._task = Run.load(self.folder), load_task(self._members, device)

    def __repr__(self) -> str:
        return f"Predictor({str(self.folder)!r}, task={self.task!r})"

    @property
    def task(self) -> str:
        return self._task.name

    @property
    def fields(self) -> tuple[str, ...]:
        """What an input consists of."""
        return self._task.fields

    @property
    def labels(self) -> tuple[str, ...]:
        """The classes or tags that the model gives, if it gives any."""
        return getattr(self._task, "labels", ())

    def predict(
        self, texts: Iterable[Input], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Any]:
        """For each input, a string or a tagger's list of tags. None and NaN are blank."""
        return self._task.predict(texts, beams=beams, batch_size=batch_size)

    def encode(self, texts: Iterable[Input]) -> dict[str, Tensor]:
        """Input for the folder's `transformers` model, phonetic pieces included."""
        return self._task.encode(texts)

    def evaluate(
        self,
        data: Data | None = None,
        *,
        keep_trained: bool = False,
        beams: int | None = None,
        batch_size: int = 32,
        **arguments: Unpack[ReadingArguments],
    ) -> JsonObject:
        """Scores by name, with all else that `comix evaluate --json` gives for a file.

        Args:
            data: As for `train`. By default, the test part of the model's own data.
            keep_trained: Score the examples that the model was trained on too.
            **arguments: How to read a file: `columns`, `header`, `sheet` and so on.
        """
        check_names(arguments, ReadingArguments)
        return self.score(self.test_set(data, keep_trained, arguments), beams, batch_size)

    def test_set(self, data: Data | None, keep_trained: bool, given: ReadingArguments) -> TestSet:
        """The first half of `evaluate`, which finds any fault before the slow half."""
        reading = replace(Reading.of(given), remembered=self.run.columns)
        inputs = Inputs(
            load_pair(self.run.pair), Store.of(given), "", data_reading=reading, task=self.task
        )
        if data is None:
            name, examples = self.run.inputs["data"], self._own_test(inputs)
        else:
            name = data_name(data, TASKS[self.task].form(inputs.pair), inputs.store)
            examples = _test_part(replace(inputs, data=name))
        seen = Seen() if keep_trained or (data is None and not self._members[1:]) else self._seen
        if not (kept := seen.unseen(examples, self._group_by(inputs))):
            raise ComixError(
                f"{name}: the model has trained on all {len(examples)} examples, so a score would "
                "flatter it. Give other data; --keep-trained scores these all the same"
            )
        if trained_on := len(examples) - len(kept):
            message = "%s: %d of %d examples were trained on, and are left out"
            log.warning(message, name, trained_on, len(examples))
        warn_of_faults(kept, name)
        check_known_labels(kept, self.labels, name)
        if name == SAMPLE:
            log.warning(SAMPLE_WARNING)
        return TestSet(kept, trained_on)

    def score(
        self,
        test: TestSet,
        beams: int | None = None,
        batch_size: int = 32,
        scheme: str = "soundex",
        more: MoreScores = lambda _: {},
    ) -> JsonObject:
        """The second half. `scheme` and `more` scores are for generated text."""
        task, examples = self._task, test.examples

        def scored(outputs: list[Any]) -> dict[str, Score]:
            if not task.generative:
                return task.score(outputs, examples)
            references = list(map(task.reference, examples))
            return {**metrics.score(outputs, references, scheme=scheme), **more(outputs)}

        outputs = self.predict(map(task.input_of, examples), beams=beams, batch_size=batch_size)
        scores, confusion = scored(outputs), task.confusion(outputs, examples)
        return {
            **with_signatures(scores),
            **{name: scored(own) for name, own in task.baselines(examples).items()},
            "examples": len(examples),
            "trained_on": test.trained_on,
            **({"confusion": confusion} if confusion else {}),
        }

    def _own_test(self, inputs: Inputs) -> list[Example]:
        if (task := self.run.inputs["task"]) != self.task:
            raise ComixError(f"the model is for {self.task}, but its chain's data for {task}")
        own, is_same = own_data(self.folder, inputs.store)
        if not is_same:
            if self.run.format_version == 1:
                raise ComixError(
                    f"{own.data} has changed since {self.folder} was trained, and a folder of "
                    "format 1 does not say which rows it trained on: name a file of other examples"
                )
            log.warning("the test part of %s has changed since the model was trained", own.data)
        return own.splits.test

    def _group_by(self, inputs: Inputs) -> Sequence[str]:
        """The fields by which the model's own parts were kept apart."""
        if (own := self.run.inputs)["task"] == self.task:
            inputs = replace(inputs, data=own["data"], group_by=own["group_by"])
        return inputs.splitter.group_by

    @cached_property
    def _seen(self) -> Seen:
        for folder in self._members:
            if any(run.format_version == 1 for run in Run.load(folder).lineage):
                log.warning("%s goes back to format 1, which does not say what it saw", folder)
        return Seen.load(*self._members)


def _test_part(inputs: Inputs) -> list[Example]:
    parts = inputs.parts
    if inputs.data == "-" or Path(inputs.data).expanduser().is_file():
        return parts["train"]
    return parts.get("test") or parts.get("validation") or inputs.splits.test
