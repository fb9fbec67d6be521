"""Which W&B runs a dashboard panel may average: those of one chain on the very same data."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from comix_pl.hashing import digest

SERIES = "chain_and_data"  # a key of each run's config


def series(chain: str, task: str, sets: Sequence[str], hashes: Mapping[str, str]) -> str:
    names = ", ".join(Path(name).name for name in sets)
    return f"{chain}: {task} on {names} ({digest(hashes)[:6]})"
