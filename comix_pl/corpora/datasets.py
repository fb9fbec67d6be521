"""Find a data set by name or path, and read it."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from comix_pl.corpora.catalogue import catalogue
from comix_pl.corpora.files import digest, sha256
from comix_pl.corpora.kinds import Reader
from comix_pl.corpora.sources import Reading, find_sources
from comix_pl.corpora.store import Source, Store
from comix_pl.errors import ComixError
from comix_pl.text.pairs import Pair

log = logging.getLogger(__name__)

SAMPLE = "sample"
SAMPLE_WARNING = "The sample is small and model-written: scores on it are only a smoke check."
_SAMPLES = (SAMPLE, f"{SAMPLE}-en", f"{SAMPLE}-hi")
_PARTS = {"train": "train(ing)?", "validation": "dev|val|valid|validation", "test": "test"}


@dataclass(frozen=True)
class Located:
    """A set's files by part. `labels` renames class labels; None leaves a label's rows out."""

    name: str
    parts: dict[str, list[Source]]
    reading: Reading
    labels: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def sources(self) -> list[Source]:
        return [source for sources in self.parts.values() for source in sources]

    @property
    def key(self) -> str:
        """Changes with whatever `read` would find."""
        hashes = {
            part: [list(map(sha256, s)) for s in listed] for part, listed in self.parts.items()
        }
        return digest([hashes, self.reading.columns, self.reading.encoding, self.labels])

    def read(self, reader: Reader, pair: Pair) -> dict[str, list[Any]]:
        parts = {}
        for part, sources in self.parts.items():
            examples = [e for source in sources for e in reader(source, pair, self.reading)]
            parts[part] = relabel(examples, self.labels, f"{self.name}, {part}")
        return parts


def relabel(examples: list[Any], labels: Mapping[str, str | None], name: str) -> list[Any]:
    if not labels:
        return examples
    renamed = ((example, labels.get(example.label, example.label)) for example in examples)
    kept = [replace(example, label=label) for example, label in renamed if label]
    if dropped := len(examples) - len(kept):
        unwanted = ", ".join(old for old, new in labels.items() if not new)
        log.info("%s: %d examples labelled %s are left out", name, dropped, unwanted)
    return kept


def locate(name: str, kind: str | None, store: Store, reading: Reading) -> Located:
    """The files of the sample, of a catalogue set or under a path, by part or else by file name."""
    if entry := catalogue().sets.get(name):
        return Located(name, store.fetch_set(name, kind), Reading(entry.columns), entry.labels)
    path = Path(name).expanduser()
    if name in _SAMPLES:
        inner = "parallel.tsv" if kind == "parallel" else name.replace(SAMPLE, kind or "languages")
        path, reading = Path(str(files("comix_sample") / inner)), Reading()
    if name != "-" and not path.exists():
        known = [key for key, entry in catalogue().sets.items() if kind in (None, entry.kind)]
        raise ComixError(f"{name} is no file or folder, nor one of: {', '.join([SAMPLE, *known])}")
    parts: dict[str, list[Source]] = {}
    for stem, source in find_sources(path).items():
        parts.setdefault(_part(stem) if path.is_dir() else "train", []).append(source)
    if not parts:
        raise ComixError(f"{path} holds no data files")
    return Located(name, parts, reading)


def _part(stem: str) -> str:
    words = re.split("[^a-z]+", stem)
    named = [part for part, names in _PARTS.items() if any(re.fullmatch(names, w) for w in words)]
    return named[0] if len(named) == 1 else stem
