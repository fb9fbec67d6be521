"""Exact match and F1 as in SQuAD, for answers in any language."""

import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from statistics import fmean

import regex

from comix_pl.errors import ComixError
from comix_pl.metrics.base import Score, check_aligned
from comix_pl.metrics.labels import Matches
from comix_pl.metrics.statistics import RESAMPLES, interval, resamples
from comix_pl.text.preparation import nfc

_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_PUNCTUATION = regex.compile(r"[\p{P}$+<=>^`|~]")
_METHOD = "squad|text:nfkc-casefold-nopunct|articles:leading-the"
_SQUAD_METHOD = "squad|text:lower-noasciipunct|norm:nfc|articles:a-an-the"
_ASCII_PUNCTUATION = str.maketrans("", "", string.punctuation)


def answer_scores(predicted: Sequence[str], gold: Sequence[Sequence[str]]) -> dict[str, Score]:
    """Means over questions. A question with no gold answer wants an empty prediction."""
    scores = {}
    for prefix, split, method in (("", _words, _METHOD), ("squad_", _squad_words, _SQUAD_METHOD)):
        for name, values in zip(
            ("em", "f1"), _question_scores(predicted, gold, split), strict=True
        ):
            scores[prefix + name] = Score(fmean(values), f"{name}|{method}")
    return scores


def f1_interval(
    predicted: Sequence[str], gold: Sequence[Sequence[str]], groups: Sequence[str]
) -> dict[str, Score]:
    """A 95% bootstrap interval for F1. Questions of one group, such as a context, stay together."""
    _, f1 = _question_scores(predicted, gold, _words)
    check_aligned(predictions=predicted, groups=groups)
    count = len(set(groups))
    means = (times @ f1 / times.sum() for times in resamples(groups))
    low, high = interval(means) if count > 1 else (0, 100)  # one says nothing of how groups differ
    signature = f"f1|{_METHOD}|bootstrap:95%|groups:{count}|draws:{RESAMPLES}|seed:0"
    return {"f1_low": Score(low, signature), "f1_high": Score(high, signature)}


def _question_scores(
    predicted: Sequence[str], gold: Sequence[Sequence[str]], split: Callable[[str], list[str]]
) -> tuple[list[float], list[float]]:
    """Each question's exact match and F1, against the gold answer that suits each best."""
    check_aligned(predictions=predicted, questions=gold)
    if any(isinstance(answers, str) for answers in gold):
        raise ComixError("pass a list of gold answers for each question, not one string")
    exact, f1 = [], []
    for prediction, answers in zip(predicted, gold, strict=True):
        found = split(prediction)
        wanted = [words for answer in answers if (words := split(answer))] or [[]]
        exact.append(100.0 * (found in wanted))
        f1.append(exact[-1] or max(Matches.between(found, words).f1 for words in wanted))
    return exact, f1


def _squad_words(answer: str) -> list[str]:
    """As SQuAD's own script has them, for comparison with published figures."""
    text = nfc(answer).lower().translate(_ASCII_PUNCTUATION)
    return re.sub(r"\b(a|an|the)\b", " ", text).split()


def _words(answer: str) -> list[str]:
    """An answer's words as they are compared. Only a blank answer has none."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", answer)).casefold()
    words = _PUNCTUATION.sub("", text).split() or text.split()
    # SQuAD drops every article, but "a" is Spanish, and "an" and "the" are Hinglish.
    # The Hinglish "the" (were) ends a clause, so one that starts an answer is English.
    return words[1:] if len(words) > 1 and words[0] == "the" else words
