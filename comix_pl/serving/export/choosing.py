"""Export a model folder in the smallest form that scores as well."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy

from comix_pl.atomic import atomic
from comix_pl.chain.data.own import moved_data
from comix_pl.errors import ComixError
from comix_pl.examples import Example
from comix_pl.reports.card import write_card
from comix_pl.runs import Run, checksums
from comix_pl.runtimes.exported import Export, Precision
from comix_pl.serving.export.forms import Forms
from comix_pl.tasks.generation.base import Generation
from comix_pl.tasks.loading import load_task
from comix_pl.tasks.table import TASKS
from comix_pl.tasks.task import AnyTask
from comix_pl.tokenizing.words import ids_of

log = logging.getLogger(__name__)

MOST_LOST = 0.5  # points of the task's main score
_COPIED = "linear.safetensors", "blend.json", "phonetic.model", "trained_on.bin"
_PROBES = "Ok", "Kal 5 baje meeting hai, aap aa sakte ho?", "नमस्ते 😀 it's <s> Riya's " * 2
_PROBE_TOKENS = 8


@dataclass(frozen=True)
class Evidence:
    """The examples that a form is scored on, what they are, and those that were trained on."""

    name: str = ""
    examples: Sequence[Example] = ()
    trained: Sequence[Example] = ()


def export(original: Path, target: Path, evidence: Evidence, only: Precision | None) -> Export:
    """With `only`, that precision is kept whatever it scores."""
    run, task = Run.load(original), load_task([original], "cpu")
    record = replace(run, inputs=moved_data(run, original, target))
    metric, before = main_score(task, evidence.examples)
    written = set()
    if isinstance(task, Generation):
        targets = (task.reference(example).split() for example in evidence.trained)  # type: ignore[arg-type]
        written = {piece for words in targets for piece in ids_of(task.tokenizer.words(words))}
    with atomic(target) as folder, TemporaryDirectory(dir=folder.parent) as work:
        with _converting(task):
            forms = Forms(task.model, original, Path(work))

        def write(own: Export) -> AnyTask:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            with _converting(task):
                forms.write(own, folder, written)
            for name in filter(lambda name: (original / name).exists(), _COPIED):
                shutil.copyfile(original / name, folder / name)
            _seal(folder, record, own)
            return load_task([folder])

        log.info("converting it for %s", forms.export.runtime)
        _require_same(task, write(forms.export))
        for own in _candidates(forms.export, only, bool(evidence.examples), bool(written)):
            after = main_score(write(own), evidence.examples)[1]
            if evidence.examples:
                log.info("%s: %s %.2f, where the model has %.2f", own.form, metric, after, before)
                check = {"data": evidence.name, "examples": len(evidence.examples)}
                own = replace(
                    own, check=check | {"metric": metric, "model": before, "export": after}
                )
            if after >= before - MOST_LOST:
                break
        write_card(folder, _seal(folder, record, own), own)
    return own


def _candidates(
    exact: Export, only: Precision | None, is_scored: bool, knows_targets: bool
) -> list[Export]:
    """The quickest first."""
    small = replace(exact, precision="int8")
    can_cut = exact.runtime == "ctranslate2" and is_scored and knows_targets
    forms = [*[replace(small, cut=True)] * can_cut, small, exact]
    if only or not is_scored:
        return [own for own in forms if own.precision == (only or "float32")]
    return forms


def main_score(task: AnyTask, examples: Sequence[Example]) -> tuple[str, float]:
    if not examples:
        return "", 0.0
    scores = task.score(task.predict(map(task.input_of, examples)), examples)
    name = next(name for name in TASKS[task.name].main_scores if name in scores)
    return name, float(scores[name])


def _require_same(original: AnyTask, exact: AnyTask) -> None:
    """A tracer may bake a length in, and a converter misread a setting, and say nothing."""
    models = original.model, exact.model
    ours, theirs = ([m.tokenizer.words(text.split()) for text in _PROBES] for m in models)
    with _converting(original):
        if isinstance(original, Generation):
            limits = [len(original.tokenizer.target([])) + _PROBE_TOKENS] * len(ours)
            greedy = replace(original.model.decoding, beams=1, no_repeat_ngram_size=0)
            first, second = (
                [*map(m.tokenizer.decode, m.write(ours, limits, greedy))] for m in models
            )
            is_same = first == second
        else:
            found = ([model.logits(original.name, [own])[0] for model in models] for own in ours)
            is_same = all(numpy.allclose(one, other, atol=0.01) for one, other in found)
        if ours != theirs or not is_same:
            raise ValueError("its outputs change even in float32")


@contextmanager
def _converting(task: AnyTask) -> Iterator[None]:
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:  # tracing an unknown model can raise nearly anything
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        kind = task.model.net.config.model_type
        raise ComixError(f"this {kind} model cannot be exported: {cause}") from error


def _seal(folder: Path, run: Run, export: Export) -> Run:
    export.save(folder)
    (run := replace(run, files=checksums(folder))).save(folder)
    return run
