"""Results on standard output."""

import json
from collections.abc import Mapping, Sequence
from itertools import islice
from textwrap import shorten

from comix_pl.metrics import Score
from comix_pl.metrics.labels import MOST_TABULATED
from comix_pl.metrics.mistakes import most_confused
from comix_pl.types import JsonObject

_WIDTH = 100


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def print_table(rows: Mapping[str, Mapping[str, float]], digits: int = 2) -> None:
    """Scores, with a row per system and a column per metric."""
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    first = max(map(len, rows))
    widths = {name: max(len(name), 6) + 2 for name in columns}
    print(" " * first + "".join(name.rjust(widths[name]) for name in columns))
    for label, row in rows.items():
        cells = (
            (f"{row[name]:.{digits}f}" if name in row else "").rjust(widths[name])
            for name in columns
        )
        print((label.ljust(first) + "".join(cells)).rstrip())


def print_cells(rows: Sequence[Sequence[str]]) -> None:
    """Text in columns, the first to the left and the rest to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        print(name.ljust(first), *map(str.rjust, cells, widths), sep="  ")


def print_confusion(counts: Mapping[str, Mapping[str, int]]) -> None:
    """As a table if that fits on a screen, and otherwise the most confused pairs."""
    if sum(max(len(label), 6) + 2 for label in counts) + max(map(len, counts), default=0) > _WIDTH:
        _print_confused(most_confused({(a, b): n for a in counts for b, n in counts[a].items()}))
    elif counts:
        print("\nright labels in rows, predicted ones in columns:")
        print_table(counts, digits=0)


def _print_confused(pairs: Sequence[JsonObject]) -> None:
    if pairs:
        print("\nmost confused, as right label -> predicted one:")
    for pair in pairs:
        print("{count:>6}  {label} -> {prediction}".format(**pair))


def print_breakdown(found: JsonObject) -> None:
    """What `evaluate` finds of a classifier or a tagger, besides its scores."""
    rows = [
        [
            label,
            *(f"{own[name]:.2f}" for name in ("precision", "recall", "f1")),
            str(own["support"]),
        ]
        for label, own in islice(found["by_label"].items(), MOST_TABULATED)
    ]
    print()
    print_cells([["", "precision", "recall", "f1", "support"], *rows])
    if more := len(found["by_label"]) - len(rows):
        print(f"and {more:,} rarer labels, which the JSON has")
    if "confusion" in found:
        print_confusion(found["confusion"])
    else:
        _print_confused(found["confused"])
    if found["mistakes"]:
        print("\nmost confident mistakes:")
    for own in found["mistakes"]:
        right, given = (
            " ".join([v] if isinstance(v, str) else v) for v in (own["label"], own["prediction"])
        )
        print(f"  {own['confidence']:.2f}  {shorten(own['text'], _WIDTH - 8)}")
        print(f"        {shorten(f'{right} -> {given}', _WIDTH - 8)}")


def print_signatures(scores: Mapping[str, Score]) -> None:
    for name, score in scores.items():
        print(f"{name:<13}{score.signature}")
