"""Write native script as people type it, line for line. Other text stays as it is."""

from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.corpora.lexicons import find_lexicon, read_lexicon
from comix_pl.formats.records.documents import read_lines
from comix_pl.text.romanize import Romanizer


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--lang", default="hi", type=str.lower, help="default: hi")
    flags.add_file(parser)
    flags.add_lexicon(parser)
    flags.add_store(parser)


def run(options: Namespace) -> None:
    lexicon = find_lexicon(options.lexicon, flags.store(options)) if options.lexicon else None
    romanize = Romanizer(options.lang, read_lexicon(lexicon) if lexicon else ())
    for line in read_lines(options.file, options.encoding):
        print(romanize(line))
