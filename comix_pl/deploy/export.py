"""Export a model folder in the smallest form that answers as well."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy

from comix_pl.atomic import atomic
from comix_pl.data.model_data import moved_data
from comix_pl.data.seen import Seen
from comix_pl.data.store import Store
from comix_pl.deploy.runtime_files import Forms
from comix_pl.errors import ComixError
from comix_pl.examples import Example
from comix_pl.models.model import Model
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.runtimes.exported import Export, Precision
from comix_pl.prediction.tasks.encoder_task import EncoderTask
from comix_pl.prediction.tasks.generation import Generation
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.reports.card import write_card
from comix_pl.runs import Run, checksums
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

MOST_LOST = 0.5  # points of the main score, for a model that writes text
LEAST_AGREEMENT = 98.0  # percent of the texts, for any other
_COMPARED = 1000  # texts, to find the agreement on
_LEAST_SCORED = 200  # examples, for a model that writes text
_DROPPED = 0.2  # of a text's words, to make another text of it
_COPIED = "linear.safetensors", "blend.json", "phonetic.model"
_PROBES = "Ok", "Kal 5 baje meeting hai, aap aa sakte ho?", "नमस्ते 😀 it's <s> Riya's " * 2
_PROBE_TOKENS = 8


@dataclass(frozen=True)
class Evidence:
    """
    Attributes:
        name: What the `examples` are, to tell the user.
        examples: Those that the model has not trained on.
        trained: Those that it has. They make up the numbers where the others are few.
    """

    name: str = ""
    examples: Sequence[Example] = ()
    trained: Sequence[Example] = ()


def export(
    original: Path, target: Path, evidence: Evidence, only: Precision | None, store: Store
) -> Export:
    """With `only`, that precision is kept however it answers."""
    run = Run.load(original)
    task = load_task([original], "cpu")
    model = cast(Model, task.model)
    record = replace(run, inputs=moved_data(run, original, target))
    if "trained_on.bin" in run.files:
        Seen.load(original, store).save(run.id, store)
    if model.blend and model.blend.is_format_2:
        log.warning(
            "%s is of format 2, so numbers and addresses in its training text can be found by "
            "testing guesses against its linear model. Train it again before you share it",
            original,
        )
    judge = _Judge(task, evidence)
    precisions: list[Precision] = ["int8", "float32"] if judge.has_evidence else ["float32"]
    with atomic(target) as folder, TemporaryDirectory(dir=folder.parent) as work:
        with _converting(task):
            forms = Forms(model, original, Path(work))

        def write(form: Export) -> AnyTask:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            with _converting(task):
                forms.write(form, folder)
            for name in filter(lambda name: (original / name).exists(), _COPIED):
                shutil.copyfile(original / name, folder / name)
            _seal(folder, record, form)
            return load_task([folder])

        log.info("converting it for %s", forms.export.runtime)
        _require_same(task, write(forms.export))
        for precision in [only] if only else precisions:
            form = replace(forms.export, precision=precision)
            is_as_good, check = judge(write(form))
            form = replace(form, check=check)
            for line in form.findings:
                log.info("%s: %s", precision, line)
            if is_as_good:
                break
        write_card(folder, _seal(folder, record, form), form)
    return form


class _Judge:
    """Compares each form with the model.

    A score on a few dozen rows moves by whole points, so a form of an encoder is judged by how
    often it gives the model's answer. Even a good form words many of a writer's outputs otherwise,
    so that is judged by its score.
    """

    def __init__(self, task: AnyTask, evidence: Evidence) -> None:
        self._writes = isinstance(task, Generation)
        self._name, self._scored = evidence.name, list(evidence.examples)
        every = [*evidence.examples, *evidence.trained]
        self.has_evidence = bool(every)
        if self._writes and len(self._scored) < min(_LEAST_SCORED, len(every)):
            self._name = (
                f"{self._name} and training examples" if self._scored else "training examples"
            )
            self._scored = every[:_LEAST_SCORED]
        self._metric, self._score = main_score(task, self._scored)
        self._texts = [] if self._writes else _enough_inputs(task, every)
        self._answers = task.predict(self._texts)

    def __call__(self, form: AnyTask) -> tuple[bool, JsonObject]:
        """Whether the form is as good as the model, and the export's `check`."""
        check: JsonObject = {}
        is_as_good = True
        if self._scored:
            score = main_score(form, self._scored)[1]
            check |= {"data": self._name, "examples": len(self._scored), "metric": self._metric}
            check |= {"model": self._score, "export": score}
            is_as_good = score >= self._score - MOST_LOST
        if self._texts:
            answers = zip(form.predict(self._texts), self._answers, strict=True)
            agreement = 100 * fmean(ours == theirs for ours, theirs in answers)
            check |= {"texts": len(self._texts), "agreement": agreement}
            is_as_good = agreement >= LEAST_AGREEMENT
        return is_as_good, check


def _enough_inputs(task: AnyTask, examples: Sequence[Example]) -> list[Any]:
    """`_COMPARED` of them. Where there are fewer, they come round again with words left out."""
    inputs = list(map(task.input_of, examples))
    random = Random(0)

    def thinned(words: Sequence[str]) -> list[str]:
        return [word for word in words if random.random() > _DROPPED] or list(words)

    def varied(given: Any) -> Any:
        if task.takes_tokens:
            return thinned(given)
        texts = [given] if isinstance(given, str) else given
        shorter = tuple(" ".join(thinned(text.split())) for text in texts)
        return shorter if len(shorter) > 1 else shorter[0]

    more = map(varied, islice(cycle(inputs), max(_COMPARED - len(inputs), 0)))
    return [*inputs[:_COMPARED], *more]


def main_score(task: AnyTask, examples: Sequence[Example]) -> tuple[str, float]:
    if not examples:
        return "", 0.0
    scores = task.score(task.predict(map(task.input_of, examples)), examples)
    name = next(name for name in TASKS[task.name].main_scores if name in scores)
    return name, float(scores[name])


def _require_same(original: AnyTask, exact: AnyTask) -> None:
    """A tracer may bake a length in, and a converter misread a setting, and say nothing."""
    probes = [original.tokenizer.words(text.split()) for text in _PROBES]
    exported_probes = [exact.tokenizer.words(text.split()) for text in _PROBES]
    with _converting(original):
        if isinstance(original, Generation):
            assert isinstance(exact, Generation)
            limits = [len(original.tokenizer.target([])) + _PROBE_TOKENS] * len(probes)
            greedy = replace(original.model.decoding, beams=1, no_repeat_ngram_size=0)
            expected = map(original.tokenizer.decode, original.model.write(probes, limits, greedy))
            written = map(exact.tokenizer.decode, exact.model.write(probes, limits, greedy))
            is_same = list(expected) == list(written)
        else:
            assert isinstance(original, EncoderTask) and isinstance(exact, EncoderTask)
            is_same = all(
                numpy.allclose(
                    original.model.logits(original.name, [words])[0],
                    exact.model.logits(original.name, [words])[0],
                    atol=0.01,
                )
                for words in probes
            )
        if probes != exported_probes or not is_same:
            raise ValueError("its outputs change even in float32")


@contextmanager
def _converting(task: AnyTask) -> Iterator[None]:
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:  # tracing an unknown model can raise nearly anything
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        kind = cast(Model, task.model).net.config.model_type
        raise ComixError(f"this {kind} model cannot be exported: {cause}") from error


def _seal(folder: Path, run: Run, export: Export) -> Run:
    export.save(folder)
    (run := replace(run, files=checksums(folder))).save(folder)
    return run
