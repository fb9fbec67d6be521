"""Examples that a step made, which travel in model folders until fine-tuning uses them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from comix_pl.examples import Synthetic, Translation
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.objects import read_json
from comix_pl.formats.records.tables import as_list, as_text
from comix_pl.jsons import JsonObject

FILE = "made.jsonl"


def read_generated(folder: Path) -> list[Translation]:
    records = read_json(Document(folder / FILE)) if (folder / FILE).is_file() else ()
    return [_example(row) for _, row in records if row]


def _example(row: JsonObject) -> Translation:
    source, target = (as_text(row.get(name)) for name in ("source", "target"))
    if "tags" not in row:
        return Translation(source, target)
    tokens, tags = (tuple(as_list(row.get(name))) for name in ("tokens", "tags"))
    return Synthetic(source, target, tokens, tags)


def write_generated(folder: Path, examples: Sequence[Translation]) -> None:
    if examples:
        lines = (json.dumps(asdict(example), ensure_ascii=False) + "\n" for example in examples)
        (folder / FILE).write_text("".join(lines), encoding="utf-8")
