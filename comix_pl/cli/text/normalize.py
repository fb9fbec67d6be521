"""Write each word of the matrix language in its commonest spelling, line for line.

What it needs is learned on first use from public data, some of which is non-commercial.
"""

from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.data.text_tools import normalize


def arguments(parser: ArgumentParser) -> None:
    flags.add_lines(parser)
    flags.add_pair(parser)
    flags.add_store(parser)


def run(options: Namespace) -> None:
    for _, line in flags.each_line(options, normalize, "pair", "data_dir", "mirror"):
        print(line)
