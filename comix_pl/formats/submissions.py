"""Predictions as the leaderboards of LinCE, GLUECoS and SentiMix take them."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping

from comix_pl.errors import ComixError

_TAGGERS = ("ner", "pos", "lid")
_CLASSIFIERS = ("sentiment", "classification")
LEADERBOARDS = {
    "lince": (*_TAGGERS, *_CLASSIFIERS, "translation"),
    "gluecos": (*_TAGGERS, *_CLASSIFIERS, "translation", "nli", "qa"),
    "sentimix": _CLASSIFIERS,
}

# An input's id, if it has one, and its prediction.
Entry = tuple[object, str | list[str]]
Entries = Iterable[Entry]


def submission(
    leaderboard: str, task: str, entries: Entries, spellings: Mapping[str, str]
) -> Iterator[str]:
    """The lines of the file. `spellings` are the training file's for our tags, if known."""
    if task not in LEADERBOARDS[leaderboard]:
        raise ComixError(f"{leaderboard} has no leaderboard for {task}")
    if task in _CLASSIFIERS:
        entries = map(_with_one_label, entries)
    if task == "qa":
        yield json.dumps(dict(_with_ids(entries)), ensure_ascii=False)
    elif leaderboard == "sentimix":
        csv.writer(table := io.StringIO()).writerows([("Uid", "Sentiment"), *_with_ids(entries)])
        yield from table.getvalue().splitlines()
    else:
        for _, prediction in entries:
            if isinstance(prediction, str):
                yield " ".join(prediction.splitlines())
            elif (leaderboard, task) == ("lince", "lid"):
                yield from [*map(str.lower, prediction), ""]
            else:
                yield from [*(spellings.get(tag, tag) for tag in prediction), ""]


def _with_one_label(entry: Entry) -> Entry:
    if not isinstance(entry[1], str):
        raise ComixError("a leaderboard takes one label for a text, and this model is multi-label")
    return entry


def _with_ids(entries: Entries) -> Iterator[tuple[str, str | list[str]]]:
    for number, (key, prediction) in enumerate(entries, 1):
        if key is None:
            raise ComixError(f"this submission needs each input's id, and input {number} has none")
        yield str(key), prediction
