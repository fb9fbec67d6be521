"""Which W&B runs a dashboard panel may average: those of one chain on the very same data."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from comix_pl.hashing import digest

SERIES = "chain_and_data"  # a key of each run's config


def series(chain: str, task: str, sets: Sequence[str], hashes: Mapping[str, str]) -> str:
    """Name a run's series. Runs have the same name only if they share their chain and their data.

    Args:
        chain: The steps that led to the run, with commas between.
        task: The run's task.
        sets: The names or paths of its data sets. A path is shown without its folders.
        hashes: The hashes of its data.
    """
    names = ", ".join(Path(name).name for name in sets)
    return f"{chain}: {task} on {names} ({digest(hashes)[:6]})"
