"""Find the data files under a path, and pair up those that are aligned by line."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from comix_pl.corpora.store import Source
from comix_pl.corpora.tables import UNREAD
from comix_pl.errors import ComixError

ENGLISH_NAMES = ("source", "src", "english", "en", "eng", "en_query", "input")
_TABLES = (".tsv", ".csv", ".txt", ".json", ".jsonl", ".tmx", *UNREAD)


@dataclass(frozen=True)
class Reading:
    """How to read a user's files. `columns` names or numbers the English column and the other."""

    columns: Sequence[str] | None = None
    encoding: str = "utf-8"


def find_sources(path: Path) -> dict[str, Source]:
    """The sources in a folder, by name. `train.en` and `train.hi` make one, English first."""
    if not path.is_dir():
        if _is_english(path) and path.exists():
            return {path.stem: _source(path.parent, _groups(path.parent)[_name(path)])}
        return {path.stem: [path]}
    return {
        name: _source(path, files)
        for name, files in _groups(path).items()
        if name != "readme" and any(_is_english(f) or f.suffix.lower() in _TABLES for f in files)
    }


def _name(file: Path) -> str:
    return file.name.lower().removesuffix(".conllu").removesuffix(".txt").rsplit(".", 1)[0]


def _groups(folder: Path) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for file in sorted(folder.iterdir()):
        if file.is_file() and not file.name.startswith("."):
            groups[_name(file)].append(file)
    return groups


def _is_english(file: Path) -> bool:
    return any(suffix[1:].lower() in ENGLISH_NAMES for suffix in file.suffixes[-2:]) and (
        file.suffix.lower() not in set(_TABLES) - {".txt"}
    )


def _source(folder: Path, files: list[Path]) -> Source:
    english = [file for file in files if _is_english(file)]
    if (len(files), len(english)) not in ((1, 0), (2, 1)):
        raise ComixError(
            f"{folder}: expected one table, or two line-aligned files such as train.en and "
            f"train.hi, but found {', '.join(file.name for file in files)}"
        )
    return english + [file for file in files if file not in english]
