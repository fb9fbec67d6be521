"""Find a data set by name or path, and read its parts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

from comix_pl.data.catalogue import catalogue
from comix_pl.data.hub import hub_folder, is_on_hub
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled, Tokens, classes_of
from comix_pl.formats.examples import AnyForm, Examples
from comix_pl.formats.examples.classes import renamed, spellings
from comix_pl.formats.examples.tokens import tag_names
from comix_pl.formats.folders import Candidate, find_candidates
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records.tables import Unlabelled
from comix_pl.hashing import digest, sha256
from comix_pl.text.labels import label_key

log = logging.getLogger(__name__)

SAMPLE = "sample"
SAMPLES = (SAMPLE, f"{SAMPLE}-en", f"{SAMPLE}-hi")
SAMPLE_WARNING = "The sample is small and model-written: scores on it are only a smoke check."


def is_public(name: str) -> bool:
    """Whether a set is the sample or in the catalogue, and so no user's own."""
    return name in SAMPLES or name in catalogue().sets


def is_free(name: str) -> bool:
    """Whether a public set may go into a user's own model without being asked for."""
    return name in SAMPLES or (is_public(name) and catalogue().sets[name].free)


@dataclass
class DataSet:
    """What the files hold.

    Attributes:
        parts: Examples by part. A lone file is the part `train`.
        unusable: By part, how many rows were left out.
        columns: Where the first part's fields were found, for a model to remember.
        tag_spellings: How the first part mostly spells each tag, where that is not as we do.
    """

    parts: dict[str, list[Any]] = field(default_factory=dict)
    unusable: dict[str, int] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    tag_spellings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Located:
    """A set's files. `labels` renames class labels; None leaves a label's rows out."""

    name: str
    candidates: list[Candidate]
    reading: Reading
    labels: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def sources(self) -> list[Files]:
        return [source for candidate in self.candidates for source in candidate.sources]

    @property
    def training_sources(self) -> list[Files]:
        """Those that are not named as evaluation parts."""
        kept = [one for one in self.candidates if one.part not in ("validation", "test")]
        if not kept:
            raise ComixError(f"{self.name} has only evaluation files; name one to train on it")
        return [source for candidate in kept for source in candidate.sources]

    @property
    def key(self) -> str:
        """Changes with whatever `read` would find."""
        hashes = [
            [one.name, [list(map(sha256, s)) for s in one.sources]] for one in self.candidates
        ]
        return digest([hashes, self.reading.settings, self.labels])

    def read(self, form: AnyForm) -> DataSet:
        found, refusals = DataSet(), []
        for part, candidates in self._by_part().items():
            try:
                found.parts[part], readers = self._read_part(part, candidates, form)
            except Unlabelled as error:
                if part == "train":
                    raise
                refusals.append(error)
                continue
            found.unusable[part] = sum(reader.unusable for reader in readers)
            found.columns = found.columns or readers[0].columns
        if not found.parts:
            raise refusals[0]
        for refusal in refusals:
            _pass_over(refusal)
        as_typed = form.settle(found.parts, self.name, self.reading)
        parts = _spelled_one_way(as_typed, self.name)
        found.tag_spellings = _tag_spellings(
            next(iter(parts.values())), next(iter(as_typed.values()))
        )
        found.parts = {
            p: relabel(own, self.labels, f"{self.name}, {p}") for p, own in parts.items()
        }
        return found

    def _by_part(self) -> dict[str, list[Candidate]]:
        """In the order train, validation, test. If no file names a part, each is one."""
        if not any(candidate.part for candidate in self.candidates):
            lone = len(self.candidates) == 1
            return {"train" if lone else str(one): [one] for one in self.candidates}
        parts = defaultdict(list)
        for one in self.candidates:
            is_outdone = any(c.is_exact and c.part == one.part for c in self.candidates)
            if one.part and (one.is_exact or not is_outdone):
                parts[one.part].append(one)
            else:
                why = f"another file is named {one.part}" if one.part else "it names no part"
                log.warning("%s is not read, because %s", one.sources[0][0], why)
        return {part: parts[part] for part in ("train", "validation", "test") if part in parts}

    def _read_part(
        self, part: str, candidates: list[Candidate], form: AnyForm
    ) -> tuple[list[Any], list[Examples[Any]]]:
        """The one candidate that has labels."""
        labelled, refusals = {}, []
        for candidate in candidates:
            try:
                readers = [Examples(source, form, self.reading) for source in candidate.sources]
                labelled[candidate.sources[0][0]] = [e for own in readers for e in own], readers
            except Unlabelled as error:
                refusals.append(error)
        if not labelled:
            raise refusals[0]
        if len(labelled) > 1:
            raise ComixError(
                f"{' and '.join(map(str, labelled))} could each be the {part} part: "
                f"name one of them just {part}, and move any other of that name away"
            )
        for refusal in refusals:
            _pass_over(refusal)
        return next(iter(labelled.values()))


def _pass_over(refusal: Unlabelled) -> None:
    log.warning("passed over as unlabelled: %s", str(refusal).partition(". It begins")[0])


def _spelled_one_way(parts: dict[str, list[Any]], name: str) -> dict[str, list[Any]]:
    """A class or a tag has one spelling in all parts."""
    first = next(iter(parts.values()))[0]
    if isinstance(first, Labelled | Inference):
        labels = spellings((chain(*map(classes_of, own)) for own in parts.values()), name)
        return {part: [renamed(e, labels) for e in own] for part, own in parts.items()}
    if isinstance(first, Tokens):
        tags = tag_names({tag for own in parts.values() for e in own for tag in e.tags}, name)
        if len(parts.get("train", ())) == 1:
            log.warning("%s: one sentence only; rows of tokens need blank lines or ids", name)
        return {
            part: [replace(e, tags=tuple(tags[tag] for tag in e.tags)) for e in own]
            for part, own in parts.items()
        }
    return parts


def _tag_spellings(examples: list[Any], as_typed: list[Any]) -> dict[str, str]:
    counts = Counter[tuple[str, str]]()
    for example, typed in zip(examples, as_typed, strict=True):
        if isinstance(example, Tokens):
            counts.update(zip(example.tags, typed.tags, strict=True))
    commonest = dict(pair for pair, _ in reversed(counts.most_common()))
    return {tag: typed for tag, typed in sorted(commonest.items()) if typed != tag}


def relabel(examples: list[Any], labels: Mapping[str, str | None], name: str) -> list[Any]:
    if not labels:
        return examples
    new = {label_key(old): label for old, label in labels.items()}
    pairs = ((e, new.get(label_key(e.label), e.label)) for e in examples)
    kept = [replace(example, label=label) for example, label in pairs if label]
    if dropped := len(examples) - len(kept):
        unwanted = ", ".join(old for old, label in labels.items() if not label)
        log.info("%s: %d examples labelled %s are left out", name, dropped, unwanted)
    return kept


def locate(name: str, kind: str | None, store: Store, reading: Reading) -> Located:
    """The files of the sample, of a catalogue set, of one on the Hub, or under a path."""
    if is_public(name):  # only a choice of columns can apply to them
        reading = Reading(reading.columns, flags=reading.flags)
        if Path(name).exists():
            log.warning("%s is the public set of that name; yours is ./%s", name, name)
    if entry := catalogue().sets.get(name):
        parts = [Candidate(*part) for part in store.fetch_set(name, kind).items()]
        columns = reading.columns or entry.columns
        return Located(name, parts, replace(reading, columns=columns), entry.labels)
    path = Path(name).expanduser()
    if is_on_hub(name):
        path = hub_folder(name, store.prepared.absolute() / "hub")
    if name in SAMPLES:
        inner = "parallel.tsv" if kind == "parallel" else name.replace(SAMPLE, kind or "languages")
        path = Path(str(files("comix_sample") / inner))
    if name != "-" and not path.exists():
        known = [key for key, entry in catalogue().sets.items() if kind in (None, entry.kind)]
        raise ComixError(f"{name} is no file or folder, nor one of: {', '.join([SAMPLE, *known])}")
    if not (candidates := find_candidates(path)):
        raise ComixError(f"{path} holds no data files")
    return Located(name, candidates, reading)
