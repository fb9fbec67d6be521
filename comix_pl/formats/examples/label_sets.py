"""Texts that may have any number of labels: in a list, in one cell, in columns or on rows."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain

from comix_pl.errors import ComixError
from comix_pl.examples import Labelled, MultiLabelled, classes_of
from comix_pl.formats.examples import Values, filled
from comix_pl.formats.examples.classes import LABELLED, multi_labelled
from comix_pl.formats.reading import LABEL_MARKS, Reading
from comix_pl.formats.records.label_columns import Ticked
from comix_pl.formats.records.tables import as_text, unpacked
from comix_pl.text.labels import label_key

log = logging.getLogger(__name__)

Parts = dict[str, list[Labelled]]

_SURELY_NONE = "none ticked"  # until the set is settled; an empty list may be a missing label
_MANY_CONFLICTS = 0.05  # of the texts; fewer are labellers' slips


def _build(values: Values) -> Labelled:
    """A list that has one label says nothing yet about the set."""
    match unpacked(values["label"]):
        case Ticked([]):
            return MultiLabelled(filled(values, "text"), _SURELY_NONE, ())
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
            # "Yes, partly" and "No, partly" are worded as people write, and nothing is just partly.
            for cell in (cell for cell in joined if not joined[cell] <= alone):
                if mark in ",;" and f"{mark} " in cells[cell]:
                    raise ComixError(
                        f"{name}: {cells[cell]!r} could be one label or several. Give "
                        f"--label-separator none for one, or --label-separator {mark!r} for several"
                    )
            return mark
        doubtful += [
            (cells[cell], mark) for cell in joined if alone or len(set(parts)) < len(parts)
        ]
    for cell, mark in doubtful[:1]:
        message = "%s: %r is read as one label. If it is several, give --label-separator %r"
        log.warning(message, name, cell, mark)
    return ""


def _labels_by_text(examples: Iterable[Labelled]) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        labels[example.text] += classes_of(example)
    return labels


def _rows_joined(examples: Iterable[Labelled]) -> list[Labelled]:
    return [multi_labelled(text, labels) for text, labels in _labels_by_text(examples).items()]


def _require_one_row_each(examples: Sequence[Labelled], name: str) -> None:
    """Texts on several rows may have several labels each, or labellers who disagree."""
    by_text = _labels_by_text(e for e in examples if not isinstance(e, MultiLabelled))
    repeated = [text for text, labels in by_text.items() if len(labels) > 1]
    conflicts = [text for text in repeated if len(set(map(label_key, by_text[text]))) > 1]
    if len(conflicts) >= max(2, _MANY_CONFLICTS * len(by_text), len(repeated) / 2):
        raise ComixError(
            f"{name}: {len(conflicts)} of {len(by_text)} texts are on several rows with different "
            f"labels, such as {conflicts[0][:60]!r}. Give --label-separator rows if each has all "
            "of its labels, or --label-separator none if one label is right"
        )


def _settled(parts: Parts, name: str, reading: Reading) -> Parts:
    """A set is multi-label if any of its texts has several labels."""
    given = reading.label_separator
    if given == "rows":
        parts = {part: _rows_joined(examples) for part, examples in parts.items()}
    elif not given:
        _require_one_row_each(next(iter(parts.values())), name)
    examples = list(chain(*parts.values()))
    mark = "" if given in ("none", "rows") else given or _mark(examples, name)
    is_multi = any(len(classes_of(e)) > 1 or e.label == _SURELY_NONE for e in examples)
    if not (mark or is_multi or given == "rows"):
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
    """For a multi-label model. A cell is split as little as it takes to give its `labels`."""
    if isinstance(example, MultiLabelled):
        return example
    known = set(map(label_key, labels))
    cuts = [[example.label], *(example.label.split(mark) for mark in LABEL_MARKS)]
    fitting = (cut for cut in cuts if set(map(label_key, cut)) <= known)
    return multi_labelled(example.text, next(fitting, re.split(f"[{LABEL_MARKS}]", example.label)))


ANY_LABELS = replace(
    LABELLED, schema=replace(LABELLED.schema, by_label=True), build=_build, settle=_settled
)
