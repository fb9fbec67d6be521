"""Examples that a step made, which travel in model folders until fine-tuning uses them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from comix_pl.corpora.dialogues import read_dialogues
from comix_pl.corpora.sources import Reading
from comix_pl.examples import Translation

FILE = "made.jsonl"


def read_made(folder: Path) -> list[Translation]:
    return read_dialogues([folder / FILE], Reading()) if (folder / FILE).is_file() else []


def write_made(folder: Path, examples: Sequence[Translation]) -> None:
    if examples:
        lines = (json.dumps(asdict(example), ensure_ascii=False) + "\n" for example in examples)
        (folder / FILE).write_text("".join(lines), encoding="utf-8")
