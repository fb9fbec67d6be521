"""Write a user's kind of data: Hinglish-TOP's messages, labelled with their top-level intents.

Usage: python -m benchmarks.intents FOLDER [--size 2000] [--mirror DIR]

`train.csv` is drawn from the set's training part. `test.csv` has the messages of its validation
part that the training part lacks; or with --tuning, training messages that no draw takes.
"""

import argparse
import csv
from pathlib import Path
from random import Random

from comix_pl.cli import flags
from comix_pl.formats.records.documents import read_lines
from comix_pl.text.words import sentence_key

MOST = 2000


def intents(path: Path) -> dict[str, str]:
    rows = (line.split("\t") for line in read_lines(path)[1:])
    return {row[1].strip(): row[3].split()[0].removeprefix("[IN:") for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=MOST, choices=range(1, MOST + 1), metavar="N")
    parser.add_argument("--tuning", action="store_true", help="for choosing settings")
    flags.add_store(parser)
    options = parser.parse_args()
    parts = flags.store(options).fetch_set("hinglish-top")
    train, validation = (list(intents(parts[p][0][0]).items()) for p in ("train", "validation"))
    Random(0).shuffle(train)
    known = {sentence_key(text) for text, _ in train}
    unseen = [row for row in validation if sentence_key(row[0]) not in known]
    options.folder.mkdir(parents=True, exist_ok=True)
    written = {"train": train[: options.size], "test": train[MOST:] if options.tuning else unseen}
    for part, rows in written.items():
        with (options.folder / f"{part}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])


if __name__ == "__main__":
    main()
