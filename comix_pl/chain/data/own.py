"""Find again the data that a stored model was tested on."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from comix_pl.chain.data.inputs import Inputs, examples_key
from comix_pl.corpora.datasets import is_public
from comix_pl.corpora.hub import is_on_hub
from comix_pl.corpora.seen import Seen
from comix_pl.corpora.splits import Splitter
from comix_pl.corpora.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Example, Inference, Labelled
from comix_pl.formats.reading import Reading
from comix_pl.jsons import JsonObject
from comix_pl.runs import Run


def data_path(name: str, folder: Path) -> str | None:
    """Where a user's data is, seen from a model folder; so the two can be moved together."""
    if is_public(name) or is_on_hub(name):
        return None
    return os.path.relpath(Path(name).expanduser().resolve(), folder.resolve())


def moved_data(run: Run, folder: Path, target: Path) -> JsonObject:
    """The `inputs` of a folder's record, for a copy of it at `target`."""
    path = run.inputs["data_path"]
    return run.inputs | {"data_path": path and data_path(str(folder.resolve() / path), target)}


@dataclass
class _Format1Inputs(Inputs):
    """Models of format 1 were tested on parts that were drawn by position."""

    @property
    def splitter(self) -> Splitter:
        return replace(super().splitter, validation_share=None, by_position=True)


def own_data(folder: Path, store: Store) -> tuple[Inputs, bool]:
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
    inputs = (_Format1Inputs if run.format_version == 1 else Inputs)(
        run.language_pair,
        store,
        name,
        data_reading=Reading(**{key: given[key] for key in Reading().settings if key in given}),
        task=given["task"],
        seen=Seen.load(folder),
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
