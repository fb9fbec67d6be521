"""Find the data files under a path, and pair up those that are aligned by line."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from comix_pl.corpora.documents import BINARY, UNREAD
from comix_pl.corpora.store import Source
from comix_pl.errors import ComixError

ENGLISH_NAMES = ("source", "src", "english", "en", "eng", "en_query", "input")
# A file with one of these endings is never one side of a pair; one with the others may be.
_WHOLE = (".tsv", ".csv", ".json", ".jsonl", ".tmx", ".conll", ".features", *BINARY, *UNREAD)
_DATA = (*_WHOLE, ".txt", ".conllu")
_TEXTS, _LABELS = "_text.txt", "_labels.txt"


@dataclass(frozen=True)
class Reading:
    """How to read a user's files. `columns` are names or numbers, in an example's order."""

    columns: Sequence[str] | None = None
    encoding: str = "utf-8"


def find_sources(path: Path) -> dict[str, Source]:
    """The sources in a folder, or the one that a file belongs to, by name.

    `train.en` and `train.hi` make one, English first. So do `train_text.txt` and
    `train_labels.txt`, text first.
    """
    if not path.is_dir():
        if _is_english(path) and path.exists():
            return {path.stem: _source(path.parent, _groups(path.parent)[_name(path)])}
        return _with_labels(path) or {path.stem: [path]}
    labelled = {
        name: source
        for file in sorted(path.iterdir())
        for name, source in _with_labels(file).items()
    }
    taken = {_name(file) for source in labelled.values() for file in source}
    notes = {"readme", "mapping"} if labelled else {"readme"}  # TweetEval lists its labels in one
    others = {
        name: _source(path, files)
        for name, files in _groups(path).items()
        if name not in taken | notes
        and any(_is_english(file) or file.suffix.lower() in _DATA for file in files)
    }
    if twice := sorted(labelled.keys() & others.keys()):
        first, second = labelled[twice[0]][0], others[twice[0]][0]
        raise ComixError(f"{path}: {first.name} and {second.name} are both {twice[0]}; keep one")
    return labelled | others


def _with_labels(file: Path) -> dict[str, Source]:
    """The source of `X_text.txt` and `X_labels.txt`, if `file` is the first and both exist."""
    if not file.name.lower().endswith(_TEXTS) or file.name.startswith(".") or not file.is_file():
        return {}
    name = file.name.lower().removesuffix(_TEXTS)
    labels = [other for other in file.parent.iterdir() if other.name.lower() == name + _LABELS]
    return {name: [file, labels[0]]} if labels else {}


def _name(file: Path) -> str:
    return file.name.lower().removesuffix(".conllu").removesuffix(".txt").rsplit(".", 1)[0]


def _groups(folder: Path) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for file in sorted(folder.iterdir()):
        if file.is_file() and not file.name.startswith((".", "~$")):  # the latter is Excel's lock
            groups[_name(file)].append(file)
    return groups


def _is_english(file: Path) -> bool:
    return any(suffix[1:].lower() in ENGLISH_NAMES for suffix in file.suffixes[-2:]) and (
        file.suffix.lower() not in _WHOLE
    )


def _source(folder: Path, files: list[Path]) -> Source:
    if len(files) == 1 and files[0].suffix.lower() == ".conllu":
        return files
    english = [file for file in files if _is_english(file)]
    if (len(files), len(english)) not in ((1, 0), (2, 1)):
        raise ComixError(
            f"{folder}: expected one table, or two line-aligned files such as train.en and "
            f"train.hi, but found {', '.join(file.name for file in files)}"
        )
    return english + [file for file in files if file not in english]
