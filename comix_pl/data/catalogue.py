"""The public data sets, as `catalogue.yaml` lists them."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import yaml


@dataclass(frozen=True)
class File:
    """A file to download, pinned by its checksum."""

    url: str
    sha256: str


@dataclass(frozen=True)
class Extract:
    """A file that is cut out of another; `extracts.py` has each recipe.

    Attributes:
        member: The member to take, if `file` is a zip file.
        column: Or else the column of a tab-separated file, counted from 1.
        recipe: Or else how to pair `file` with its `english` one.
    """

    file: str
    member: str | None = None
    column: int = 1
    recipe: Literal["massive", "massive_localized", "dialogues", "android"] | None = None
    english: str | None = None


@dataclass(frozen=True)
class Entry:
    """A data set.

    Attributes:
        kind: A task's name, or languages (word-language tags), text, parallel, treebank,
            lexicon, dictionary, respellings or ratings.
        parts: Sources by part (train, validation, test).
        free: Whether its licence is stated, and allows commercial use.
        optional: Parts that a mirror folder may lack, and that only `comix data` downloads.
        columns: The columns to read, where the files have no header that names them.
        test_sentences: How much of a treebank's test file to use.
        labels: New names for the labels that the files have. Null leaves a label's rows out.
        group_by: The fields that no two parts may share, in place of the task's usual ones.
        test_share: How much to set aside for testing, where the set has only a training part.
        validation_share: Likewise for validation.
    """

    kind: str
    credit: str
    licence: str
    parts: dict[str, list[list[str]]]
    free: bool = False
    optional: list[str] = field(default_factory=list)
    columns: list[str] | None = None
    test_sentences: int | None = None
    labels: dict[str, str | None] = field(default_factory=dict)
    group_by: list[str] | None = None
    test_share: float | None = None
    validation_share: float | None = None


@dataclass(frozen=True)
class Catalogue:
    """The sets by name, and the files and extracts that their parts name."""

    sets: dict[str, Entry]
    files: dict[str, File]
    extracts: dict[str, Extract]


@cache
def catalogue() -> Catalogue:
    listed = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return Catalogue(
        sets={name: Entry(**fields) for name, fields in listed["sets"].items()},
        files={name: File(**fields) for name, fields in listed["files"].items()},
        extracts={name: Extract(**fields) for name, fields in listed["extracts"].items()},
    )
