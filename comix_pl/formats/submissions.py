"""Predictions as the leaderboards of LinCE, GLUECoS and SentiMix take them."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

from comix_pl.errors import ComixError

_TAGGERS = ("ner", "pos", "lid")
_CLASSIFIERS = ("sentiment", "classification")
LEADERBOARDS = {
    "lince": (*_TAGGERS, *_CLASSIFIERS, "translation"),
    "gluecos": (*_TAGGERS, *_CLASSIFIERS, "translation", "nli", "qa"),
    "sentimix": _CLASSIFIERS,
}

# An input's id, if it has one, and its prediction.
Entries = Iterable[tuple[object, str | list[str]]]


def submission(leaderboard: str, task: str, entries: Entries) -> Iterator[str]:
    """The lines of the file."""
    if task not in LEADERBOARDS[leaderboard]:
        raise ComixError(f"{leaderboard} has no leaderboard for {task}")
    if task == "qa":
        yield json.dumps(dict(_with_ids(entries)), ensure_ascii=False)
    elif leaderboard == "sentimix":
        csv.writer(table := io.StringIO()).writerows([("Uid", "Sentiment"), *_with_ids(entries)])
        yield from table.getvalue().splitlines()
    else:
        for _, prediction in entries:
            if isinstance(prediction, str):
                yield prediction
            else:  # tags are upper-cased on reading, and LinCE's languages are not
                is_lower = (leaderboard, task) == ("lince", "lid")
                yield from [*(tag.lower() if is_lower else tag for tag in prediction), ""]


def _with_ids(entries: Entries) -> Iterator[tuple[str, str | list[str]]]:
    for number, (key, prediction) in enumerate(entries, 1):
        if key is None:
            raise ComixError(f"this submission needs each input's id, and input {number} has none")
        yield str(key), prediction
