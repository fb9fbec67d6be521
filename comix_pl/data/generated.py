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
    """Those that wait with a model folder."""
    run, file = Run.find(str(folder)), folder / FILE  # formats 1 and 2 keep it in the folder
    if run and "made" in run.parts:
        if not (private := find_private(folder, run, FILE, store)):
            raise ComixError(
                f"the examples that {folder} passes on are not in {store.prepared}. Name the "
                "--data-dir that it was made with, or make it again with --force"
            )
        file = private
    records = read_json(Document(file)) if file.is_file() else ()
    return [_example(row) for _, row in records if row]


def _example(row: JsonObject) -> Translation:
    source, target = (as_text(row.get(name)) for name in ("source", "target"))
    if "tags" not in row:
        return Translation(source, target)
    tokens, tags = (tuple(as_list(row.get(name))) for name in ("tokens", "tags"))
    return Synthetic(source, target, tokens, tags)


def write_generated(examples: Sequence[Translation], run_id: str, store: Store) -> None:
    if examples:
        lines = (json.dumps(asdict(example), ensure_ascii=False) + "\n" for example in examples)
        with atomic(private_path(run_id, FILE, store)) as draft:
            draft.write_text("".join(lines), encoding="utf-8")
