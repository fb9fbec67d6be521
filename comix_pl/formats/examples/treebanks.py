"""POS-tagged text: CoNLL-U, or a word and its tag on each line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from comix_pl.errors import ComixError
from comix_pl.examples import UPOS, Tagged
from comix_pl.formats.examples.tokens import SENTENCES
from comix_pl.formats.reading import Reading
from comix_pl.formats.records.tables import Unusable

_TAGS = {tag: tag for tag in UPOS}  # so that sentences share these strings


def read_treebank(path: Path, encoding: str = "utf-8") -> list[Tagged]:
    return list(stream_treebank(path, encoding))


def stream_treebank(path: Path, encoding: str) -> Iterator[Tagged]:
    """No sentence is left out, because two treebanks may be aligned sentence by sentence."""
    reading = Reading(encoding=encoding, flags=None)
    for where, values in SENTENCES.read([path], SENTENCES.schema, reading).records:
        try:
            if values:
                sentence = SENTENCES.build(values)
                yield Tagged(sentence.tokens, checked_tags(sentence.tags))
        except Unusable as error:
            raise ComixError(f"{error.where or where}: {error}") from error


def checked_tags(tags: Sequence[str]) -> tuple[str, ...]:
    """Tags in upper case, if all of them are Universal POS tags."""
    try:
        return tuple(map(_TAGS.__getitem__, map(str.upper, tags)))
    except KeyError as error:
        tag = next(tag for tag in tags if tag.upper() not in _TAGS)
        raise Unusable(f"{tag!r} is not a Universal POS tag ({' '.join(UPOS)})") from error
