"""Read CoNLL and CoNLL-U: a token and its tags on each line, and a blank line after a sentence."""

import re
from collections.abc import Iterator, Sequence

from comix_pl.corpora.documents import Document, Record
from comix_pl.errors import ComixError

_NOTE = re.compile(r"# *[\w. -]+ = |-DOCSTART-")
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_CONLLU_WIDTH = 10


def read_conll(document: Document, columns: Sequence[int] = ()) -> Iterator[Record]:
    """Each line's token and tag, from the usual columns or from `columns`, counted from 0."""
    rows = _rows(document)
    filled = [cells for _, cells in rows if cells]
    if not filled:
        return
    width = len(filled[0])
    is_conllu = width == _CONLLU_WIDTH and _CONLLU_ID.fullmatch(filled[0][0])
    if not (columns or is_conllu) and width > 2 and all(cells[0].isdecimal() for cells in filled):
        raise ComixError(
            f"{document.path}: the first column holds numbers, not tokens; "
            "give the token's and the tag's columns with --columns"
        )
    token, tag = columns or ((1, 3) if is_conllu else (0, max(width - 1, 1)))
    width = max(width, token + 1, tag + 1)
    for where, cells in rows:
        if not cells:
            yield where, {}
        elif len(cells) != width:
            raise ComixError(
                f"{where}: expected a token and its tags in {width} columns, found {cells[:12]}"
            )
        elif not is_conllu or cells[0].isdecimal():  # not a multiword range or an empty node
            yield where, {"token": cells[token], "tag": cells[tag]}


def _rows(document: Document) -> list[tuple[str, list[str]]]:
    """The cells of the lines that are not comments. A token may begin with `#` too."""
    lines = [(where, line.rstrip()) for where, line in document.lines() if not _NOTE.match(line)]
    rows = [(where, line, _cells(line)) for where, line in lines]
    model = next((line for _, line in lines if line and not line.startswith("#")), "")
    shape = "\t" in model, len(_cells(model))
    return [
        (where, cells)
        for where, line, cells in rows
        if not (model and line.startswith("# ") and ("\t" in line, len(cells)) != shape)
    ]


def _cells(line: str) -> list[str]:
    """Split at tabs if there are any, so that a token may be blank or hold spaces."""
    cells = line.split("\t") if "\t" in line else re.findall("[^ ]+", line)
    return [cell.strip() for cell in cells]
