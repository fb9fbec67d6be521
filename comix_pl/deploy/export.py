"""Export a model folder in the smallest form that answers as well as the model does.

A form is the model converted for a runtime, in one precision. The float32 form is written first,
and must give the model's outputs. Then int8 is tried, and kept if `_Judge` finds it as good.
"""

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
from comix_pl.data.model_data import inputs_for_copy
from comix_pl.data.seen import Seen
from comix_pl.data.store import Store
from comix_pl.deploy.image import write_image_files
from comix_pl.deploy.runtime_files import Forms
from comix_pl.deploy.trimming import Trimmed
from comix_pl.errors import ComixError
from comix_pl.examples import Example, texts_of
from comix_pl.models.model import Model
from comix_pl.prediction.linear import Blend
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.runtimes.exported import Export, Precision
from comix_pl.prediction.tasks.encoder_task import EncoderTask
from comix_pl.prediction.tasks.generation import Generation
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.reports.card import write_card
from comix_pl.runs import Run, checksum_of, checksums, require_whole
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

# What a form must reach to be as good as the model.
MOST_LOST = 0.5  # points of the main score, for a model that writes text
LEAST_AGREEMENT = 98.0  # percent of the texts, for any other

_COMPARED_TEXTS = 1000  # to find the agreement on
_LEAST_SCORED = 200  # examples, for a model that writes text
_DROPPED_SHARE = 0.2  # of a text's words, to make another text of it
_COPIED_FILES = "linear.safetensors", "blend.json", "phonetic.model"

# The texts on which the float32 form must give the model's outputs.
_PROBES = "Ok", "Kal 5 baje meeting hai, aap aa sakte ho?", "नमस्ते 😀 it's <s> Riya's " * 2
_PROBE_TOKENS = 8  # how many a model that writes text writes for each
_LOGIT_TOLERANCE = 0.01


@dataclass(frozen=True)
class Evidence:
    """The labelled examples on which an export is compared with its model.

    Attributes:
        name: What the `examples` are, to tell the user.
        examples: Examples that the model has not trained on.
        trained: Examples that it has trained on. They are added where the others are too few.
    """

    name: str = ""
    examples: Sequence[Example] = ()
    trained: Sequence[Example] = ()


def export(
    original: Path, target: Path, evidence: Evidence, only: Precision | None, store: Store
) -> Export:
    """Write a model's export, in int8 if that is as good as the model and otherwise in float32.

    Args:
        original: A fine-tuned model's folder.
        target: The folder to write or to replace. It appears whole, or not at all.
        evidence: The examples to compare on. With none, int8 is not tried.
        only: A precision to keep however it answers, or None to choose.
        store: The data folder. An older model's list of the texts it trained on is copied there,
            since an export does not carry it.

    Returns:
        The settings of the form that was kept, with how it compared under `check`.
    """
    task = load_task([original], "cpu")
    model = cast(Model, task.model)
    record = _record_for_copy(original, target, store)
    judge = _Judge(task, evidence)
    precisions: list[Precision]
    if only:
        precisions = [only]
    elif judge.has_evidence:
        precisions = ["int8", "float32"]
    else:
        precisions = ["float32"]
    texts = (text for row in [*evidence.examples, *evidence.trained] for text in texts_of(row))
    trims = judge.has_evidence and "int8" in precisions
    trimmed = Trimmed.of(model, record.language_pair, texts) if trims else None

    with atomic(target) as folder, TemporaryDirectory(dir=folder.parent) as work:
        with _reporting_failure(task):
            forms = Forms(model, original, Path(work), trimmed)

        def write_and_load(form: Export) -> AnyTask:
            """Write this form in place of the last, and open it as a user would."""
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            with _reporting_failure(task):
                forms.write(form, folder)
            _copy_files(original, folder)
            _save_records(folder, record, form)
            return load_task([folder])

        log.info("converting it for %s", forms.export.runtime)
        _require_same_outputs(task, write_and_load(forms.export))
        for precision in precisions:
            form = replace(forms.export, precision=precision)
            is_as_good, check = judge.compare(write_and_load(form))
            form = replace(form, check=check)
            for line in form.findings:
                log.info("%s: %s", precision, line)
            if is_as_good:
                break
        _finish(folder, _save_records(folder, record, form), form)
    return form


def export_linear(original: Path, target: Path, store: Store) -> None:
    """Write the export of a model that has no transformer, and so needs no converting."""
    require_whole(original)
    record = _record_for_copy(original, target, store)
    with atomic(target) as folder:
        folder.mkdir()
        _copy_files(original, folder)
        _finish(folder, replace(record, files=checksums(folder)), form=None)


def _record_for_copy(original: Path, target: Path, store: Store) -> Run:
    run = Run.load(original)
    if "trained_on.bin" in run.files:
        Seen.load(original, store).save(run.id, store)
    if blend := Blend.find(original):
        blend.warn_of_identifiers(original)
    return replace(run, inputs=inputs_for_copy(run, original, target))


def _copy_files(original: Path, folder: Path) -> None:
    for name in _COPIED_FILES:
        if (original / name).exists():
            shutil.copyfile(original / name, folder / name)


def _finish(folder: Path, record: Run, form: Export | None) -> None:
    """Add what goes with any export: the files for an image, the record and the card."""
    files = write_image_files(folder, form.runtime if form else None)
    record = replace(record, image_files={file.name: checksum_of(file) for file in files})
    record.save(folder)
    write_card(folder, record, form)


class _Judge:
    """Compares each form with the model.

    A score on a few dozen rows moves by whole points, so a form of an encoder is judged by how
    often it gives the model's answer. A model that writes text is judged by its score, since even
    a good form of it words many outputs differently.
    """

    def __init__(self, task: AnyTask, evidence: Evidence) -> None:
        writes = isinstance(task, Generation)
        all_examples = [*evidence.examples, *evidence.trained]
        self.has_evidence = bool(all_examples)

        self._data_name = evidence.name
        self._scored = list(evidence.examples)
        if writes and len(evidence.examples) < _LEAST_SCORED and evidence.trained:
            self._scored = all_examples[:_LEAST_SCORED]
            if evidence.examples:
                self._data_name = f"{evidence.name} and training examples"
            else:
                self._data_name = "training examples"
        self._metric, self._model_score = main_score(task, self._scored)

        self._texts = [] if writes else _inputs_to_compare(task, all_examples)
        self._model_answers = task.predict(self._texts)

    def compare(self, form: AnyTask) -> tuple[bool, JsonObject]:
        """Return whether the form is as good as the model, and the figures for `Export.check`."""
        check: JsonObject = {}
        is_as_good = True
        if self._scored:
            _, score = main_score(form, self._scored)
            check |= {"data": self._data_name, "examples": len(self._scored)}
            check |= {"metric": self._metric, "model": self._model_score, "export": score}
            is_as_good = score >= self._model_score - MOST_LOST
        if self._texts:  # an encoder, for which the agreement alone decides
            answers = zip(form.predict(self._texts), self._model_answers, strict=True)
            agreement = 100 * fmean(answer == expected for answer, expected in answers)
            check |= {"texts": len(self._texts), "agreement": agreement}
            is_as_good = agreement >= LEAST_AGREEMENT
        return is_as_good, check


def _inputs_to_compare(task: AnyTask, examples: Sequence[Example]) -> list[Any]:
    """Take `_COMPARED_TEXTS` inputs. If there are fewer, they come again with words left out."""
    inputs = list(map(task.input_of, examples))
    random = Random(0)

    def drop_words(words: Sequence[str]) -> list[str]:
        kept = [word for word in words if random.random() > _DROPPED_SHARE]
        return kept or list(words)

    def shorten(text: str) -> str:
        return " ".join(drop_words(text.split()))

    def vary(task_input: Sequence[str]) -> Sequence[str]:
        """The input is a list of tokens, a text, or a tuple of two texts."""
        if task.takes_tokens:
            return drop_words(task_input)
        if isinstance(task_input, str):
            return shorten(task_input)
        return tuple(map(shorten, task_input))

    missing = max(_COMPARED_TEXTS - len(inputs), 0)
    variants = map(vary, islice(cycle(inputs), missing))
    return [*inputs[:_COMPARED_TEXTS], *variants]


def main_score(task: AnyTask, examples: Sequence[Example]) -> tuple[str, float]:
    """Return the name and the value of the task's main score. With no examples, "" and 0."""
    if not examples:
        return "", 0.0
    scores = task.score(task.predict(map(task.input_of, examples)), examples)
    name = next(name for name in TASKS[task.name].main_scores if name in scores)
    return name, float(scores[name])


def _require_same_outputs(original: AnyTask, exported: AnyTask) -> None:
    """Refuse a float32 form that cuts the `_PROBES` into other pieces, or answers them differently.

    A tracer may bake a length in, and a converter misread a setting, and say nothing.
    """
    probes = [original.tokenizer.words(text.split()) for text in _PROBES]
    exported_probes = [exported.tokenizer.words(text.split()) for text in _PROBES]
    with _reporting_failure(original):
        if isinstance(original, Generation):
            assert isinstance(exported, Generation)
            limits = [len(original.tokenizer.target([])) + _PROBE_TOKENS] * len(probes)
            greedy = replace(original.model.decoding, beams=1, no_repeat_ngram_size=0)
            expected, written = (
                [task.tokenizer.decode(best) for [best] in task.model.write(probes, limits, greedy)]
                for task in (original, exported)
            )
            is_same = expected == written
        else:
            assert isinstance(original, EncoderTask) and isinstance(exported, EncoderTask)
            is_same = all(
                numpy.allclose(
                    original.model.logits(original.name, [words])[0],
                    exported.model.logits(original.name, [words])[0],
                    atol=_LOGIT_TOLERANCE,
                )
                for words in probes
            )
        if probes != exported_probes or not is_same:
            raise ValueError("its outputs change even in float32")


@contextmanager
def _reporting_failure(task: AnyTask) -> Iterator[None]:
    """Turn an error in converting the task's model into one line that says why it failed."""
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:  # tracing an unknown model can raise nearly anything
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        model_type = cast(Model, task.model).net.config.model_type
        raise ComixError(f"this {model_type} model cannot be exported: {cause}") from error


def _save_records(folder: Path, run: Run, form: Export) -> Run:
    """Save the form's settings, and then the run's record with new checksums, which is returned."""
    form.save(folder)
    record = replace(run, files=checksums(folder))
    record.save(folder)
    return record
