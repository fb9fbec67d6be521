"""Write words as phonetic codes, line for line."""

from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.data.text_tools import phonetic


def arguments(parser: ArgumentParser) -> None:
    flags.add_lines(parser)
    flags.add_scheme(parser)


def run(options: Namespace) -> None:
    for _, line in flags.each_line(options, phonetic, "scheme"):
        print(line)
