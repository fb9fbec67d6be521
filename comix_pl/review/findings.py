"""What a review says of a row, and how it tells which rows are alike."""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from comix_pl.prediction.tasks.task import Outcome
from comix_pl.text.words import bare_words, sentence_key

Texts = Sequence[Sequence[str]]  # each row's fields, as the linear model reads them


class Finding(NamedTuple):
    """A row's number, the labels that a model would give it, and any reason to look at it."""

    row: int
    suggestion: Sequence[str]
    reason: str


def suggestion_of(outcome: Outcome) -> list[str]:
    prediction = outcome.prediction
    return prediction if isinstance(prediction, list) else [prediction]


def repeat_key(fields: Sequence[str]) -> tuple[str, ...]:
    """What is the same for rows that differ only in case, punctuation or a long number."""
    return tuple(map(sentence_key, fields))


def vectors(texts: Texts) -> csr_array:
    """[texts, features], of length one, so that the product of two is their likeness."""
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    plain = (" ".join(bare_words(" ".join(fields))) or "-" for fields in texts)
    return csr_array(vectorizer.fit_transform(plain)).astype("float32")
