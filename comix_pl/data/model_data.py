"""Find again the data that a stored model was tested on."""

import os
from dataclasses import replace
from pathlib import Path

from comix_pl.data.datasets import is_public
from comix_pl.data.earlier_model import EarlierModel
from comix_pl.data.hub import is_on_hub
from comix_pl.data.inputs import Inputs, examples_key
from comix_pl.data.seen import Seen
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Example, Inference, Labelled
from comix_pl.formats.reading import Reading
from comix_pl.runs import Run
from comix_pl.types import JsonObject


def data_path(name: str, folder: Path) -> str | None:
    """Where a user's data is, seen from a model folder; so the two can be moved together."""
    if is_public(name) or is_on_hub(name):
        return None
    return relative_path(Path(name), folder)


def relative_path(path: Path, folder: Path) -> str:
    return os.path.relpath(path.expanduser().resolve(), folder.resolve())


def moved_data(run: Run, folder: Path, target: Path) -> JsonObject:
    """The `inputs` of a folder's record, for a copy of it at `target`."""
    paths = {name: run.inputs[name] for name in ("data_path", "data_dir") if run.inputs[name]}
    moved = {name: relative_path(folder.resolve() / path, target) for name, path in paths.items()}
    return run.inputs | moved


def find_model_data(folder: Path, store: Store) -> tuple[Inputs, bool]:
    """The task data of a model's chain, read and split as it was then.

    Also whether its test part is still the one that the model's record has scores for.
    """
    run = Run.load(folder)
    given, name = run.inputs, run.inputs["data"]
    if not (is_public(name) or is_on_hub(name)):
        places = [folder.resolve() / given["data_path"]] if given["data_path"] else []
        places.append(Path(name).expanduser())
        if not (found := next(filter(Path.exists, places), None)):
            raise ComixError(
                f"{folder} was trained on {name}, which is not to be found from here. Name it: "
                f"`comix evaluate {folder} FILE` leaves out what the model has trained on"
            )
        name = name if found.resolve() == places[-1].resolve() else str(found.resolve())
    inputs = Inputs(
        run.language_pair,
        store,
        name,
        data_reading=Reading(**{key: given[key] for key in Reading().settings if key in given}),
        task=given["task"],
        seen=Seen(Seen.load(folder, store).at_start),
        earlier=EarlierModel.find(folder, given["task"]) if "earlier" in run.data else None,
        format_version=run.format_version,
        group_by=given["group_by"],
        test_share=given["test_share"],
        validation_share=given["validation_share"],
    )
    test = inputs.splits.test
    if run.format_version == 1:  # which also read labels in lower case
        test = list(map(_lower_cased, test))
    return inputs, run.data.get("test") in (None, examples_key(test))


def _lower_cased(example: Example) -> Example:
    if isinstance(example, Labelled | Inference):
        return replace(example, label=example.label.lower())
    return example
