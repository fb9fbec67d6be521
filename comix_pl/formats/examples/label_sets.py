"""Read texts that may have any number of labels: in a list, in one cell, in columns or on rows.

One row cannot tell whether `a|b` is one label or two, or whether an empty list is a missing label.
So `_build` takes each row as it stands, and `_settle` decides once the whole data set is read.
"""

import logging
import re
from collections import Counter, defaultdict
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

# The label of a row that has no tick in any label's column, until the set is settled. It tells that
# row from one with an empty list, which may be a missing label.
_SURELY_NONE = "none ticked"
_MANY_CONFLICTS = 0.05  # of the texts; fewer are labellers' slips
_ANY_MARK = re.compile(f"[{LABEL_MARKS}]")


def _build(values: Values) -> Labelled:
    """Make an example. A list of one label gives a plain one, as it says nothing about the set."""
    match unpacked(values["label"]):
        case Ticked([]):
            return MultiLabelled(filled(values, "text"), _SURELY_NONE, ())
        case list(listed) | {"choices": list(listed)} if len(listed) != 1:
            labels = list(map(as_text, listed))
            has_repeats = len(set(labels)) < len(labels)
            if has_repeats and set(map(label_key, labels)) <= {"0", "1"}:
                raise ComixError(
                    "the labels are a 0 or a 1 for each class; list their names instead"
                )
            return multi_labelled(filled(values, "text"), labels)
    return LABELLED.build(values)


def _settle(parts: Parts, name: str, reading: Reading) -> Parts:
    """Make every example multi-label if any text has several labels, or else none of them."""
    separator = reading.label_separator
    if separator == "rows":
        parts = {part: _join_rows(examples) for part, examples in parts.items()}
    elif not separator:
        _require_one_row_each(next(iter(parts.values())), name)
    all_examples = list(chain(*parts.values()))

    if separator in ("none", "rows"):
        mark = ""
    elif separator:
        mark = separator
    else:
        mark = _detect_mark(all_examples, name)
    has_label_sets = any(
        len(classes_of(example)) > 1 or example.label == _SURELY_NONE for example in all_examples
    )
    if not (mark or has_label_sets or separator == "rows"):
        return _drop_unlabelled(parts, name)
    between = f", with {mark!r} between" if mark else ""
    log.info("%s: a text may have several labels%s", name, between)

    parts = {
        part: [_split_at(mark, example) for example in examples] for part, examples in parts.items()
    }
    known_keys: set[str] = set()
    if not separator:  # a file may mix its marks, unless the user has named one
        for example in chain(*parts.values()):
            known_keys.update(map(label_key, classes_of(example)))
    return {
        part: [_split_further(example, known_keys) for example in examples]
        for part, examples in parts.items()
    }


ANY_LABELS = replace(
    LABELLED, schema=replace(LABELLED.schema, by_label=True), build=_build, settle=_settle
)


def with_known_labels(example: Labelled, labels: Iterable[str]) -> MultiLabelled:
    """Make an example multi-label, for a model that has `labels`.

    Its cell is split as little as it takes to give only such labels, or failing that at every mark.
    """
    if isinstance(example, MultiLabelled):
        return example
    known_keys = set(map(label_key, labels))
    splits = [[example.label], *(example.label.split(mark) for mark in LABEL_MARKS)]
    for pieces in splits:
        if set(map(label_key, pieces)) <= known_keys:
            return multi_labelled(example.text, pieces)
    return multi_labelled(example.text, _ANY_MARK.split(example.label))


def _detect_mark(examples: Iterable[Labelled], name: str) -> str:
    """Find the mark that separates the labels in a cell, or return "" if none does.

    It must be in at least two different cells, most of whose pieces are labels by themselves. Or
    the cells must outnumber their pieces, and differ in length. A hierarchy's paths may do that
    too, so then a piece that begins one cell must come later in another, or the user has to say.
    Weaker signs of a mark give a warning.
    """
    cells = {
        label_key(example.label): example.label
        for example in examples
        if not isinstance(example, MultiLabelled)
    }
    doubts = []
    for mark in LABEL_MARKS:
        pieces_by_key = {key: set(key.split(mark)) - {""} for key in cells}
        joined = {key: pieces for key, pieces in pieces_by_key.items() if len(pieces) > 1}
        piece_counts = Counter(chain(*joined.values()))
        lone_labels = cells.keys() & piece_counts.keys()
        sizes = set(map(len, joined.values()))
        are_combinations = len(joined) > len(piece_counts) and len(sizes) > 1
        occur_alone = len(joined) > 1 and 2 * len(lone_labels) > len(piece_counts)
        if are_combinations or occur_alone:
            firsts = {key.split(mark)[0] for key in joined}
            may_be_paths = not any(firsts.intersection(key.split(mark)[1:]) for key in joined)
            for key, pieces in joined.items():
                # "Yes, partly" is worded as people write, and no row's label is just "partly".
                is_prose = mark in ",;" and f"{mark} " in cells[key]
                if (is_prose and not pieces <= lone_labels) or (may_be_paths and not occur_alone):
                    raise ComixError(
                        f"{name}: {cells[key]!r} could be one label or several. Give "
                        f"--label-separator none for one, or --label-separator {mark!r} for several"
                    )
            return mark
        if lone_labels or any(count > 1 for count in piece_counts.values()):
            doubts += [(cells[key], mark) for key in joined]
    if doubts:
        cell, mark = doubts[0]
        message = "%s: %r is read as one label. If it is several, give --label-separator %r"
        log.warning(message, name, cell, mark)
    return ""


def _labels_by_text(examples: Iterable[Labelled]) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        labels[example.text] += classes_of(example)
    return labels


def _join_rows(examples: Iterable[Labelled]) -> list[Labelled]:
    """Make one example of each text, with the labels of all its rows."""
    return [multi_labelled(text, labels) for text, labels in _labels_by_text(examples).items()]


def _require_one_row_each(examples: Sequence[Labelled], name: str) -> None:
    """Stop if many texts are on several rows with different labels.

    Such texts may have several labels each, or labellers who disagree. Only the user can tell.
    """
    by_text = _labels_by_text(
        example for example in examples if not isinstance(example, MultiLabelled)
    )
    repeated = [text for text, labels in by_text.items() if len(labels) > 1]
    conflicts = [text for text in repeated if len(set(map(label_key, by_text[text]))) > 1]
    if len(conflicts) >= max(2, _MANY_CONFLICTS * len(by_text), len(repeated) / 2):
        raise ComixError(
            f"{name}: {len(conflicts)} of {len(by_text)} texts are on several rows with different "
            f"labels, such as {conflicts[0][:60]!r}. Give --label-separator rows if each has all "
            "of its labels, or --label-separator none if one label is right"
        )


def _drop_unlabelled(parts: Parts, name: str) -> Parts:
    """Leave out the rows with an empty list, which in a single-label set is a missing label."""
    labels = [example.label for example in chain(*parts.values())]
    if not any(labels):
        raise ComixError(f"{name}: no row has a label")
    if unlabelled := labels.count(""):
        log.warning("%s: %d rows have an empty list of labels, and are left out", name, unlabelled)
    return {
        part: [example for example in examples if example.label] for part, examples in parts.items()
    }


def _split_at(mark: str, example: Labelled) -> MultiLabelled:
    """Make an example multi-label, by splitting its cell at `mark` unless that is empty."""
    if isinstance(example, MultiLabelled):
        return example
    return multi_labelled(example.text, example.label.split(mark) if mark else [example.label])


def _split_further(example: Labelled, known_keys: Collection[str]) -> MultiLabelled:
    """Split an example's labels at the other marks too, where that gives only known labels."""
    labels: list[str] = []
    for label in classes_of(example):
        pieces = _ANY_MARK.split(label)
        are_known = all(label_key(piece) in known_keys for piece in pieces)
        labels += pieces if are_known else [label]
    return multi_labelled(example.text, labels)
