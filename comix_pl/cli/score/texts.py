"""Score translations or summaries against references, from 0 to 100.

Each file has a text on each line, or is a table, such as the data or what `predict --json` writes.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from comix_pl.cli import flags
from comix_pl.cli.output import print_json, print_signatures, print_table
from comix_pl.errors import ComixError
from comix_pl.formats.examples.bitext import read_outputs
from comix_pl.formats.reading import STDIN
from comix_pl.formats.records.documents import side_by_side
from comix_pl.metrics.base import with_signatures
from comix_pl.metrics.generation import score, sentence_scores
from comix_pl.text.pairs import load_pair


def arguments(parser: ArgumentParser) -> None:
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


def run(options: Namespace) -> None:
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
