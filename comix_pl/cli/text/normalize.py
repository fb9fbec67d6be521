"""Write each word of the matrix language in its commonest spelling, line for line.

What it needs is learned on first use from public data, some of which is non-commercial.
"""

from argparse import ArgumentParser, Namespace

from comix_pl.api.text import normalize
from comix_pl.cli import flags


def arguments(parser: ArgumentParser) -> None:
    flags.add_lines(parser)
    flags.add_pair(parser)
    flags.add_store(parser)


def run(options: Namespace) -> None:
    for _, line in flags.each_line(options, normalize, "pair", "data_dir", "mirror"):
        print(line)
