"""How well each metric's sentence scores agree with human ratings."""

import hashlib
import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from comix_pl.cli import flags
from comix_pl.cli.output import print_json, print_table
from comix_pl.data.catalogue import catalogue
from comix_pl.errors import ComixError
from comix_pl.formats.examples.ratings import Rated, read_ratings
from comix_pl.metrics.generation import sentence_scores
from comix_pl.metrics.statistics import correlations
from comix_pl.text.phonetics import NEWEST

log = logging.getLogger(__name__)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        default="-",
        help="hinge; or a table with hypothesis, rating and reference, and maybe reference2, "
        "reference3 and source (default: standard input)",
    )
    parser.add_argument("--references", type=Path, help="a table of source and reference")
    parser.add_argument(
        "--half",
        type=int,
        choices=[1, 2],
        help="only the outputs for one fixed half of the sources",
    )
    parser.add_argument("--plot", type=Path, help="draw the result into a .png, .svg or .pdf")
    flags.add_reading(parser)
    flags.add_store(parser)
    flags.add_json(parser, "one object, by metric")


def run(options: Namespace) -> None:
    path, references = Path(options.file), options.references
    if options.file in catalogue().sets:
        [[path, references]] = flags.store(options).fetch_set(options.file, "ratings")["train"]
    rated = read_ratings(path, references, flags.reading(options))
    rated = [one for one in rated if options.half in (None, _half(one))]
    if not rated:
        raise ComixError(f"{path}: no rated outputs")
    sources = [one.source for one in rated]
    log.info("%d outputs for %d sources", len(rated), len(set(sources)))
    rows = correlations(_scores(rated), [one.rating for one in rated], sources)
    if options.json:
        print_json(rows)
    else:
        print_table(rows, digits=3)
    if options.plot:
        from comix_pl.reports.plots import plot_correlations

        plot_correlations(rows, options.plot)


def _half(rated: Rated) -> int:
    return 1 + hashlib.sha256(rated.source.encode()).digest()[0] % 2


def _scores(rated: list[Rated]) -> dict[str, list[float]]:
    """Every metric; one that takes a scheme is there once for each, as in phobleu:hinglish."""
    texts = [one.hypothesis for one in rated], [one.references for one in rated]
    columns: dict[str, list[float]] = {}
    signatures: dict[str, str] = {}
    for scheme in ("soundex", *NEWEST):
        rows = sentence_scores(*texts, scheme=scheme)
        for name, first in rows[0].items():
            differs = signatures.setdefault(name, first.signature) != first.signature
            columns[f"{name}:{scheme}" if differs else name] = [row[name] for row in rows]
    return columns
