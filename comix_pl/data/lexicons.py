"""Read a romanization lexicon: native word, spelling and, optionally, a count."""

from collections.abc import Iterator
from pathlib import Path

from comix_pl.data.catalogue import catalogue
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.formats.records.documents import read_lines


def find_lexicon(name: str, store: Store) -> Path:
    """The file of a catalogue lexicon's training part. Any other name is taken as a path."""
    if name in catalogue().sets:
        return store.fetch_set(name, "lexicon")["train"][0][0]
    return Path(name)


def read_lexicon(path: Path) -> Iterator[tuple[str, str, int]]:
    """Yield each native word with a spelling and its count, which is 1 if the line has none."""
    for number, line in enumerate(read_lines(path), 1):
        fields = line.split()
        if not fields:
            continue
        count = fields[2] if len(fields) == 3 else "1"
        if len(fields) not in (2, 3) or fields[0].isascii() or not count.isdecimal():
            raise ComixError(
                f"{path}:{number}: expected a native word, a spelling and maybe a count, with "
                "tabs or spaces between them"
            )
        yield fields[0], fields[1], int(count)
