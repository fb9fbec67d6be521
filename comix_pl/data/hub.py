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
_FIRST_ROWS = re.compile(r"(\w+)\[0?:(\d+)\]")


def is_on_hub(name: str) -> bool:
    return name.startswith(_PREFIX)


def hub_folder(name: str, root: Path) -> Path:
    """A folder under `root`, with a file a part. A SPLIT, such as train[:1000], is `train`."""
    path, config, split = [*name.removeprefix(_PREFIX).split(":", 2), "", ""][:3]
    if not path:
        raise ComixError(f"{name} lacks a name, as in hf:stanfordnlp/sst2")
    if Path(path).is_dir():  # which may have changed, whereas the Hub is asked once in a process
        return _load.__wrapped__(name, path, config, split, root)
    if not may_fetch():
        raise NotFetched(name)
    return _load(name, path, config, split, root)


@cache
def _load(name: str, path: str, config: str, split: str, root: Path) -> Path:
    import datasets

    try:
        if first := _FIRST_ROWS.fullmatch(split):
            builder = datasets.load_dataset_builder(path, config or None)
            return _first_rows(builder, first[1], int(first[2]), root)
        found = datasets.load_dataset(path, config or None, split=split or None)
    except Exception as error:  # its builders raise nearly anything
        advice = "\nAccept its terms, and log in with `hf auth login`" * ("gated" in str(error))
        raise ComixError(f"cannot load {name}: {error.__cause__ or error}{advice}") from error
    parts: dict[str, datasets.Dataset] = {}
    for label, rows in ({"train": found} if split else found).items():
        if (part := Candidate(str(label).lower(), []).part or label) in parts:
            log.info("%s: the split %s is not read, as an earlier one is the %s", name, label, part)
        parts.setdefault(part, rows)
    # The names of its cache files change with the set's revision.
    folder = root / digest([split, {part: rows.cache_files for part, rows in parts.items()}])[:16]
    with locked(folder.with_suffix(".lock")):
        if not folder.exists():
            with atomic(folder) as draft:
                for part, rows in parts.items():
                    rows.to_parquet(draft / f"{part}.parquet")
    return folder


def _first_rows(builder: Any, split: str, count: int, root: Path) -> Path:
    """They are streamed, since `load_dataset` would download all the rest too."""
    folder = root / digest([split, count, builder.cache_dir])[:16]  # which names the revision
    with locked(folder.with_suffix(".lock")):
        if not folder.exists():
            with atomic(folder) as draft:
                draft.mkdir()
                builder.as_streaming_dataset(split).take(count).to_parquet(draft / "train.parquet")
    return folder
