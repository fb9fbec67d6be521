"""Examples that a step made, which are passed along the chain until fine-tuning uses them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from comix_pl.atomic import atomic
from comix_pl.data.store import Store, find_private, private_path
from comix_pl.errors import ComixError
from comix_pl.examples import Synthetic, Translation
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.objects import read_json
from comix_pl.formats.records.tables import as_list, as_text
from comix_pl.runs import Run
from comix_pl.types import JsonObject

FILE = "made.jsonl"


def read_generated(folder: Path, store: Store) -> list[Translation]:
    """Read the examples that the model in `folder` passes on. There may be none."""
    run = Run.find(str(folder))
    if run and "made" in run.parts:
        file = find_private(folder, run, FILE, store)
        if not file:
            raise ComixError(
                f"the examples that {folder} passes on are not in {store.prepared}. Name the "
                "--data-dir that it was made with, or make it again with --force"
            )
    else:
        file = folder / FILE  # formats 1 and 2 keep it in the folder
    if not file.is_file():
        return []
    return [_example(row) for _, row in read_json(Document(file)) if row]


def write_generated(examples: Sequence[Translation], run_id: str, store: Store) -> None:
    """Save the examples that a run passes on, as a private file. With none, nothing is written."""
    if examples:
        lines = (json.dumps(asdict(example), ensure_ascii=False) + "\n" for example in examples)
        with atomic(private_path(run_id, FILE, store)) as draft:
            draft.write_text("".join(lines), encoding="utf-8")


def _example(row: JsonObject) -> Translation:
    source = as_text(row.get("source"))
    target = as_text(row.get("target"))
    if "tags" not in row:
        return Translation(source, target)
    tokens = tuple(as_list(row.get("tokens")))
    tags = tuple(as_list(row.get("tags")))
    return Synthetic(source, target, tokens, tags)
