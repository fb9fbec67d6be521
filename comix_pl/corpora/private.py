"""The files about a model that would give its training text away.

They stay with the prepared data, so that a model folder can be shared. Formats 1 and 2 kept them in
the model folder.
"""

from pathlib import Path

from comix_pl.corpora.store import Store
from comix_pl.runs import Run


def private_path(run_id: str, name: str, store: Store) -> Path:
    """Where to write a model's file of this name."""
    return store.prepared / "models" / Path(run_id).name / name


def find_private(folder: Path, run: Run, name: str, store: Store) -> Path | None:
    """A model's file, in this data folder or in the one that it was trained with."""
    stores = [store]
    if run.inputs["data_dir"]:
        stores.append(Store(folder.resolve() / run.inputs["data_dir"]))
    return next(filter(Path.is_file, (private_path(run.id, name, s) for s in stores)), None)
