"""Examples that have labels: texts, and premises with hypotheses."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled, MultiLabelled, classes_of
from comix_pl.formats.examples import Form, NoTarget, Values, filled
from comix_pl.formats.examples.texts import TEXT
from comix_pl.formats.reading import Files, Reading
from comix_pl.formats.records import conll, read_records
from comix_pl.formats.records.columns import Selection
from comix_pl.formats.records.documents import Document
from comix_pl.formats.records.tables import Fault, Record, Unusable, as_text, unpacked
from comix_pl.formats.schema import Field, Schema
from comix_pl.text.labels import LABEL_SEPARATOR, label_key

log = logging.getLogger(__name__)

_LABEL = Field(
    "label sentiment",
    "category class polarity gold_label labels intent",
    holds="label",
    role="target",
)
_BY_ID = Schema({"id": Field("uid id", holds="other"), "label": _LABEL})
# What spreadsheets, pandas, R, databases and SNLI write for a missing value. "None" is a class.
_MISSING = re.compile(r"#?n/a|na|<na>|nan|null|\\n|-+|\?|#[\w/]+[!?]", re.IGNORECASE)
_SEPARATORS = "|;,#"
_ESTABLISHED = 10  # rows of a class


def _label(values: Values, missing: Iterable[str] = ()) -> str:
    match unpacked(values["label"]):
        case [one] | {"choices": [one]}:  # as doccano and Label Studio write it
            values = {"label": one}
        case []:
            raise NoTarget("the label is empty")
        case list() | {"choices": list()}:
            raise Unusable("it has several labels, which only the task classification takes")
    label = " ".join(filled(values, "label", NoTarget).split())
    if _MISSING.fullmatch(label) or label_key(label) in missing:
        raise NoTarget(f"the label {label!r} marks a missing one")
    return label


def _without_footer(records: Iterable[Record]) -> Iterator[Record]:
    """A last row such as "Total,200" has a label of its own, and unlike the established ones."""
    counts, last = Counter[str](), None
    for record in (record for record in records if record.values):
        if last:
            counts[label_key(str(last.values["label"]))] += 1
            yield last
        last = record
    if not last:
        return
    label = label_key(str(last.values["label"]))
    label = "" if set(label) & {*_SEPARATORS, "["} else label  # a new mix of labels is no surprise
    is_count = label.isdecimal() and not any(name[-1:].isdecimal() for name in counts)
    is_odd = len(counts) > 1 and (is_count or min(counts.values()) >= _ESTABLISHED)
    if is_odd and label and label not in counts:
        reason = f"no other row has the label {last.values['label']!r}, so it is taken for a footer"
        last = Record(last.where, last.values | {"label": Fault(reason)})
    yield last


def _read_labelled(source: Files, schema: Schema, reading: Reading) -> Selection:
    """The tweets of SentiMix's test file have their labels in a second file, by id."""
    if len(source) == 1 or not conll.announces_itself(Document(source[0], reading.encoding)):
        selection = read_records(source, schema, reading)
        may_have_footer = selection.table.names is None and not schema.predicting
        records = _without_footer(selection.records) if may_have_footer else selection.records
        return replace(selection, records=records)
    by_id: dict[str, str] = {}
    for where, row in read_records(source[1:], _BY_ID, reading.without_flags()).records:
        if row and by_id.setdefault(as_text(row["id"]).strip(), row["label"]) != row["label"]:
            raise ComixError(f"{where}: tweet {row['id']} already has another label")
    tweets = read_records(source[:1], Schema({"text": TEXT, "id": Field("id")}), reading)

    def labelled(records: Iterable[Record]) -> Iterator[Record]:
        for where, row in records:
            yield Record(where, {"text": row["text"], "label": by_id.get(row["id"], "")})

    return replace(tweets, records=labelled(tweets.records))


LABELLED = Form(
    Schema({"text": TEXT, "label": _LABEL}),
    lambda values: Labelled(filled(values, "text"), _label(values)),
    _read_labelled,
)


def _multi_labelled(text: str, labels: Iterable[str]) -> MultiLabelled:
    distinct = tuple(sorted({" ".join(label.split()) for label in labels} - {""}))
    return MultiLabelled(text, LABEL_SEPARATOR.join(distinct), distinct)


def _with_any_labels(values: Values) -> Labelled:
    """A list that has one label says nothing yet about the set."""
    match unpacked(values["label"]):
        case list(labels) | {"choices": list(labels)} if len(labels) != 1:
            return _multi_labelled(filled(values, "text"), map(as_text, labels))
    return LABELLED.build(values)


def _splits_labels(mark: str, examples: Iterable[Labelled]) -> bool:
    """Whether most of what a mark parts is a label in other cells too, unlike "Food, drinks"."""
    cells = {e.label for e in examples if not isinstance(e, MultiLabelled)}
    parts = [set(map(label_key, cell.split(mark))) - {""} for cell in cells]
    cells_with = Counter(label for own in parts for label in own)
    joined = {label for own in parts if len(own) > 1 for label in own}
    return 2 * sum(cells_with[label] > 1 for label in joined) > len(joined)


def _settled(parts: dict[str, list[Labelled]], name: str) -> dict[str, list[Labelled]]:
    """A set is multi-label if any of its texts has several labels."""
    examples = [example for own in parts.values() for example in own]
    mark = next((mark for mark in _SEPARATORS if _splits_labels(mark, examples)), None)
    if not mark and not any(len(classes_of(example)) > 1 for example in examples):
        if unlabelled := sum(not example.label for example in examples):
            log.warning(
                "%s: %d rows have an empty list of labels, and are left out", name, unlabelled
            )
        if unlabelled == len(examples):
            raise ComixError(f"{name}: no row has a label")
        return {part: [e for e in own if e.label] for part, own in parts.items()}
    log.info("%s: a text may have several labels%s", name, f", with {mark!r} between" * bool(mark))
    return {
        part: [
            e
            if isinstance(e, MultiLabelled)
            else _multi_labelled(e.text, e.label.split(mark) if mark else [e.label])
            for e in own
        ]
        for part, own in parts.items()
    }


def with_known_labels(example: Labelled, labels: Iterable[str]) -> MultiLabelled:
    """A cell is split unless the whole of it is one of the `labels`."""
    if isinstance(example, MultiLabelled):
        return example
    is_one = label_key(example.label) in map(label_key, labels)
    cell = [example.label] if is_one else re.split(f"[{_SEPARATORS}]", example.label)
    return _multi_labelled(example.text, cell)


ANY_LABELS = replace(LABELLED, build=_with_any_labels, settle=_settled)
INFERENCES = Form(
    Schema(
        {
            "premise": Field("premise sentence1"),
            "hypothesis": Field("hypothesis sentence2 hypo"),
            "label": Field("gold_label label", "class relation", holds="label", role="target"),
        }
    ),
    lambda values: Inference(
        filled(values, "premise"),
        filled(values, "hypothesis"),
        _label(values, missing=["-1"]),  # Hugging Face's mark; in sentiment, it is a class
    ),
)


def renamed(example: Labelled | Inference, labels: Mapping[str, str]) -> Labelled | Inference:
    if isinstance(example, MultiLabelled):
        return _multi_labelled(example.text, (labels[label] for label in example.labels))
    return replace(example, label=labels[example.label])


def spellings(parts: Iterable[Iterable[str]], name: str) -> dict[str, str]:
    """For each label, its class's spelling: the commonest in the first part that has the class.

    Labels that differ only as `label_key` allows are one class. So are "Good." and "good".
    """
    counts = [Counter(labels) for labels in parts]
    keys = {label: label_key(label) for own in counts for label in own}
    known = set(keys.values())
    classes = {n: k.rstrip(".") if k.rstrip(".") in known else k for n, k in keys.items()}
    chosen: dict[str, str] = {}
    for own in counts:
        for label, _ in own.most_common():
            if classes[label] == keys[label]:
                chosen.setdefault(classes[label], label)
    for label in (label for label in keys if chosen[classes[label]] != label):
        log.info("%s: the label %r is read as %r", name, label, chosen[classes[label]])
    return {label: chosen[classes[label]] for label in keys}
