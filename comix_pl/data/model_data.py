"""Record where a model's task data is, and find it again from the stored model."""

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


def find_model_data(folder: Path, store: Store) -> tuple[Inputs, bool]:
    """Read and split the task data of the model in `folder` as its chain did.

    Returns:
        The data, and whether its test part is still the one that the model's record has scores for.
    """
    run = Run.load(folder)
    recorded = run.inputs
    name = recorded["data"]
    if _is_local(name):
        name = _find_local_data(name, recorded["data_path"], folder)
    reading_settings = {key: recorded[key] for key in Reading().settings if key in recorded}
    inputs = Inputs(
        run.language_pair,
        store,
        name,
        data_reading=Reading(**reading_settings),
        task=recorded["task"],
        seen=Seen(trained=Seen.load(folder, store).at_start),
        earlier=EarlierModel.find(folder, recorded["task"]) if "earlier" in run.data else None,
        format_version=run.format_version,
        group_by=recorded["group_by"],
        test_share=recorded["test_share"],
        validation_share=recorded["validation_share"],
    )
    test = inputs.splits.test
    if run.format_version == 1:  # that format read labels in lower case
        test = list(map(_lower_cased, test))
    return inputs, run.data.get("test") in (None, examples_key(test))


def data_path(name: str, folder: Path) -> str | None:
    """The path from a model folder to a user's data, so that the two can be moved together.

    A set that is public or on the Hub has no path.
    """
    return relative_path(Path(name), folder) if name and _is_local(name) else None


def relative_path(path: Path, folder: Path) -> str:
    return os.path.relpath(path.expanduser().resolve(), folder.resolve())


def inputs_for_copy(run: Run, folder: Path, target: Path) -> JsonObject:
    """The `inputs` of the record in `folder`, with paths that are right for a copy at `target`."""
    paths = {name: run.inputs[name] for name in ("data_path", "data_dir") if run.inputs[name]}
    moved = {name: relative_path(folder.resolve() / path, target) for name, path in paths.items()}
    return run.inputs | moved


def _is_local(name: str) -> bool:
    return not (is_public(name) or is_on_hub(name))


def _find_local_data(name: str, path_from_folder: str | None, folder: Path) -> str:
    """Look for a user's data from the model folder, and then under the name that they typed.

    Returns:
        That name if it leads to the data, and otherwise the data's absolute path.
    """
    as_typed = Path(name).expanduser()
    places = [folder.resolve() / path_from_folder, as_typed] if path_from_folder else [as_typed]
    path = next(filter(Path.exists, places), None)
    if path is None:
        raise ComixError(
            f"{folder} was trained on {name}, which is not to be found from here. Name it: "
            f"`comix evaluate {folder} FILE` leaves out what the model has trained on"
        )
    return name if path.resolve() == as_typed.resolve() else str(path.resolve())


def _lower_cased(example: Example) -> Example:
    if isinstance(example, Labelled | Inference):
        return replace(example, label=example.label.lower())
    return example
