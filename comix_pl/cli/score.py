"""The commands `score`, `correlate`."""

import hashlib
import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from comix_pl.cli import flags
from comix_pl.cli.output import print_json, print_signatures, print_table
from comix_pl.data.catalogue import catalogue
from comix_pl.errors import ComixError
from comix_pl.formats.examples.bitext import read_outputs
from comix_pl.formats.examples.ratings import Rated, read_ratings
from comix_pl.formats.reading import STDIN
from comix_pl.formats.records.documents import side_by_side
from comix_pl.metrics.base import with_signatures
from comix_pl.metrics.generation import score, sentence_scores
from comix_pl.metrics.statistics import correlations
from comix_pl.text.pairs import load_pair
from comix_pl.text.phonetics import NEWEST

log = logging.getLogger(__name__)


def score_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--ref", type=Path, action="append", required=True, help="references; repeat for more"
    )
    parser.add_argument(
        "--hyp", type=Path, default=STDIN, help="the outputs to score (default: standard input)"
    )
    parser.add_argument("--sentence-level", action="store_true", help="score each line")
    flags.add_scheme(parser)
    flags.add_reading(parser, of="the references")
    flags.add_reading(parser, "hyp-", "the hypotheses")
    flags.add_pair(parser)
    flags.add_direction(parser)
    flags.add_mixing(parser)
    flags.add_json(parser, "one JSON object, or one a line with --sentence-level")


def score_command(options: Namespace) -> None:
    """Score translations or summaries against references, from 0 to 100.

    Each file has a text on each line, or is a table, such as the data or what `predict --json`
    writes.
    """
    pair, paths = (
        load_pair(options.pair, options.direction or "to-mixed"),
        [options.hyp, *options.ref],
    )
    streams = [read_outputs(options.hyp, pair, flags.reading(options, "hyp-"), predicted=True)]
    streams += [read_outputs(p, pair, flags.reading(options), predicted=False) for p in options.ref]
    lines = list(side_by_side(paths, [map(str.strip, stream) for stream in streams], ""))
    if not lines:
        raise ComixError(f"{options.hyp}: there is nothing to score")
    hypotheses = [line[0] for line in lines]
    # A blank line in one of several files means that this sentence has fewer references.
    references = [list(filter(None, line[1:])) or [""] for line in lines]
    mixing = flags.mixing(options, pair)
    if options.sentence_level:
        each = sentence_scores(hypotheses, references, scheme=options.scheme)
        rows = {str(n): row | mixing([hypotheses[n - 1]]) for n, row in enumerate(each, 1)}
    else:
        rows = {"": score(hypotheses, references, scheme=options.scheme) | mixing(hypotheses)}

    if options.json:
        for row in rows.values():
            print_json(with_signatures(row))
    else:
        print_table(rows)
        print()
        print_signatures(next(iter(rows.values())))


def correlate_arguments(parser: ArgumentParser) -> None:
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


def correlate_command(options: Namespace) -> None:
    """How well each metric's sentence scores agree with human ratings."""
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
