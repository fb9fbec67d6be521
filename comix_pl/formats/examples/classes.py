"""Read examples that have one label: texts, and premises with hypotheses."""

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
    general="category class polarity gold_label labels intent",
    holds="label",
    role="target",
)
_INFERENCE_SCHEMA = Schema(
    {
        "premise": Field("premise sentence1"),
        "hypothesis": Field("hypothesis sentence2 hypo"),
        "label": Field("gold_label label", general="class relation", holds="label", role="target"),
    }
)
# The two files of SentiMix's test set.
_TWEETS_SCHEMA = Schema({"text": TEXT, "id": Field("id")})
_LABELS_BY_ID_SCHEMA = Schema({"id": Field("uid id", holds="other"), "label": _LABEL})
# What spreadsheets, pandas, R, databases and SNLI write for a missing value. "None" is a class.
_MISSING = re.compile(r"#?n/a|na|<na>|nan|null|\\n|-+|\?|#[\w/]+[!?]", re.IGNORECASE)
_COUNT_OR_DATE = re.compile(r"\d[\d.,/:-]*")
# What a report's last line says.
_FOOTER = re.compile(
    r"\W*(?:(?:grand |sub)?totals?(?: \w+)?|count|sum|average|(?:\d+ )?(?:rows|records)(?: \w+)?"
    r"|end of \w+|(?:exported|generated|printed)\b.*|source)\W*",
    re.IGNORECASE,
)


def _build_labelled(values: Values) -> Labelled:
    return Labelled(filled(values, "text"), _label(values))


def _build_inference(values: Values) -> Inference:
    return Inference(
        filled(values, "premise"),
        filled(values, "hypothesis"),
        _label(values, missing=["-1"]),  # Hugging Face's mark; in sentiment, it is a class
    )


def _read_labelled(source: Files, schema: Schema, reading: Reading) -> Selection:
    """Read the records of labelled texts. A table's footer is marked as unusable."""
    if len(source) > 1 and conll.announces_itself(Document(source[0], reading.encoding)):
        return _read_tweets_and_labels(source, reading)
    selection = read_records(source, schema, reading)
    may_have_footer = selection.table.names is None and not schema.predicting
    if may_have_footer:
        return replace(selection, records=_with_footer_marked(selection.records))
    return selection


LABELLED = Form(Schema({"text": TEXT, "label": _LABEL}), build=_build_labelled, read=_read_labelled)
INFERENCES = Form(_INFERENCE_SCHEMA, build=_build_inference)


def multi_labelled(text: str, labels: Iterable[str]) -> MultiLabelled:
    """Make an example whose labels are sorted and singly spaced, and none blank or repeated."""
    distinct = tuple(sorted({" ".join(label.split()) for label in labels} - {""}))
    return MultiLabelled(text, LABEL_SEPARATOR.join(distinct), distinct)


def with_labels_renamed(
    example: Labelled | Inference, labels: Mapping[str, str]
) -> Labelled | Inference:
    """Copy an example, with each of its labels replaced by what `labels` maps it to."""
    if isinstance(example, MultiLabelled):
        return multi_labelled(example.text, (labels[label] for label in example.labels))
    return replace(example, label=labels[example.label])


def spellings(parts: Iterable[Iterable[str]], name: str) -> dict[str, str]:
    """Map each label to its class's spelling: the commonest in the first part that has the class.

    Labels that differ only as `label_key` allows are one class. So are "Good." and "good".

    Args:
        parts: For each part of a data set, the labels of all its examples.
        name: The data set's name, for the log.
    """
    counts_by_part = [Counter(labels) for labels in parts]
    key_of = {label: label_key(label) for counts in counts_by_part for label in counts}
    all_keys = set(key_of.values())
    class_of = {}
    for label, key in key_of.items():
        without_stop = key.rstrip(".")
        class_of[label] = without_stop if without_stop in all_keys else key

    class_spellings: dict[str, str] = {}
    for counts in counts_by_part:
        for label, _ in counts.most_common():
            if class_of[label] == key_of[label]:  # so "Good." never names the class of "good"
                class_spellings.setdefault(class_of[label], label)

    spelling_of = {label: class_spellings[class_of[label]] for label in key_of}
    for label, spelling in spelling_of.items():
        if spelling != label:
            log.info("%s: the label %r is read as %r", name, label, spelling)
    return spelling_of


def _label(values: Values, missing: Iterable[str] = ()) -> str:
    """A record's only label. `missing` has further labels that mean that there is none."""
    match unpacked(values["label"]):
        case [choice] | {"choices": [choice]}:  # as doccano and Label Studio write it
            values = {"label": choice}
        case []:
            raise NoTarget("the label is empty")
        case list() | {"choices": list()}:
            raise Unusable("it has several labels, which only the task classification takes")
    label = " ".join(filled(values, "label", NoTarget).split())
    if _MISSING.fullmatch(label) or label_key(label) in missing:
        raise NoTarget(f"the label {label!r} marks a missing one")
    return label


def _with_footer_marked(records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records that are not blank. If the last is a footer, its label becomes a fault."""
    earlier_labels: set[str] = set()
    last = None
    for record in records:
        if not record.values:
            continue
        if last:
            earlier_labels.add(label_key(str(last.values["label"])))
            yield last
        last = record
    if not last:
        return
    if _is_footer(last.values, earlier_labels):
        reason = f"no other row has the label {last.values['label']!r}, so it is taken for a footer"
        last = Record(last.where, last.values | {"label": Fault(reason)})
    yield last


def _is_footer(values: Values, earlier_labels: set[str]) -> bool:
    """Whether a last row is a footer such as "Total,200".

    A footer has a label that no other row has. Either that label is a count or a date among words,
    or the text is a footer's. Any other last row is an example, even of a new class.
    """
    label = label_key(str(values["label"]))
    if not label or label in earlier_labels or len(earlier_labels) < 2:
        return False
    labels_are_words = not any(earlier[-1:].isdecimal() for earlier in earlier_labels)
    if labels_are_words and _COUNT_OR_DATE.fullmatch(label):
        return True
    return bool(_FOOTER.fullmatch(str(values["text"])))


def _read_tweets_and_labels(source: Files, reading: Reading) -> Selection:
    """Read SentiMix's test set, whose tweets have their labels in a second file, by id."""
    label_by_id: dict[str, str] = {}
    labels = read_records(source[1:], _LABELS_BY_ID_SCHEMA, reading.without_flags())
    for where, values in labels.records:
        if values:
            first_label = label_by_id.setdefault(as_text(values["id"]).strip(), values["label"])
            if first_label != values["label"]:
                raise ComixError(f"{where}: tweet {values['id']} already has another label")
    tweets = read_records(source[:1], _TWEETS_SCHEMA, reading)
    records = (
        Record(where, {"text": values["text"], "label": label_by_id.get(values["id"], "")})
        for where, values in tweets.records
    )
    return replace(tweets, records=records)
