"""Score translations or summaries, one per line, against references, from 0 to 100."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from comix_pl.cli import flags
from comix_pl.cli.output import print_json, print_signatures, print_table, with_signatures
from comix_pl.corpora.files import STDIN, read_aligned
from comix_pl.errors import ComixError
from comix_pl.metrics.generation import score, sentence_scores
from comix_pl.text.pairs import load_pair


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--ref", type=Path, action="append", required=True, help="references; repeat for more"
    )
    parser.add_argument("--hyp", type=Path, default=STDIN, help="default: standard input")
    parser.add_argument("--sentence-level", action="store_true", help="score each line")
    flags.add_scheme(parser)
    flags.add_encoding(parser)
    flags.add_pair(parser)
    flags.add_mixing(parser)
    flags.add_json(parser, "one JSON object, or one a line with --sentence-level")


def run(options: Namespace) -> None:
    hypotheses, *streams = read_aligned([options.hyp, *options.ref], options.encoding)
    if not hypotheses:
        raise ComixError(f"{options.hyp}: there is nothing to score")
    # A blank line in one of several files means that this sentence has fewer references.
    references = [
        [line for line in lines if line.strip()] or [""] for lines in zip(*streams, strict=True)
    ]
    mixing = flags.mixing(options, load_pair(options.pair))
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
