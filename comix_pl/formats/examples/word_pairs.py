"""Read the pairs of words that the similarity probe compares."""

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
    """Two words to compare.

    Attributes:
        contexts: For each word, the words of the sentence that it is read in, and its place there.
        group: The kind of pair, in lower case. It is empty if the file does not say.
    """

    words: tuple[str, ...]
    contexts: tuple[tuple[list[str], int], ...]
    group: str


def _build(values: Values) -> WordPair:
    """Make a pair. A table's only sentence column serves both words; with none, each is alone."""
    word1 = filled(values, "word1")
    word2 = filled(values, "word2")
    sentence1 = as_text(values.get("sentence1")).strip()
    sentence2 = as_text(values.get("sentence2", sentence1)).strip()
    contexts = _locate(word1, sentence1 or word1), _locate(word2, sentence2 or word2)
    group = as_text(values.get("group")).strip().lower()
    return WordPair((word1, word2), contexts, group)


def _locate(word: str, sentence: str) -> tuple[list[str], int]:
    """The sentence's words, and the first place of `word` there, case and punctuation aside."""
    bare = bare_words(word)
    words = sentence.split()
    for place, candidate in enumerate(words):
        if bare and bare_words(candidate) == bare:
            return words, place
    raise Unusable(f"{word!r} is not one word of {sentence!r}")


WORD_PAIRS = Form(_SCHEMA, build=_build)
