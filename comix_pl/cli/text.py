"""The commands `detect`, `normalize`, `romanize` and `phonetic`, which work line by line."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from comix_pl.cli import flags
from comix_pl.data.text_tools import detect, normalize, phonetic, romanize
from comix_pl.errors import ComixError
from comix_pl.formats.examples import stream_inputs
from comix_pl.formats.examples.classes import LABELLED
from comix_pl.formats.records.documents import Document
from comix_pl.formats.writing import as_json

Result = TypeVar("Result")

_LINES_AT_ONCE = 1000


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
    least_cmi = options.min_cmi or 0
    if not 0 <= least_cmi <= flags.MOST_CMI:
        raise ComixError(f"--min-cmi must be from 0 to {flags.MOST_CMI}")
    only_mixed = options.mixed or options.min_cmi is not None
    rows = chain.from_iterable(stream_inputs([options.file], LABELLED, flags.reading(options)))
    lines = (" ".join(row.input.splitlines()) for row in rows)
    tool = partial(detect, pair=options.pair, data_dir=options.data_dir, mirror=options.mirror)
    for line, detected in _with_results(tool, lines):
        is_mixed = detected["cmi"] > 0 and detected["cmi"] >= least_cmi
        if only_mixed and not is_mixed:
            continue
        if options.json:
            print(as_json(detected))
        elif only_mixed:
            print(line)
        else:
            words = map("/".join, zip(detected["tokens"], detected["tags"], strict=True))
            print(f"{detected['cmi']:.1f}\t{' '.join(words)}")


def normalize_arguments(parser: ArgumentParser) -> None:
    flags.add_lines(parser)
    flags.add_pair(parser)
    flags.add_store(parser)


def normalize_command(options: Namespace) -> None:
    """Write each word of the matrix language in its commonest spelling, line for line.

    What it needs is learned on first use from public data, some of which is non-commercial.
    """
    tool = partial(normalize, pair=options.pair, data_dir=options.data_dir, mirror=options.mirror)
    _print_rewritten(tool, options)


def romanize_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lang", default="hi", type=str.lower, help="the text's language (default: hi)"
    )
    flags.add_lines(parser)
    flags.add_lexicon(parser)
    flags.add_store(parser)


def romanize_command(options: Namespace) -> None:
    """Write any script in Latin letters, as people type it, line for line."""
    tool = partial(
        romanize,
        lang=options.lang,
        lexicon=options.lexicon,
        data_dir=options.data_dir,
        mirror=options.mirror,
    )
    _print_rewritten(tool, options)


def phonetic_arguments(parser: ArgumentParser) -> None:
    flags.add_lines(parser)
    flags.add_scheme(parser)


def phonetic_command(options: Namespace) -> None:
    """Write words as phonetic codes, line for line."""
    _print_rewritten(partial(phonetic, scheme=options.scheme), options)


def _print_rewritten(tool: Callable[[list[str]], Sequence[str]], options: Namespace) -> None:
    """Print what a text tool makes of each line of the command's file."""
    lines = Document(options.file, options.encoding).lines()
    for _, rewritten in _with_results(tool, lines):
        print(rewritten)


def _with_results(
    tool: Callable[[list[str]], Sequence[Result]], lines: Iterator[str]
) -> Iterator[tuple[str, Result]]:
    """Pair each line with a text tool's result for it, reading only a chunk of lines at a time."""
    while chunk := list(islice(lines, _LINES_AT_ONCE)):
        yield from zip(chunk, tool(chunk), strict=True)
