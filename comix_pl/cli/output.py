"""Print results on standard output: JSON, and tables of scores and of mistakes."""

import json
from collections.abc import Mapping, Sequence
from itertools import islice
from textwrap import shorten

from comix_pl.metrics import Score
from comix_pl.metrics.labels import MOST_TABULATED
from comix_pl.metrics.meaning import describe_faults
from comix_pl.metrics.mistakes import most_confused
from comix_pl.types import JsonObject

_SCREEN_WIDTH = 100
_MISTAKE_WIDTH = _SCREEN_WIDTH - 8  # what a confidence and its margins leave of a line
_SCORE_WIDTH = len("100.00")
_GAP = 2  # spaces between columns


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))


def print_table(rows: Mapping[str, Mapping[str, float]], digits: int = 2) -> None:
    """Print scores, with a row per system and a column per metric. A missing score is blank."""
    widths = {metric: _column_width(metric) for row in rows.values() for metric in row}
    label_width = max(map(len, rows))
    print(" " * label_width + "".join(metric.rjust(width) for metric, width in widths.items()))
    for label, row in rows.items():
        line = label.ljust(label_width)
        for metric, width in widths.items():
            cell = f"{row[metric]:.{digits}f}" if metric in row else ""
            line += cell.rjust(width)
        print(line.rstrip())


def _column_width(heading: str) -> int:
    return max(len(heading), _SCORE_WIDTH) + _GAP


def print_cells(rows: Sequence[Sequence[str]]) -> None:
    """Print text in columns. The first is aligned to the left, and the rest to the right."""
    label_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *cells in rows:
        print(label.ljust(label_width), *map(str.rjust, cells, widths), sep=" " * _GAP)


def print_confusion(counts: Mapping[str, Mapping[str, int]]) -> None:
    """Print a confusion matrix if it fits on a screen, and otherwise its most confused pairs.

    Args:
        counts: By right label, and then by predicted label. If it is empty, nothing is printed.
    """
    if not counts:
        return
    table_width = max(map(len, counts)) + sum(map(_column_width, counts))
    if table_width > _SCREEN_WIDTH:
        by_pair = {
            (right, predicted): count
            for right, row in counts.items()
            for predicted, count in row.items()
        }
        _print_confused(most_confused(by_pair))
    else:
        print("\nright labels in rows, predicted ones in columns:")
        print_table(counts, digits=0)


def _print_confused(pairs: Sequence[JsonObject]) -> None:
    if pairs:
        print("\nmost confused, as right label -> predicted one:")
    for pair in pairs:
        print("{count:>6}  {label} -> {prediction}".format(**pair))


def print_breakdown(result: JsonObject) -> None:
    """Print the scores by label, the confusions and the mistakes of a classifier or a tagger.

    Args:
        result: What `Evaluator.score` returned.
    """
    print()
    _print_by_label(result["by_label"])
    if "confusion" in result:
        print_confusion(result["confusion"])
    else:
        _print_confused(result["confused"])
    _print_mistakes(result["mistakes"])


def _print_by_label(by_label: Mapping[str, JsonObject]) -> None:
    metrics = ("precision", "recall", "f1")
    rows = []
    for label, scores in islice(by_label.items(), MOST_TABULATED):
        cells = [f"{scores[metric]:.2f}" for metric in metrics]
        rows.append([label, *cells, str(scores["support"])])
    print_cells([["", *metrics, "support"], *rows])
    if left_out := len(by_label) - len(rows):
        print(f"and {left_out:,} rarer labels, which the JSON has")


def _print_mistakes(mistakes: Sequence[JsonObject]) -> None:
    if mistakes:
        print("\nmost confident mistakes:")
    for mistake in mistakes:
        labels = f"{_as_text(mistake['label'])} -> {_as_text(mistake['prediction'])}"
        print(f"  {mistake['confidence']:.2f}  {one_line(mistake['text'])}")
        print(f"        {one_line(labels)}")


def print_worst(translations: Sequence[JsonObject]) -> None:
    """Print the result of `metrics.meaning.worst_translations`."""
    if translations:
        print("\ntranslations that keep least of their source:")
    for translation in translations:
        print(f"  {one_line(translation['source'])}")
        for line in (translation["output"], f"({describe_faults(translation)})"):
            print(f"    {one_line(line)}")


def one_line(text: str) -> str:
    """As much of a text as fits on an indented line."""
    return shorten(text, _MISTAKE_WIDTH)


def _as_text(labels: str | Sequence[str]) -> str:
    return labels if isinstance(labels, str) else " ".join(labels)


def print_signatures(scores: Mapping[str, Score]) -> None:
    """Print how each score was computed, a line for each."""
    for name, score in scores.items():
        print(f"{name:<13}{score.signature}")
