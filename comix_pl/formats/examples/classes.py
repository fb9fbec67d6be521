"""Examples that have labels: texts, and premises with hypotheses."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled, MultiLabelled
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
_COUNT_OR_DATE = re.compile(r"\d[\d.,/:-]*")
# What a report's last line says.
_FOOTER = re.compile(
    r"\W*(?:(?:grand |sub)?totals?(?: \w+)?|count|sum|average|(?:\d+ )?(?:rows|records)(?: \w+)?"
    r"|end of \w+|(?:exported|generated|printed)\b.*|source)\W*",
    re.IGNORECASE,
)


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
    """A last row such as "Total,200" has a label of its own, and that or its text is a footer's.

    Any other last row is an example, even of a new class.
    """
    counts, last = Counter[str](), None
    for record in (record for record in records if record.values):
        if last:
            counts[label_key(str(last.values["label"]))] += 1
            yield last
        last = record
    if not last:
        return
    label = label_key(str(last.values["label"]))
    is_count = _COUNT_OR_DATE.fullmatch(label) and not any(n[-1:].isdecimal() for n in counts)
    is_footer = is_count or _FOOTER.fullmatch(str(last.values["text"]))
    if is_footer and len(counts) > 1 and label and label not in counts:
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


def multi_labelled(text: str, labels: Iterable[str]) -> MultiLabelled:
    distinct = tuple(sorted({" ".join(label.split()) for label in labels} - {""}))
    return MultiLabelled(text, LABEL_SEPARATOR.join(distinct), distinct)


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
        return multi_labelled(example.text, (labels[label] for label in example.labels))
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
