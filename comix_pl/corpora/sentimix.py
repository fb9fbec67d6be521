"""Read SentiMix's form: `meta`, an id and a label, then a token and its language on each line."""

import logging
from dataclasses import dataclass, field

from comix_pl.corpora.documents import Document, Record
from comix_pl.errors import ComixError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tweet:
    """`label` is empty in the test file. `tokens` have a token and a tag."""

    where: str
    id: str
    label: str
    tokens: list[Record] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(row["token"] for _, row in self.tokens if row["token"])


def is_sentimix(document: Document) -> bool:
    return _is_heading(_cells(document.opening))


def read_tweets(document: Document) -> list[Tweet]:
    """The tweets of a document that `is_sentimix`."""
    tweets: list[Tweet] = []
    for where, line in document.lines():
        if not line.strip():
            continue
        cells = _cells(line if tweets else line.lstrip())
        if _is_heading(cells):
            tweets.append(Tweet(where, id=cells[1], label="".join(cells[2:])))
        elif len(cells) == 2:
            tweets[-1].tokens.append((where, {"token": cells[0], "tag": cells[1]}))
        else:
            raise ComixError(f"{where}: expected a token, a tab and its language")
    return tweets


def read_tweets_as_text(document: Document) -> list[Tweet]:
    """`read_tweets`, saying how many blank tokens their texts lack."""
    tweets = read_tweets(document)
    if blank := sum(not row["token"] for tweet in tweets for _, row in tweet.tokens):
        log.info("%s: %d blank tokens add nothing to their texts", document.path, blank)
    return tweets


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.rstrip().split("\t")]


def _is_heading(cells: list[str]) -> bool:
    """`meta` is a Spanish word too, but then a language follows it, not a number."""
    return len(cells) in (2, 3) and cells[0].lower() == "meta" and cells[1].isdecimal()
