"""Read examples that have one label each: texts, and premises with hypotheses."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator

from comix_pl.corpora.documents import Document, Record
from comix_pl.corpora.sentimix import is_sentimix, read_tweets_as_text
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.store import Source
from comix_pl.corpora.tables import Schema, complete, read_aligned_table, read_table
from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled

log = logging.getLogger(__name__)

TEXT_NAMES = ("text", "tweet", "sentence", "review", "comment", "utterance", "message", "content")
_LABEL_NAMES = ("label", "sentiment", "category", "class", "polarity", "gold_label", "labels")
_LABELLED = Schema({"text": TEXT_NAMES, "label": _LABEL_NAMES})
_LABELS_BY_ID = Schema({"id": ("uid", "id"), "label": _LABEL_NAMES})
INFERENCES = Schema(
    {
        "premise": ("premise", "sentence1"),
        "hypothesis": ("hypothesis", "sentence2", "hypo"),
        "label": ("gold_label", "label", "class", "relation"),
    }
)

_ENOUGH_TO_REPEAT = 10
_NO_GOLD_LABEL = "-"
_XTREME_ROW = re.compile(r"([^\t]*\t){4}(entailment|neutral|contradict(ion|ory))", re.IGNORECASE)
_SST_TREE = re.compile(r"\(([0-4]) [^\t]+\)")
_SST_LEAF = re.compile(r"\([0-4] ([^()]+)\)")
_SST_LABELS = ("negative", "negative", "neutral", "positive", "positive")
_SST_ESCAPES = {"-LRB-": "(", "-RRB-": ")", r"\/": "/", r"\*": "*"}


def read_labelled(source: Source, reading: Reading) -> list[Labelled]:
    rows = complete(_labelled_records(source, reading), source[0])
    labels = _spellings(rows, source)
    return [Labelled(row["text"], labels[row["label"]]) for row in rows]


def read_inferences(source: Source, reading: Reading) -> list[Inference]:
    if len(source) > 1:
        raise ComixError(f"{source[0]}: expected one table with premise, hypothesis and label")
    document = Document.read(source[0], reading.encoding)
    table = list(read_table(document, INFERENCES, reading.columns or xtreme_columns(document)))
    agreed = [(where, row) for where, row in table if row["label"] != _NO_GOLD_LABEL]
    if left_out := len(table) - len(agreed):
        log.info("%s: %d rows without a gold label (-) are left out", source[0], left_out)
    rows = complete(agreed, source[0])
    labels = _spellings(rows, source)
    return [Inference(row["premise"], row["hypothesis"], labels[row["label"]]) for row in rows]


def _spellings(rows: list[dict[str, str]], source: Source) -> dict[str, str]:
    """Each label in lower case. "Good." is "good" if the file has that too."""
    labels = {row["label"]: row["label"].lower() for row in rows}
    known = set(labels.values())
    for typed, label in labels.items():
        if (plain := unicodedata.normalize("NFKC", label).rstrip(".")) != label and plain in known:
            log.info("%s: the label %r is read as %r", source[0], typed, plain)
            labels[typed] = plain
    return labels


def xtreme_columns(document: Document) -> list[str] | None:
    """XTREME's translate-train files have the English pair, the translated pair and the label."""
    if not _XTREME_ROW.fullmatch(document.opening):
        return None
    log.info("%s: read as XTREME's translations, from column 3 on", document.path)
    return ["3", "4", "5"]


def _labelled_records(source: Source, reading: Reading) -> Iterable[Record]:
    document = Document.read(source[0], reading.encoding)
    if is_sentimix(document):
        return _tweets(document, *(Document.read(path, reading.encoding) for path in source[1:]))
    if len(source) > 1:
        return read_aligned_table(source, _LABELLED, reading.encoding)
    if _SST_TREE.fullmatch(document.opening):
        return ((where, _tree(line, where)) for where, line in document.lines() if line.strip())
    table = read_table(document, _LABELLED, reading.columns)
    if not (table.has_header or document.has_objects or reading.columns):
        _warn_of_odd_first_row(list(table))
    return table


def _warn_of_odd_first_row(records: list[Record]) -> None:
    """It may be a header with no known name in it, or the labels may come before the texts."""
    (where, first), *others = records
    labels = {row["label"].lower() for _, row in others}
    if len(others) >= _ENOUGH_TO_REPEAT and first["label"].lower() not in labels:
        log.warning(
            "%s: no other row has the label %r. If this is a header, or the label comes first, "
            "give --columns",
            where,
            first["label"],
        )


def _tweets(document: Document, labels: Document | None = None) -> Iterator[Record]:
    """SentiMix's tweets. Those of its test file have their labels in a table, by id."""
    by_id: dict[str, str] = {}
    for where, row in read_table(labels, _LABELS_BY_ID) if labels else []:
        if by_id.setdefault(row["id"], row["label"]) != row["label"]:
            raise ComixError(f"{where}: tweet {row['id']} already has another label")
    for tweet in read_tweets_as_text(document):
        if labels and tweet.id not in by_id:
            raise ComixError(f"{tweet.where}: {labels.path} has no label for tweet {tweet.id}")
        yield tweet.where, {"text": tweet.text, "label": by_id.get(tweet.id, tweet.label)}


def _tree(line: str, where: str) -> dict[str, str]:
    """The sentence and label at the root of a Stanford Sentiment Treebank tree."""
    root = _SST_TREE.fullmatch(line.strip())
    if not root or line.count("(") != line.count(")"):
        raise ComixError(f"{where}: expected one whole tree, such as (3 (2 Quite) (3 good))")
    text = " ".join(_SST_LEAF.findall(line))
    for escape, character in _SST_ESCAPES.items():
        text = text.replace(escape, character)
    return {"text": text, "label": _SST_LABELS[int(root[1])]}
