"""Flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from comix_pl.corpora.bitext import Reading
from comix_pl.corpora.files import STDIN
from comix_pl.corpora.store import Store

TASKS = ["translation"]


def names(text: str) -> list[str]:
    """A list with commas, unless the whole of it is a path."""
    return [text] if Path(text).exists() else [name.strip() for name in text.split(",")]


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, default=STDIN, help="default: standard input")
    add_encoding(parser)


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of your files (default: utf-8)")


def add_reading(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--columns", type=names, help="names or numbers, English first: en,text or 1,2"
    )
    add_encoding(parser)


def reading(options: Namespace) -> Reading:
    return Reading(options.columns, options.encoding)


def add_store(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir", type=Path, default=Path("data"), help="for raw/ and prepared/ (default: data)"
    )
    parser.add_argument(
        "--mirror", type=Path, help="copy public files from this folder instead of downloading"
    )


def store(options: Namespace) -> Store:
    return Store(options.data_dir, options.mirror and options.mirror.expanduser())


def add_pair(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--pair", default="hi-en", type=str.lower, help="the language pair (default: hi-en)"
    )


def add_profile(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--profile", default="sample", type=str.lower, help="sample (default), cpu or paper"
    )


def add_lexicon(parser: ArgumentParser) -> None:
    parser.add_argument("--lexicon", help="spellings for romanizing: a catalogue name or a file")


def add_json(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("--json", action="store_true", help=f"print {what}")
