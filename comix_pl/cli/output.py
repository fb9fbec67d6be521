"""Results on standard output."""

import json
from collections.abc import Mapping, Sequence

from comix_pl.metrics import Score
from comix_pl.metrics.labels import MOST_TABULATED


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
    if len(counts) > MOST_TABULATED:
        print(f"\n{len(counts):,} labels are too many for a table; the JSON has the confusions")
    elif counts:
        print("\nright labels in rows, predicted ones in columns:")
        print_table(counts, digits=0)


def print_signatures(scores: Mapping[str, Score]) -> None:
    for name, score in scores.items():
        print(f"{name:<13}{score.signature}")
