"""Write words as phonetic codes, line for line."""

from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.formats.records.documents import read_lines
from comix_pl.text.phonetic import phonetic


def arguments(parser: ArgumentParser) -> None:
    flags.add_file(parser)
    flags.add_scheme(parser)


def run(options: Namespace) -> None:
    for line in read_lines(options.file, options.encoding):
        print(phonetic(line, options.scheme))
