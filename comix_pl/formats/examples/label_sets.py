"""Texts that may have any number of labels: in a list, or in one cell with a mark between them."""

import logging
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from comix_pl.errors import ComixError
from comix_pl.examples import Labelled, MultiLabelled, classes_of
from comix_pl.formats.examples import Values, filled
from comix_pl.formats.examples.classes import LABELLED, multi_labelled
from comix_pl.formats.reading import LABEL_MARKS, Reading
from comix_pl.formats.records.tables import as_text, unpacked
from comix_pl.text.labels import label_key

log = logging.getLogger(__name__)

Parts = dict[str, list[Labelled]]


def _build(values: Values) -> Labelled:
    """A list that has one label says nothing yet about the set."""
    match unpacked(values["label"]):
        case list(listed) | {"choices": list(listed)} if len(listed) != 1:
            labels = list(map(as_text, listed))
            if len(set(labels)) < len(labels) and set(map(label_key, labels)) <= {"0", "1"}:
                raise ComixError(
                    "the labels are a 0 or a 1 for each class; list their names instead"
                )
            return multi_labelled(filled(values, "text"), labels)
    return LABELLED.build(values)


def _mark(examples: Iterable[Labelled], name: str) -> str:
    """The mark of at least two different cells, most of whose parts are labels by themselves."""
    cells = {label_key(e.label): e.label for e in examples if not isinstance(e, MultiLabelled)}
    doubtful = []
    for mark in LABEL_MARKS:
        joined = {cell: own for cell in cells if len(own := set(cell.split(mark)) - {""}) > 1}
        parts = [part for own in joined.values() for part in own]
        alone = cells.keys() & parts
        if len(joined) > 1 and 2 * len(alone) > len(set(parts)):
            return mark
        doubtful += [
            (cells[cell], mark) for cell in joined if alone or len(set(parts)) < len(parts)
        ]
    for cell, mark in doubtful[:1]:
        message = "%s: %r is read as one label. If it is several, give --label-separator %r"
        log.warning(message, name, cell, mark)
    return ""


def _settled(parts: Parts, name: str, reading: Reading) -> Parts:
    """A set is multi-label if any of its texts has several labels."""
    examples, given = [e for own in parts.values() for e in own], reading.label_separator
    mark = "" if given == "none" else given or _mark(examples, name)
    if not mark and not any(len(classes_of(example)) > 1 for example in examples):
        if (unlabelled := sum(not example.label for example in examples)) == len(examples):
            raise ComixError(f"{name}: no row has a label")
        if unlabelled:
            log.warning(
                "%s: %d rows have an empty list of labels, and are left out", name, unlabelled
            )
        return {part: [e for e in own if e.label] for part, own in parts.items()}
    log.info("%s: a text may have several labels%s", name, f", with {mark!r} between" * bool(mark))

    def split(example: Labelled) -> MultiLabelled:
        if isinstance(example, MultiLabelled):
            return example
        return multi_labelled(example.text, example.label.split(mark) if mark else [example.label])

    known = {label_key(label) for example in examples for label in split(example).labels}
    further = () if given else known
    return {part: [_split_further(split(e), further) for e in own] for part, own in parts.items()}


def _split_further(example: MultiLabelled, known: Collection[str]) -> MultiLabelled:
    """At the other marks too, where that gives only known labels."""
    labels: list[str] = []
    for label in example.labels:
        parts = re.split(f"[{LABEL_MARKS}]", label)
        labels += parts if all(label_key(part) in known for part in parts) else [label]
    return multi_labelled(example.text, labels)


def with_known_labels(example: Labelled, labels: Iterable[str]) -> MultiLabelled:
    """For a multi-label model. A cell is split unless the whole of it is one of its `labels`."""
    if isinstance(example, MultiLabelled):
        return example
    is_one = label_key(example.label) in map(label_key, labels)
    cell = [example.label] if is_one else re.split(f"[{LABEL_MARKS}]", example.label)
    return multi_labelled(example.text, cell)


ANY_LABELS = replace(LABELLED, build=_build, settle=_settled)
