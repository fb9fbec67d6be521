"""Write any script in Latin letters, as people type it, line for line."""

from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.data.text_tools import romanize


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lang", default="hi", type=str.lower, help="the text's language (default: hi)"
    )
    flags.add_lines(parser)
    flags.add_lexicon(parser)
    flags.add_store(parser)


def run(options: Namespace) -> None:
    for _, line in flags.each_line(options, romanize, "lang", "lexicon", "data_dir", "mirror"):
        print(line)
