"""Read sentences that have a tag for each token."""

import logging
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from comix_pl.corpora.cells import header_separator
from comix_pl.corpora.conll import read_conll
from comix_pl.corpora.documents import Document, Record, as_list, as_text
from comix_pl.corpora.pickles import read_plain_pickle
from comix_pl.corpora.sentimix import is_sentimix, read_tweets
from comix_pl.corpora.sources import Reading
from comix_pl.corpora.store import Source
from comix_pl.corpora.tables import Columns, Schema, numbered, read_table
from comix_pl.errors import ComixError
from comix_pl.examples import Tokens

log = logging.getLogger(__name__)

BLANK_TOKEN = "_"
_ROWS = Schema(
    {
        "token": ("token", "word"),
        "tag": ("tag", "label", "ner", "ner_tag", "entity", "lang", "language"),
    },
    {"sentence": ("sentence_id", "sent_id", "sentence", "sent", "sentence #", "tweet_id")},
)
_LISTS = Schema({"tokens": ("tokens", "words"), "tags": ("tags", "ner_tags", "labels", "ner")})
_PRECOG_FIELDS = 9

# A record with a token and a tag for each token.
_Sentence = list[Record]


def read_tokens(source: Source, reading: Reading) -> list[Tokens]:
    """Tags are upper-cased. A blank token keeps its place and its tag, as `BLANK_TOKEN`."""
    path = source[0]
    if path.suffix.lower() == ".features":
        sentences = list(_precog(path, reading.encoding))
    else:
        document = Document.read(path, reading.encoding)
        if len(source) > 1 and not is_sentimix(document):
            raise ComixError(f"{path}: expected one file with tokens and tags, not {source[1]} too")
        sentences = list(_sentences(document, reading.columns))
    if not sentences:
        raise ComixError(f"{path}: no tagged sentences")

    records = [record for sentence in sentences for record in sentence]
    if untagged := [where for where, row in records if not row["tag"]]:
        raise ComixError(f"{untagged[0]}: the tag is empty")
    if blank := sum(not row["token"] for _, row in records):
        log.info("%s: %d blank tokens are read as %s", path, blank, BLANK_TOKEN)
    if len(sentences) == 1:
        log.warning("%s: one sentence only; blank lines or a sentence id column part them", path)
    names = _tag_names({row["tag"] for _, row in records})
    if all(tag.isdecimal() for tag in names):
        log.warning("%s: the tags are numbers; entities need names such as B-PER and O", path)
    return [
        Tokens(
            tuple(row["token"] or BLANK_TOKEN for _, row in sentence),
            tuple(names[row["tag"]] for _, row in sentence),
        )
        for sentence in sentences
    ]


def _tag_names(tags: set[str]) -> dict[str, str]:
    """Among entity tags, OTHER means outside; among languages it is a class like the rest."""
    names = {tag: tag.upper() for tag in tags}
    if any(name.startswith(("B-", "I-")) for name in names.values()):
        return {tag: "O" if name == "OTHER" else name for tag, name in names.items()}
    return names


def _sentences(document: Document, columns: Columns) -> Iterable[_Sentence]:
    if document.has_objects:
        return _from_lists(document, columns)
    if is_sentimix(document):
        tweets = read_tweets(document)
        if empty := [tweet.where for tweet in tweets if not tweet.tokens]:
            raise ComixError(f"{empty[0]}: the tweet has no tokens")
        return (tweet.tokens for tweet in tweets)
    numbers = numbered(columns)
    fits_conll = document.suffix not in (".csv", ".xlsx") and (not columns or len(numbers) == 2)
    if fits_conll and not header_separator(document, _ROWS.fits):
        records = list(read_conll(document, numbers))
        if records and _ROWS.fits(records[0][1].values()):  # a header with spaces for separators
            del records[0]
        return _between_blanks(records)
    table = read_table(document, _ROWS, columns)
    if any("sentence" in row for _, row in table):
        return _by_id(table)
    return _between_blanks(table.rows)


def _between_blanks(records: Iterable[Record]) -> Iterator[_Sentence]:
    runs = groupby(records, key=lambda record: bool(record[1]))
    return (list(run) for filled, run in runs if filled)


def _by_id(records: Iterable[Record]) -> list[_Sentence]:
    """A new id opens a sentence. Some tables give it on the first row only."""
    sentences: list[_Sentence] = []
    current = None
    for where, row in records:
        if current is None or row["sentence"] not in ("", current):
            current = row["sentence"]
            sentences.append([])
        sentences[-1].append((where, row))
    return sentences


def _from_lists(document: Document, columns: Columns) -> Iterator[_Sentence]:
    schema = _LISTS.renamed(columns)
    for where, record in document.objects():
        if record:
            tokens, tags = (
                [as_text(item, where).strip() for item in as_list(items, where)]
                for items in schema.pick(record, where).values()
            )
            if not tokens or len(tokens) != len(tags):
                raise ComixError(f"{where}: {len(tokens)} tokens and {len(tags)} tags")
            yield [(where, {"token": t, "tag": tag}) for t, tag in zip(tokens, tags, strict=True)]


def _precog(path: Path, encoding: str) -> Iterator[_Sentence]:
    """Precog's pickle: tweets of tokens, each a list from the word to its entity tag."""
    tweets = read_plain_pickle(path, encoding)
    for number, tweet in enumerate(tweets if isinstance(tweets, list) else [None], 1):
        where = f"{path}: tweet {number}"
        if not (tweet and isinstance(tweet, list) and all(map(_is_precog_token, tweet))):
            raise ComixError(f"{where}: expected a list of tokens, {_PRECOG_FIELDS} strings each")
        yield [(where, {"token": token[0].strip(), "tag": token[-1].strip()}) for token in tweet]


def _is_precog_token(token: object) -> bool:
    return isinstance(token, list) and list(map(type, token)) == [str] * _PRECOG_FIELDS
