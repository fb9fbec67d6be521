"""Read the pairs of words that the similarity probe compares."""

from dataclasses import dataclass
from pathlib import Path

from comix_pl.corpora.documents import Document
from comix_pl.corpora.tables import Schema, read_table
from comix_pl.errors import ComixError
from comix_pl.text.words import bare_words

_SCHEMA = Schema(
    {"word1": ("word1", "first", "a"), "word2": ("word2", "second", "b")},
    optional={
        "group": ("group", "label", "similar"),
        "sentence1": ("sentence1", "sentence", "context"),
        "sentence2": ("sentence2", "sentence", "context"),
    },
)


@dataclass(frozen=True)
class WordPair:
    """Each word comes with the words that it is read among, and its place in them."""

    words: tuple[str, ...]
    contexts: tuple[tuple[list[str], int], ...]
    group: str


def read_word_pairs(path: Path, encoding: str = "utf-8") -> list[WordPair]:
    pairs = []
    for where, row in read_table(Document.read(path, encoding), _SCHEMA, None):
        words = row["word1"], row["word2"]
        sentences = (row.get(f"sentence{n}") or row[f"word{n}"] for n in (1, 2))
        contexts = tuple(_find(*both, where) for both in zip(words, sentences, strict=True))
        pairs.append(WordPair(words, contexts, row.get("group", "").lower()))
    if not pairs:
        raise ComixError(f"{path}: no word pairs")
    return pairs


def _find(word: str, sentence: str, where: str) -> tuple[list[str], int]:
    words = sentence.split()
    for place, candidate in enumerate(words):
        if bare_words(candidate) == bare_words(word) != []:
            return words, place
    raise ComixError(f"{where}: {word!r} is not one word of {sentence!r}")
