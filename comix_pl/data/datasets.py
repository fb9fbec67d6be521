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
from comix_pl.formats.examples.classes import spellings, with_labels_renamed
from comix_pl.formats.examples.tokens import tag_names
from comix_pl.formats.folders import Candidate, find_candidates
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records.tables import Unlabelled
from comix_pl.hashing import digest, sha256
from comix_pl.text.labels import label_key

log = logging.getLogger(__name__)

SAMPLE = "sample"
SAMPLES = (SAMPLE, f"{SAMPLE}-en", f"{SAMPLE}-hi")
EVERYDAY = "everyday-hi"  # service messages, in English and in Hinglish
BUNDLED = (*SAMPLES, EVERYDAY)  # the model-written sets that come with the package
SAMPLE_WARNING = "The sample is small and model-written: scores on it are only a smoke check."


def is_public(name: str) -> bool:
    """Whether a set is bundled or in the catalogue, and so is not a user's."""
    return name in BUNDLED or name in catalogue().sets


def is_free(name: str) -> bool:
    """Whether a public set may go into a user's model without being asked for."""
    return name in BUNDLED or (is_public(name) and catalogue().sets[name].free)


@dataclass
class DataSet:
    """The examples that a set's files hold.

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
    """A set's files, and how to read them.

    Attributes:
        candidates: The files, grouped by the part that they may be.
        labels: New names for class labels. None leaves a label's rows out.
    """

    name: str
    candidates: list[Candidate]
    reading: Reading
    labels: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def sources(self) -> list[Files]:
        return [source for candidate in self.candidates for source in candidate.sources]

    @property
    def training_sources(self) -> list[Files]:
        """The sources that are not named as a validation or test part."""
        kept = [
            candidate
            for candidate in self.candidates
            if candidate.part not in ("validation", "test")
        ]
        if not kept:
            raise ComixError(f"{self.name} has only evaluation files; name one to train on it")
        return [source for candidate in kept for source in candidate.sources]

    @property
    def key(self) -> str:
        """A hash that changes with whatever `read` would find."""
        hashes = []
        for candidate in self.candidates:
            checksums = [list(map(sha256, source)) for source in candidate.sources]
            hashes.append([candidate.name, checksums])
        return digest([hashes, self.reading.settings, self.labels])

    def read(self, form: AnyForm) -> DataSet:
        """Read every part as examples of this form, with each label spelled one way.

        A part that has no labels is passed over with a warning, unless it is the training part.
        """
        data_set = DataSet()
        refusals = []
        for part, candidates in self._by_part().items():
            try:
                examples, readers = self._read_part(part, candidates, form)
            except Unlabelled as error:
                if part == "train":
                    raise
                refusals.append(error)
                continue
            data_set.parts[part] = examples
            data_set.unusable[part] = sum(reader.unusable for reader in readers)
            data_set.columns = data_set.columns or readers[0].columns
        if not data_set.parts:
            raise refusals[0]
        for refusal in refusals:
            _warn_of_unlabelled(refusal)

        as_typed = form.settle(data_set.parts, self.name, self.reading)
        parts = _spelled_one_way(as_typed, self.name)
        first_part = next(iter(parts))
        data_set.tag_spellings = _tag_spellings(parts[first_part], as_typed[first_part])
        data_set.parts = {
            part: relabel(examples, self.labels, f"{self.name}, {part}")
            for part, examples in parts.items()
        }
        return data_set

    def _by_part(self) -> dict[str, list[Candidate]]:
        """Group the candidates by part, in the order train, validation, test.

        If no file names a part, a lone file is `train`, and each of several is a part by itself.
        """
        if not any(candidate.part for candidate in self.candidates):
            if len(self.candidates) == 1:
                return {"train": self.candidates}
            return {str(candidate): [candidate] for candidate in self.candidates}
        named_exactly = {candidate.part for candidate in self.candidates if candidate.is_exact}
        parts = defaultdict(list)
        for candidate in self.candidates:
            part = candidate.part
            if part and (candidate.is_exact or part not in named_exactly):
                parts[part].append(candidate)
            else:
                why = f"another file is named {part}" if part else "it names no part"
                log.warning("%s is not read, because %s", candidate.sources[0][0], why)
        return {part: parts[part] for part in ("train", "validation", "test") if part in parts}

    def _read_part(
        self, part: str, candidates: list[Candidate], form: AnyForm
    ) -> tuple[list[Any], list[Examples[Any]]]:
        """Read the only candidate that has labels, and return its examples and their readers."""
        labelled = {}
        refusals = []
        for candidate in candidates:
            try:
                readers = [Examples(source, form, self.reading) for source in candidate.sources]
                examples = [example for reader in readers for example in reader]
            except Unlabelled as error:
                refusals.append(error)
                continue
            labelled[candidate.sources[0][0]] = (examples, readers)
        if not labelled:
            raise refusals[0]
        if len(labelled) > 1:
            raise ComixError(
                f"{' and '.join(map(str, labelled))} could each be the {part} part: "
                f"name one of them just {part}, and move any other of that name away"
            )
        for refusal in refusals:
            _warn_of_unlabelled(refusal)
        return next(iter(labelled.values()))


def locate(name: str, kind: str | None, store: Store, reading: Reading) -> Located:
    """Find a set's files, fetching them if need be.

    Args:
        name: A bundled set, a catalogue set, a set on the Hub, a path, or `-` for standard input.
        kind: The kind that a catalogue set must be of, if any. It also picks the sample's files.
        store: The data folder.
        reading: How to read the files. Only its choice of columns applies to a public set.
    """
    if is_public(name):
        reading = Reading(reading.columns, flags=reading.flags)
        if Path(name).exists():
            log.warning("%s is the public set of that name; yours is ./%s", name, name)
    if entry := catalogue().sets.get(name):
        parts = [Candidate(part, sources) for part, sources in store.fetch_set(name, kind).items()]
        columns = reading.columns or entry.columns
        return Located(name, parts, replace(reading, columns=columns), entry.labels)
    path = Path(name).expanduser()
    if is_on_hub(name):
        path = hub_folder(name, store.prepared.absolute() / "hub")
    if name in SAMPLES:
        inner = "parallel.tsv" if kind == "parallel" else name.replace(SAMPLE, kind or "languages")
        path = Path(str(files("comix_sample") / inner))
    if name == EVERYDAY:
        path = Path(str(files("comix_everyday") / ("train.tsv" if kind == "parallel" else "")))
    if name != "-" and not path.exists():
        if path.suffix:  # which no public set has
            raise ComixError(f"{name} is no file or folder")
        known = [key for key, entry in catalogue().sets.items() if kind in (None, entry.kind)]
        raise ComixError(f"{name} is no file or folder, nor one of: {', '.join([SAMPLE, *known])}")
    candidates = find_candidates(path)
    if not candidates:
        raise ComixError(f"{path} holds no data files")
    return Located(name, candidates, reading)


def relabel(examples: list[Any], labels: Mapping[str, str | None], name: str) -> list[Any]:
    """Rename the classes of examples.

    Args:
        examples: Examples with a `label`. If there is nothing to rename, they may be of any kind.
        labels: New names by old ones. None leaves a label's examples out; other labels stay.
        name: The set's name, for the log.
    """
    if not labels:
        return examples
    new_labels = {label_key(old): new for old, new in labels.items()}
    kept = []
    for example in examples:
        if label := new_labels.get(label_key(example.label), example.label):
            kept.append(replace(example, label=label))
    if dropped := len(examples) - len(kept):
        unwanted = ", ".join(old for old, new in labels.items() if not new)
        log.info("%s: %d examples labelled %s are left out", name, dropped, unwanted)
    return kept


def _warn_of_unlabelled(refusal: Unlabelled) -> None:
    log.warning("passed over as unlabelled: %s", str(refusal).partition(". It begins")[0])


def _spelled_one_way(parts: dict[str, list[Any]], name: str) -> dict[str, list[Any]]:
    """Give each class or tag one spelling in all parts."""
    first = next(iter(parts.values()))[0]
    if isinstance(first, Labelled | Inference):
        classes_by_part = (chain(*map(classes_of, examples)) for examples in parts.values())
        labels = spellings(classes_by_part, name)
        return {
            part: [with_labels_renamed(example, labels) for example in examples]
            for part, examples in parts.items()
        }
    if isinstance(first, Tokens):
        tags = tag_names({tag for example in chain(*parts.values()) for tag in example.tags}, name)
        if len(parts.get("train", ())) == 1:
            log.warning("%s: one sentence only; rows of tokens need blank lines or ids", name)

        def retagged(example: Tokens) -> Tokens:
            return replace(example, tags=tuple(tags[tag] for tag in example.tags))

        return {part: list(map(retagged, examples)) for part, examples in parts.items()}
    return parts


def _tag_spellings(examples: list[Any], as_typed: list[Any]) -> dict[str, str]:
    """Each tag's commonest spelling in the files, for the tags where that differs from ours."""
    counts = Counter[tuple[str, str]]()
    for example, typed in zip(examples, as_typed, strict=True):
        if isinstance(example, Tokens):
            counts.update(zip(example.tags, typed.tags, strict=True))
    commonest: dict[str, str] = {}
    for (tag, spelling), _ in counts.most_common():
        commonest.setdefault(tag, spelling)
    return {tag: spelling for tag, spelling in sorted(commonest.items()) if spelling != tag}
