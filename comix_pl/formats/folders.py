"""Find the data files under a path: which belong together, and which part each is."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from comix_pl.errors import ComixError
from comix_pl.formats.examples.texts import ENGLISH_NAMES, SOURCE_NAMES
from comix_pl.formats.reading import Files
from comix_pl.formats.records import UNREAD

_BINARY = (".xlsx", ".parquet", ".arrow", *UNREAD)
# A file with one of these endings is never one side of a pair; one with the others may be.
_WHOLE = (".tsv", ".csv", ".json", ".jsonl", ".tmx", ".conll", ".features", *_BINARY)
_DATA = (*_WHOLE, ".txt", ".conllu")
_TEXTS, _LABELS = "_text.txt", "_labels.txt"
# Notes, Hugging Face's own files, and TweetEval's list of labels.
_NOT_DATA = re.compile(r"readme|licen[cs]e|mapping|dataset_(dict|infos?)|state|cache-\w+|indices")
_SHARD = re.compile(r"-\d{5}-of-\d{5}(-\w+)?$")
_PARTS = {"train": "train(ing)?", "validation": "dev|val|valid|validation", "test": "test"}


@dataclass(frozen=True)
class Candidate:
    """What may be a part of a data set: one source, or the shards of one."""

    name: str
    sources: list[Files]

    @property
    def part(self) -> str | None:
        """The one part that a word of the name stands for."""
        words = re.split("[^a-z]+", self.name)
        named = [p for p, names in _PARTS.items() if any(re.fullmatch(names, w) for w in words)]
        return named[0] if len(named) == 1 else None

    @property
    def is_exact(self) -> bool:
        """Whether the name is a part's, and no more."""
        return any(re.fullmatch(names, self.name) for names in _PARTS.values())

    def __str__(self) -> str:
        return self.sources[0][0].name


def find_candidates(path: Path) -> list[Candidate]:
    """What a folder holds, or the one source that a file belongs to.

    `train.en` and `train.hi` make one source, English first. So do `train_text.txt` and
    `train_labels.txt`, text first. A part may be a folder, and all may be in a folder `data`.
    A folder with no data of its own has that of the folders in it.
    """
    if not path.is_dir():
        group = _groups(path.parent)[_name(path)] if _is_english(path) and path.exists() else [path]
        return [Candidate("train", [_with_labels(path) or _sources(path.parent, group)[0]])]
    found = _own_files(path)
    for folder in sorted(filter(Path.is_dir, path.iterdir())):
        name = folder.name.lower()
        if Candidate(name, []).is_exact and (inner := _own_files(folder)):
            shards = len(inner) == 1 or all(one.name.isdecimal() for one in inner)
            sources = [source for one in inner for source in one.sources]
            listed = [sources] if shards else [one.sources for one in inner]
            found += [Candidate(name, own) for own in listed]
    if not any(one.part for one in found) and (path / "data").is_dir():
        return find_candidates(path / "data") or found
    if not found:  # as in GLUECoS, whose NLI files are two folders down
        folders = (f for f in sorted(path.iterdir()) if f.is_dir() and not f.is_symlink())
        found = [one for f in folders if f.name[0] != "." for one in find_candidates(f)]
        return found if any(one.part for one in found) else []
    return found


def _own_files(folder: Path) -> list[Candidate]:
    labelled = [source for file in sorted(folder.iterdir()) if (source := _with_labels(file))]
    found = [
        Candidate(source[0].name.lower().removesuffix(_TEXTS), [source]) for source in labelled
    ]
    taken = {_name(file) for source in labelled for file in source}
    shards = defaultdict(list)
    for name, files in _groups(folder).items():
        is_data = any(_is_english(file) or file.suffix.lower() in _DATA for file in files)
        if is_data and name not in taken and not _NOT_DATA.fullmatch(name):
            for source in _sources(folder, files):
                if _SHARD.search(name):
                    shards[_SHARD.sub("", name)].append(source)
                else:
                    found.append(Candidate(name, [source]))
    return found + [Candidate(name, sources) for name, sources in shards.items()]


def _with_labels(file: Path) -> Files:
    """`X_text.txt` and `X_labels.txt`, if `file` is the first and both exist."""
    if not file.name.lower().endswith(_TEXTS) or file.name.startswith(".") or not file.is_file():
        return []
    name = file.name.lower().removesuffix(_TEXTS) + _LABELS
    labels = [other for other in file.parent.iterdir() if other.name.lower() == name]
    return [file, labels[0]] if labels else []


def _name(file: Path) -> str:
    return file.name.lower().removesuffix(".conllu").removesuffix(".txt").rsplit(".", 1)[0]


def _groups(folder: Path) -> dict[str, list[Path]]:
    groups = defaultdict(list)
    for file in sorted(folder.iterdir()):
        if file.is_file() and not file.name.startswith((".", "~$")):  # the latter is Excel's lock
            groups[_name(file)].append(file)
    return groups


def _is_english(file: Path) -> bool:
    names = f"{ENGLISH_NAMES} {SOURCE_NAMES}".split()
    is_named = any(suffix[1:].lower() in names for suffix in file.suffixes[-2:])
    return is_named and file.suffix.lower() not in _WHOLE


def _sources(folder: Path, files: list[Path]) -> list[Files]:
    """Of files that share a name: each table, and the English with its translation."""
    english = list(filter(_is_english, files))
    if not english or (len(files) == 1 and files[0].suffix.lower() == ".conllu"):
        return [[file] for file in files if len(files) == 1 or file.suffix.lower() in _DATA]
    if (len(files), len(english)) != (2, 1):
        raise ComixError(
            f"{folder}: expected one table, or two line-aligned files such as train.en and "
            f"train.hi, but found {', '.join(file.name for file in files)}"
        )
    return [english + [file for file in files if file not in english]]
