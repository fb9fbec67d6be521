"""Translate an app's real strings, and count the placeholders and tags that come through.

Usage: python -m benchmarks.placeholders MODEL [--mirror DIR]

The strings are those of Wikipedia's Android app that have any. `kept` is the share of their
placeholders and tags that the output has. `placed` is the share of strings in which comix had to
guess the place of one, and `untranslated` that of strings with a sentence left in English.
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import fmean

import comix_pl
from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.formats.locales import read_locale
from comix_pl.text.literals import find_literals


def marks(text: str) -> Counter[str]:
    """The text's placeholders and tags."""
    found = find_literals(text)
    return Counter(mark[0] for mark in found if mark.lastgroup in ("placeholder", "tag"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    options = figures.parse(parser)
    locale = read_locale(flags.store(options).fetch("android-wikipedia/en.xml"))
    texts = list(dict.fromkeys(text for _, text in locale.strings if marks(text)))
    answers = comix_pl.load(options.model).answers(texts)
    wanted = list(map(marks, texts))
    kept = 0
    placed = 0
    for own, answer in zip(wanted, answers, strict=True):
        kept += (own & marks(answer["prediction"])).total()
        placed += not own.keys().isdisjoint(answer.get("placed", ()))
    row = {
        "strings": len(texts),
        "kept": 100 * kept / sum(own.total() for own in wanted),
        "placed": 100 * placed / len(texts),
        "untranslated": 100 * fmean("untranslated" in answer for answer in answers),
    }
    figures.publish(options, {"android-wikipedia": row})


if __name__ == "__main__":
    main()
