"""Read a file as training does, and as prediction does."""

from pathlib import Path

from comix_pl.data.datasets import locate
from comix_pl.data.store import Store
from comix_pl.formats.examples import Examples, read_inputs
from comix_pl.formats.reading import Reading
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.pairs import load_pair

CASES = Path(__file__).parent / "fixtures/cases"


def form(task):
    return TASKS[task].form(load_pair("hi-en"))


def parts(task, path, columns=None, **reading):
    return locate(str(path), task, Store(), Reading(columns, **reading)).read(form(task)).parts


def examples(task, path, columns=None, **reading):
    return parts(task, path, columns, **reading)["train"]


def joined(task, *source):
    return list(Examples(list(source), form(task), Reading()))


def inputs(task, path, columns=None, **reading):
    return read_inputs([Path(path)], form(task), Reading(columns, **reading))
