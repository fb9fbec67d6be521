"""The commands `detect`, `normalize`, `romanize`, `phonetic`."""

from argparse import ArgumentParser, Namespace
from itertools import chain

from comix_pl.cli import flags
from comix_pl.data.text_tools import detect, normalize, phonetic, romanize
from comix_pl.errors import ComixError
from comix_pl.formats.examples import stream_inputs
from comix_pl.formats.examples.classes import LABELLED
from comix_pl.formats.writing import as_json


def detect_arguments(parser: ArgumentParser) -> None:
    flags.add_file(parser)
    flags.add_reading(parser)
    flags.add_pair(parser)
    parser.add_argument(
        "--mixed", action="store_true", help="print only the mixed lines, just as they are"
    )
    parser.add_argument(
        "--min-cmi", type=float, metavar="N", help="the least CMI of a mixed line; implies --mixed"
    )
    flags.add_json(parser, "JSON Lines with tokens, tags and cmi")
    flags.add_store(parser)


def detect_command(options: Namespace) -> None:
    """Give each line's Code-Mixing Index, and each word's language as word/TAG.

    Of a table, such as CSV, it reads the column of text.
    What it needs is learned on first use from public data, some of which is non-commercial.
    """
    if not 0 <= (least := options.min_cmi or 0) <= 50:
        raise ComixError("--min-cmi must be from 0 to 50")
    filters = options.mixed or options.min_cmi is not None
    rows = chain.from_iterable(stream_inputs([options.file], LABELLED, flags.reading(options)))
    texts = (" ".join(row.input.splitlines()) for row in rows)
    for line, found in flags.each_line(options, detect, "pair", "data_dir", "mirror", texts=texts):
        if filters and not (found["cmi"] and found["cmi"] >= least):
            continue
        if options.json:
            print(as_json(found))
        elif filters:
            print(line)
        else:
            words = map("/".join, zip(found["tokens"], found["tags"], strict=True))
            print(f"{found['cmi']:.1f}\t{' '.join(words)}")


def normalize_arguments(parser: ArgumentParser) -> None:
    flags.add_lines(parser)
    flags.add_pair(parser)
    flags.add_store(parser)


def normalize_command(options: Namespace) -> None:
    """Write each word of the matrix language in its commonest spelling, line for line.

    What it needs is learned on first use from public data, some of which is non-commercial.
    """
    for _, line in flags.each_line(options, normalize, "pair", "data_dir", "mirror"):
        print(line)


def romanize_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lang", default="hi", type=str.lower, help="the text's language (default: hi)"
    )
    flags.add_lines(parser)
    flags.add_lexicon(parser)
    flags.add_store(parser)


def romanize_command(options: Namespace) -> None:
    """Write any script in Latin letters, as people type it, line for line."""
    for _, line in flags.each_line(options, romanize, "lang", "lexicon", "data_dir", "mirror"):
        print(line)


def phonetic_arguments(parser: ArgumentParser) -> None:
    flags.add_lines(parser)
    flags.add_scheme(parser)


def phonetic_command(options: Namespace) -> None:
    """Write words as phonetic codes, line for line."""
    for _, line in flags.each_line(options, phonetic, "scheme"):
        print(line)
