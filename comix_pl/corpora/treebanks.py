"""Read POS-tagged text: CoNLL-U, or a word and its tag on each line."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from comix_pl.corpora.files import stream_lines
from comix_pl.errors import ComixError
from comix_pl.examples import Tagged
from comix_pl.text.pos import UPOS

_CONLLU_COLUMNS = 10
_TAGS = {tag: tag for tag in UPOS}  # so that sentences share these strings


def read_treebank(path: Path, encoding: str = "utf-8") -> list[Tagged]:
    if not (sentences := list(stream_treebank(path, encoding))):
        raise ComixError(f"{path}: no tagged sentences")
    return sentences


def stream_treebank(path: Path, encoding: str) -> Iterator[Tagged]:
    lines = enumerate(stream_lines(path, encoding), 1)
    for filled, block in groupby(lines, key=lambda line: bool(line[1].strip())):
        entries = [_entry(text, f"{path}:{number}") for number, text in block if filled]
        if tokens := [entry for entry in entries if entry]:
            yield Tagged(*zip(*tokens, strict=True))


def checked_tags(tags: Sequence[str], where: str) -> tuple[str, ...]:
    """Tags in upper case, if all of them are Universal POS tags."""
    try:
        return tuple(map(_TAGS.__getitem__, map(str.upper, tags)))
    except KeyError as error:
        tag = next(tag for tag in tags if tag.upper() not in _TAGS)
        known = " ".join(UPOS)
        raise ComixError(f"{where}: {tag!r} is not a Universal POS tag ({known})") from error


def _entry(line: str, where: str) -> tuple[str, str] | None:
    """A line's word and tag; None for comments, multiword ranges and empty nodes."""
    fields = [field.strip() for field in line.split("\t")]
    if line.startswith("#") and len(fields) != 2:
        return None
    if len(fields) == _CONLLU_COLUMNS:
        if not fields[0].isdigit():
            return None
        fields = [fields[1], fields[3]]
    if len(fields) != 2 or not all(fields):
        raise ComixError(f"{where}: expected a word, a tab and a tag, or a CoNLL-U line")
    return fields[0], checked_tags(fields[1:], where)[0]
