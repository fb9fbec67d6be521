"""Write a user's kind of data: Hinglish-TOP's messages, labelled with their top-level intents.

Usage: python -m benchmarks.intents FOLDER [--size 2000] [--slots] [--mirror DIR]

`train.csv` is drawn from the set's training part. `test.csv` has the messages of its validation
part that the training part lacks; or with --tuning, training messages that no draw takes.
With --slots, a message's labels are all the intents and slots in its parse: a multi-label set.
"""

import argparse
import csv
import re
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple

from comix_pl.cli import flags
from comix_pl.data.store import Store
from comix_pl.formats.records.documents import read_lines
from comix_pl.text.words import sentence_key

MOST = 2000


class Request(NamedTuple):
    english: str
    hinglish: str
    intent: str
    nodes: str  # every intent and slot of the parse, with | between them


def requests(store: Store, tuning: bool) -> tuple[list[Request], list[Request]]:
    """`MOST` requests to train on, in a fixed random order, and those to score on."""
    parts = store.fetch_set("hinglish-top")
    train = _read(parts["train"][0][0])
    Random(0).shuffle(train)
    if tuning:
        return train[:MOST], train[MOST:]
    known = {sentence_key(request.hinglish) for request in train}
    validation = _read(parts["validation"][0][0])
    return train[:MOST], [row for row in validation if sentence_key(row.hinglish) not in known]


def _read(path: Path) -> list[Request]:
    """One request for each Hinglish text."""
    by_text = {}
    for line in read_lines(path)[1:]:
        english, hinglish, _, parse, *_ = map(str.strip, line.split("\t"))
        intent = parse.split()[0].removeprefix("[IN:")
        nodes = sorted(set(re.findall(r"\[(?:IN|SL):(\w+)", parse)))
        by_text[hinglish] = Request(english, hinglish, intent, "|".join(nodes))
    return list(by_text.values())


def write_rows(path: Path, rows: Iterable[tuple[str, str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=MOST, choices=range(1, MOST + 1), metavar="N")
    parser.add_argument("--tuning", action="store_true", help="for choosing settings")
    parser.add_argument("--slots", action="store_true", help="several labels for a message")
    flags.add_store(parser)
    options = parser.parse_args()
    train, test = requests(flags.store(options), options.tuning)
    for part, rows in {"train": train[: options.size], "test": test}.items():
        table = ((row.hinglish, row.nodes if options.slots else row.intent) for row in rows)
        write_rows(options.folder / f"{part}.csv", table)


if __name__ == "__main__":
    main()
