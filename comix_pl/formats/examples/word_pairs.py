"""The pairs of words that the similarity probe compares."""

from dataclasses import dataclass

from comix_pl.formats.examples import Form, Values, filled
from comix_pl.formats.records.tables import Unusable, as_text
from comix_pl.formats.schema import Field, Schema
from comix_pl.text.words import bare_words

_SCHEMA = Schema(
    {
        "word1": Field("word1 first a"),
        "word2": Field("word2 second b"),
        "group": Field("group label similar", holds="other", role="named"),
        "sentence1": Field("sentence1 sentence context", role="named"),
        "sentence2": Field("sentence2", role="named"),
    }
)


@dataclass(frozen=True)
class WordPair:
    """Each word comes with the words that it is read among, and its place in them."""

    words: tuple[str, ...]
    contexts: tuple[tuple[list[str], int], ...]
    group: str


def _word_pair(values: Values) -> WordPair:
    words = filled(values, "word1"), filled(values, "word2")
    first = as_text(values.get("sentence1")).strip()
    second = as_text(values.get("sentence2", first)).strip()
    contexts = _find(words[0], first or words[0]), _find(words[1], second or words[1])
    return WordPair(words, contexts, as_text(values.get("group")).strip().lower())


def _find(word: str, sentence: str) -> tuple[list[str], int]:
    words = sentence.split()
    for place, candidate in enumerate(words):
        if bare_words(candidate) == bare_words(word) != []:
            return words, place
    raise Unusable(f"{word!r} is not one word of {sentence!r}")


WORD_PAIRS = Form(_SCHEMA, _word_pair)
