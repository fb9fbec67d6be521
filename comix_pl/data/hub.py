"""Sets on the Hugging Face Hub, named `hf:NAME[:CONFIG[:SPLIT]]`. They become Parquet folders."""

import logging
import re
from functools import cache
from pathlib import Path
from typing import Any

from comix_pl.atomic import atomic, locked
from comix_pl.errors import ComixError
from comix_pl.fetching import NotFetched, may_fetch
from comix_pl.formats.folders import Candidate
from comix_pl.hashing import digest

log = logging.getLogger(__name__)

_PREFIX = "hf:"
_FIRST_ROWS = re.compile(r"(\w+)\[0?:(\d+)\]")  # a split such as train[:1000]


def is_on_hub(name: str) -> bool:
    return name.startswith(_PREFIX)


def hub_folder(name: str, root: Path) -> Path:
    """Save a set in a folder under `root`, with a file for each part, and return the folder.

    If the name has a SPLIT, such as train[:1000], that becomes the part `train`.
    """
    path, config, split = [*name.removeprefix(_PREFIX).split(":", 2), "", ""][:3]
    if not path:
        raise ComixError(f"{name} lacks a name, as in hf:stanfordnlp/sst2")
    # The Hub is asked once in a process, but a local folder may have changed, so it is not cached.
    if Path(path).is_dir():
        return _load.__wrapped__(name, path, config, split, root)
    if not may_fetch():
        raise NotFetched(name)
    return _load(name, path, config, split, root)


@cache
def _load(name: str, path: str, config: str, split: str, root: Path) -> Path:
    import datasets

    try:
        if match := _FIRST_ROWS.fullmatch(split):
            builder = datasets.load_dataset_builder(path, config or None)
            return _save_first_rows(builder, split=match[1], count=int(match[2]), root=root)
        loaded = datasets.load_dataset(path, config or None, split=split or None)
    except Exception as error:  # its builders raise nearly anything
        message = f"cannot load {name}: {error.__cause__ or error}"
        if "gated" in str(error):
            message += "\nAccept its terms, and log in with `hf auth login`"
        raise ComixError(message) from error
    by_split = {"train": loaded} if split else loaded
    parts: dict[str, datasets.Dataset] = {}
    for label, rows in by_split.items():
        part = Candidate(str(label).lower(), []).part or label
        if part in parts:
            log.info("%s: the split %s is not read, as an earlier one is the %s", name, label, part)
        else:
            parts[part] = rows
    # The names of its cache files change with the set's revision.
    folder = root / digest([split, {part: rows.cache_files for part, rows in parts.items()}])[:16]
    with locked(folder.with_suffix(".lock")):
        if not folder.exists():
            with atomic(folder) as draft:
                for part, rows in parts.items():
                    rows.to_parquet(draft / f"{part}.parquet")
    return folder


def _save_first_rows(builder: Any, split: str, count: int, root: Path) -> Path:
    """Stream a split's first rows into a folder, since `load_dataset` would download them all."""
    # The name of the builder's cache folder changes with the set's revision.
    folder = root / digest([split, count, builder.cache_dir])[:16]
    with locked(folder.with_suffix(".lock")):
        if not folder.exists():
            with atomic(folder) as draft:
                draft.mkdir()
                builder.as_streaming_dataset(split).take(count).to_parquet(draft / "train.parquet")
    return folder
