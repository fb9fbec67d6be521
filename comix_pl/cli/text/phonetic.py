"""Write words as phonetic codes, line for line."""

from argparse import ArgumentParser, Namespace

from comix_pl.api.text import phonetic
from comix_pl.cli import flags


def arguments(parser: ArgumentParser) -> None:
    flags.add_lines(parser)
    flags.add_scheme(parser)


def run(options: Namespace) -> None:
    for _, line in flags.each_line(options, phonetic, "scheme"):
        print(line)
