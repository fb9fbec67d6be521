"""Time preparing and a training start on many already tagged pairs, with their peak memory.

The pairs are a tagged corpus's, repeated, with a number on some words so that the vocabulary grows.

Usage: python -m benchmarks.scale [--pairs N ...] [--corpus NAME] [--mirror DIR]
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import psutil

from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.data.inputs import Inputs
from comix_pl.examples import Tagged
from comix_pl.text.pairs import load_pair

_RARE = 0.01  # the share of words that get a number


def write_pairs(path: Path, pairs: list[tuple[Tagged, Tagged]], count: int) -> None:
    """Write `count` rows of tagged parallel text, going round `pairs` as often as needed."""
    random = Random(1)

    def varied(side: Tagged) -> str:
        return " ".join(
            f"{word}{random.randrange(1000)}" if random.random() < _RARE else word
            for word in side.words
        )

    with path.open("w", encoding="utf-8") as file:
        file.write("en\thi\ten_pos\thi_pos\n")
        for sides in islice(cycle(pairs), count):
            tags = [" ".join(side.tags) for side in sides]
            print(*map(varied, sides), *tags, sep="\t", file=file)


def measure(folder: str, *arguments: str) -> tuple[float, float]:
    """A command's seconds, and the most GB that it and its workers held together."""
    began = time.perf_counter()
    peak = 0
    command = psutil.Popen(
        [sys.executable, "-m", "comix_pl.cli", *arguments],
        cwd=folder,
        env=os.environ | {"WANDB_MODE": "disabled"},
        stdout=subprocess.DEVNULL,
    )
    while command.poll() is None:
        with suppress(psutil.Error):
            family = [command, *command.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.1)
    if command.returncode:
        sys.exit(command.returncode)
    return time.perf_counter() - began, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    parser.add_argument("--corpus", default="ud-pud", help="tagged on both sides")
    options = figures.parse(parser)
    inputs = Inputs(load_pair("hi-en"), flags.store(options), parallel=[options.corpus])
    rows = inputs.preparations[0].rows()
    pairs = [
        (english, hindi)
        for english, hindi in rows
        if isinstance(english, Tagged) and isinstance(hindi, Tagged)
    ]

    # One step of the whole model, so that its optimizer's memory is in every row.
    training = ["train", "dkga", "--profile=cpu", "--data=sample", "--parallel=pairs.tsv"]
    training += ["--data.tokens=1", "--data.validations=0"]
    mirror = [f"--mirror={options.mirror.absolute()}"] if options.mirror else []
    table = {}
    for count in options.pairs:
        with TemporaryDirectory() as folder:
            write_pairs(Path(folder, "pairs.tsv"), pairs, count)
            measured = (
                *measure(folder, "prepare", "pairs.tsv", "--profile=cpu", *mirror),
                *measure(folder, *training, *mirror),
            )
        names = "prepare_seconds", "prepare_gb", "start_seconds", "start_gb"
        table[f"{count:,}"] = dict(zip(names, measured, strict=True))
    figures.publish(options, table, digits=2)


if __name__ == "__main__":
    main()
