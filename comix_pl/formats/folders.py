"""Find the data files under a path: which belong together, and which part each is."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from comix_pl.errors import ComixError
from comix_pl.formats.examples.texts import ENGLISH_NAMES, SOURCE_NAMES
from comix_pl.formats.reading import Files
from comix_pl.formats.records import UNREAD

_TEXT_TABLE_SUFFIXES = (".tsv", ".csv", ".json", ".jsonl", ".tmx", ".conll")
_BINARY_SUFFIXES = (".features", ".xlsx", ".parquet", ".arrow", *UNREAD)
# A file with one of these endings is never one side of a pair of line-aligned files.
_UNPAIRED_SUFFIXES = (*_TEXT_TABLE_SUFFIXES, *_BINARY_SUFFIXES)
_DATA_SUFFIXES = (*_UNPAIRED_SUFFIXES, ".txt", ".conllu")
_TEXTS_ENDING = "_text.txt"
_LABELS_ENDING = "_labels.txt"
_HIDDEN_PREFIXES = (".", "~$")  # the latter is Excel's lock
# Notes, Hugging Face's own files, and TweetEval's list of labels.
_NOT_DATA = re.compile(r"readme|licen[cs]e|mapping|dataset_(dict|infos?)|state|cache-\w+|indices")
_SHARD = re.compile(r"-\d{5}-of-\d{5}(-\w+)?$")
# For each part of a data set, a pattern of the words that name it.
_PARTS = {"train": "train(ing)?", "validation": "dev|val|valid|validation", "test": "test"}


@dataclass(frozen=True)
class Candidate:
    """What may be a part of a data set: one source, or the shards of one."""

    name: str
    sources: list[Files]

    @property
    def part(self) -> str | None:
        """The part that a word of the name stands for, or None unless there is exactly one."""
        words = re.split("[^a-z]+", self.name)
        parts = [
            part
            for part, pattern in _PARTS.items()
            if any(re.fullmatch(pattern, word) for word in words)
        ]
        return parts[0] if len(parts) == 1 else None

    @property
    def is_exact(self) -> bool:
        """Whether the name is a part's and no more, as `train` is and `train_v2` is not."""
        return _is_part_name(self.name)

    def __str__(self) -> str:
        return self.sources[0][0].name


def find_candidates(path: Path) -> list[Candidate]:
    """List the data that a folder holds, or the one source that a file belongs to.

    `train.en` and `train.hi` make one source, English first. So do `train_text.txt` and
    `train_labels.txt`, text first. A part may be a folder, and all may be in a folder `data`.
    A folder with no data of its own has that of the folders in it.
    """
    if not path.is_dir():
        return [Candidate("train", [_source_of_file(path)])]
    candidates = _candidates_among_files(path)
    subfolders = sorted(filter(Path.is_dir, path.iterdir()))
    for folder in subfolders:
        if _is_part_name(folder.name.lower()):
            candidates += _candidates_in_part_folder(folder)
    if not _has_a_part(candidates) and (path / "data").is_dir():
        return find_candidates(path / "data") or candidates
    if candidates:
        return candidates
    for folder in subfolders:  # as in GLUECoS, whose NLI files are two folders down
        if not folder.is_symlink() and not folder.name.startswith("."):
            candidates += find_candidates(folder)
    return candidates if _has_a_part(candidates) else []


def _is_part_name(name: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in _PARTS.values())


def _has_a_part(candidates: list[Candidate]) -> bool:
    return any(candidate.part for candidate in candidates)


def _source_of_file(file: Path) -> Files:
    """The file, followed by its translation or its labels if they are in a file beside it."""
    namesakes = [file]
    if _is_english(file) and file.exists():
        namesakes = _files_by_stem(file.parent).get(_stem(file)) or [file]  # it may be hidden
    return _with_labels_file(file) or _sources(file.parent, namesakes)[0]


def _candidates_in_part_folder(folder: Path) -> list[Candidate]:
    """The data in a folder such as `train`, under the folder's name. Numbered files are shards."""
    name = folder.name.lower()
    contents = _candidates_among_files(folder)
    if contents and all(candidate.name.isdecimal() for candidate in contents):
        return [Candidate(name, [shard for numbered in contents for shard in numbered.sources])]
    return [Candidate(name, candidate.sources) for candidate in contents]


def _candidates_among_files(folder: Path) -> list[Candidate]:
    """The data in the files that are directly in a folder."""
    candidates = []
    paired_stems: set[str] = set()
    for file in sorted(folder.iterdir()):
        if source := _with_labels_file(file):
            candidates.append(Candidate(file.name.lower().removesuffix(_TEXTS_ENDING), [source]))
            paired_stems.update(map(_stem, source))

    shards = defaultdict(list)
    for stem, files in _files_by_stem(folder).items():
        is_data = any(_is_english(file) or file.suffix.lower() in _DATA_SUFFIXES for file in files)
        if not is_data or stem in paired_stems or _NOT_DATA.fullmatch(stem):
            continue
        for source in _sources(folder, files):
            if _SHARD.search(stem):
                shards[_SHARD.sub("", stem)].append(source)
            else:
                candidates.append(Candidate(stem, [source]))
    return candidates + [Candidate(name, sources) for name, sources in shards.items()]


def _with_labels_file(file: Path) -> Files:
    """`X_text.txt` and `X_labels.txt`, if `file` is the first and both exist; or else nothing."""
    name = file.name.lower()
    if not name.endswith(_TEXTS_ENDING) or name.startswith(".") or not file.is_file():
        return []
    labels_name = name.removesuffix(_TEXTS_ENDING) + _LABELS_ENDING
    labels = [other for other in file.parent.iterdir() if other.name.lower() == labels_name]
    return [file, labels[0]] if labels else []


def _stem(file: Path) -> str:
    """The name that a file shares with its translation: `train` for `train.en.txt`."""
    return file.name.lower().removesuffix(".conllu").removesuffix(".txt").rsplit(".", 1)[0]


def _files_by_stem(folder: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for file in sorted(folder.iterdir()):
        if file.is_file() and not file.name.startswith(_HIDDEN_PREFIXES):
            files[_stem(file)].append(file)
    return files


def _is_english(file: Path) -> bool:
    """Whether a file is named as the first of a line-aligned pair, as `a.en` and `a.src` are."""
    names = f"{ENGLISH_NAMES} {SOURCE_NAMES}".split()
    is_named = any(suffix[1:].lower() in names for suffix in file.suffixes[-2:])
    return is_named and file.suffix.lower() not in _UNPAIRED_SUFFIXES


def _sources(folder: Path, files: list[Path]) -> list[Files]:
    """Make sources of files that share a stem: each table, or the English with its translation."""
    english = list(filter(_is_english, files))
    is_lone_treebank = len(files) == 1 and files[0].suffix.lower() == ".conllu"
    if not english or is_lone_treebank:
        if len(files) == 1:
            return [files]
        return [[file] for file in files if file.suffix.lower() in _DATA_SUFFIXES]
    if len(files) != 2 or len(english) != 1:
        raise ComixError(
            f"{folder}: expected one table, or two line-aligned files such as train.en and "
            f"train.hi, but found {', '.join(file.name for file in files)}"
        )
    return [english + [file for file in files if file not in english]]
