"""Find a data set by name or path, and split it so that no evaluation sentence is trained on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from random import Random

from comix_pl.corpora.bitext import read_bitext, text_of
from comix_pl.corpora.catalogue import catalogue
from comix_pl.corpora.sources import Reading, find_sources
from comix_pl.corpora.store import Source, Store
from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.text.pairs import Pair
from comix_pl.text.words import sentence_key

SAMPLE = "sample"
SAMPLE_WARNING = "The sample is small and model-written: scores on it are only a smoke check."
_SAMPLE_PATHS = {"translation": "translation", "parallel": "parallel.tsv"}
_PARTS = {"train": "train(ing)?", "validation": "dev|val|valid|validation", "test": "test"}
_MOST_CARVED = 200


@dataclass(frozen=True)
class Located:
    parts: dict[str, list[Source]]
    reading: Reading

    @property
    def sources(self) -> list[Source]:
        return [source for sources in self.parts.values() for source in sources]


def locate(name: str, kind: str, store: Store, reading: Reading) -> Located:
    """The files of `sample`, of a catalogue set or under a path, by part or else by file name."""
    if name in catalogue().sets:
        return Located(store.fetch_set(name, kind), Reading(catalogue().sets[name].columns))
    path = Path(name).expanduser()
    if name == SAMPLE:
        path, reading = Path(str(files("comix_sample") / _SAMPLE_PATHS[kind])), Reading()
    elif name != "-" and not path.exists():
        known = [key for key, entry in catalogue().sets.items() if entry.kind == kind]
        raise ComixError(f"{name} is no file or folder, nor one of: {', '.join([SAMPLE, *known])}")
    parts: dict[str, list[Source]] = {}
    for stem, source in find_sources(path).items():
        parts.setdefault(_part(stem) if path.is_dir() else "train", []).append(source)
    if not parts:
        raise ComixError(f"{path} holds no data files")
    return Located(parts, reading)


def _part(stem: str) -> str:
    words = re.split("[^a-z]+", stem)
    named = [part for part, names in _PARTS.items() if any(re.fullmatch(names, w) for w in words)]
    return named[0] if len(named) == 1 else stem


def read_translations(sources: Iterable[Source], pair: Pair, reading: Reading) -> list[Translation]:
    return [
        Translation(text_of(english), text_of(mixed))
        for source in sources
        for english, mixed in read_bitext(source, pair, True, reading)
    ]


@dataclass(frozen=True)
class Splits:
    """`validation` chooses checkpoints and `test` is reported. `notes` say how they were made."""

    train: list[Translation]
    validation: list[Translation]
    test: list[Translation]
    notes: list[str]

    @cached_property
    def held_out(self) -> set[str]:
        """The keys of the sentences that no stage may train on."""
        return _keys(self.validation + self.test)


def split(parts: dict[str, list[Translation]], name: str) -> Splits:
    """Fill in missing parts. The draw is fixed, so runs with any seed share one split."""
    if "train" not in parts or parts.keys() - _PARTS.keys():
        raise ComixError(
            f"{name}: expected files named train, and dev or validation, and test "
            f"(only train is required), but found {', '.join(parts)}"
        )
    train, validation, test = (parts.get(part, []) for part in _PARTS)
    notes = []
    if validation and not test:
        test, validation = validation, []
        notes.append("there is no test part, so the validation part is the one reported as test")

    def hold_out(part: str, examples: list[Translation]) -> list[Translation]:
        nonlocal train
        carved = 0
        if not examples:
            examples = _carve(train)
            carved = len(examples)
            notes.append(f"{carved} training pairs are set aside for {part}")
        keys, before = _keys(examples), len(train)
        train = [example for example in train if keys.isdisjoint(_keys([example]))]
        if overlap := before - carved - len(train):
            notes.append(f"{overlap} training pairs share a sentence with {part} and are left out")
        return examples

    test, validation = hold_out("test", test), hold_out("validation", validation)
    if not train:
        raise ComixError(
            f"{name}: nothing is left to train on after holding out validation and test"
        )
    return Splits(train, validation, test, notes)


def _carve(examples: Sequence[Translation]) -> list[Translation]:
    count = min(max(len(examples) // 10, 1), _MOST_CARVED, len(examples))
    return Random(0).sample(examples, count)


def _keys(examples: Iterable[Translation]) -> set[str]:
    return {sentence_key(text) for example in examples for text in (example.source, example.target)}
