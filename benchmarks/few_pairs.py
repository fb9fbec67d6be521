"""Write a small translation set: some of LinCE's training pairs, with its dev set as the test part.

Usage: python -m benchmarks.few_pairs FOLDER [--size 1000] [--mirror DIR]

Every size has the same 700 validation pairs, and holds the training pairs of the smaller sizes.
"""

import argparse
import json
from pathlib import Path
from random import Random

from comix_pl.cli import flags
from comix_pl.formats.records.documents import read_lines
from comix_pl.text.words import sentence_key

VALIDATION = 700


def read_pairs(path: Path) -> list[dict[str, str]]:
    rows = (map(str.strip, line.split("\t")) for line in read_lines(path) if line)
    return [dict(zip(("source", "target"), row, strict=True)) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=1000, help="training pairs")
    flags.add_store(parser)
    options = parser.parse_args()
    parts = flags.store(options).fetch_set("lince-mt")
    train = read_pairs(parts["train"][0][0])
    test = read_pairs(parts["validation"][0][0])
    distinct = {sentence_key(pair["source"]): pair for pair in train}
    tested = {sentence_key(pair["source"]) for pair in test}
    train = [pair for key, pair in distinct.items() if key not in tested]
    Random(0).shuffle(train)
    written = {
        "validation": train[:VALIDATION],
        "train": train[VALIDATION:][: options.size],
        "test": test,
    }
    options.folder.mkdir(parents=True, exist_ok=True)
    for part, rows in written.items():
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (options.folder / f"{part}.jsonl").write_text(lines, "utf-8")


if __name__ == "__main__":
    main()
