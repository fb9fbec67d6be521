"""The commands `score` and `correlate`, which score generated text and test the metrics."""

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
from comix_pl.text.pairs import Pair, load_pair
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
    pair = load_pair(options.pair, options.direction or "to-mixed")
    hypotheses, references = _read_sentences(options, pair)
    score_cmi = flags.cmi_scorer(options, pair)
    if options.sentence_level:
        by_sentence = sentence_scores(hypotheses, references, scheme=options.scheme)
        rows = {
            str(index + 1): scores | score_cmi([hypotheses[index]])
            for index, scores in enumerate(by_sentence)
        }
    else:
        rows = {"": score(hypotheses, references, scheme=options.scheme) | score_cmi(hypotheses)}

    if options.json:
        for row in rows.values():
            print_json(with_signatures(row))
    else:
        print_table(rows)
        print()
        print_signatures(next(iter(rows.values())))


def _read_sentences(options: Namespace, pair: Pair) -> tuple[list[str], list[list[str]]]:
    """Read the hypotheses, and the references of each."""
    streams = [read_outputs(options.hyp, pair, flags.reading(options, "hyp-"), predicted=True)]
    for path in options.ref:
        streams.append(read_outputs(path, pair, flags.reading(options), predicted=False))
    stripped = [map(str.strip, stream) for stream in streams]
    lines = list(side_by_side([options.hyp, *options.ref], stripped, ""))
    if not lines:
        raise ComixError(f"{options.hyp}: there is nothing to score")
    hypotheses = [line[0] for line in lines]
    # A blank line in one of several files means that this sentence has fewer references.
    references = [list(filter(None, line[1:])) or [""] for line in lines]
    return hypotheses, references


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
    path = Path(options.file)
    references = options.references
    if options.file in catalogue().sets:
        [[path, references]] = flags.store(options).fetch_set(options.file, "ratings")["train"]
    outputs = read_ratings(path, references, flags.reading(options))
    if options.half:
        outputs = [output for output in outputs if _half_of(output.source) == options.half]
    if not outputs:
        raise ComixError(f"{path}: no rated outputs")
    sources = [output.source for output in outputs]
    ratings = [output.rating for output in outputs]
    log.info("%d outputs for %d sources", len(outputs), len(set(sources)))
    rows = correlations(_scores_by_metric(outputs), ratings, sources)
    if options.json:
        print_json(rows)
    else:
        print_table(rows, digits=3)
    if options.plot:
        from comix_pl.reports.plots import plot_correlations

        plot_correlations(rows, options.plot)


def _half_of(source: str) -> int:
    """Which half a source is in, 1 or 2. It depends on its text alone."""
    return 1 + hashlib.sha256(source.encode()).digest()[0] % 2


def _scores_by_metric(outputs: list[Rated]) -> dict[str, list[float]]:
    """Score each output by every metric.

    A metric that takes a phonetic scheme is there once for each: under its plain name for Soundex,
    and otherwise as in `phobleu:hinglish`.
    """
    hypotheses = [output.hypothesis for output in outputs]
    references = [output.references for output in outputs]
    columns: dict[str, list[float]] = {}
    first_signatures: dict[str, str] = {}
    for scheme in ("soundex", *NEWEST):
        rows = sentence_scores(hypotheses, references, scheme=scheme)
        for metric, first_score in rows[0].items():
            first_signatures.setdefault(metric, first_score.signature)
            scheme_matters = first_score.signature != first_signatures[metric]
            name = f"{metric}:{scheme}" if scheme_matters else metric
            columns[name] = [row[metric] for row in rows]
    return columns
