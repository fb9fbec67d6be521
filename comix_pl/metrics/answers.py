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
    """Exact match and F1, averaged over questions.

    Args:
        predicted: An answer for each question.
        gold: Each question's right answers. A question that has none wants an empty prediction.

    Returns:
        `em` and `f1`; and `squad_em` and `squad_f1`, which normalize as SQuAD's script does.
    """
    exact, f1 = _question_scores(predicted, gold, _answer_words)
    squad_exact, squad_f1 = _question_scores(predicted, gold, _squad_words)
    return {
        "em": Score(fmean(exact), f"em|{_METHOD}"),
        "f1": Score(fmean(f1), f"f1|{_METHOD}"),
        "squad_em": Score(fmean(squad_exact), f"em|{_SQUAD_METHOD}"),
        "squad_f1": Score(fmean(squad_f1), f"f1|{_SQUAD_METHOD}"),
    }


def f1_interval(
    predicted: Sequence[str], gold: Sequence[Sequence[str]], groups: Sequence[str]
) -> dict[str, Score]:
    """A 95% bootstrap interval for F1, as `f1_low` and `f1_high`.

    Args:
        predicted: An answer for each question.
        gold: Each question's right answers.
        groups: Each question's group, such as its context. A group is resampled as a whole.
    """
    _, f1 = _question_scores(predicted, gold, _answer_words)
    check_aligned(predictions=predicted, groups=groups)
    group_count = len(set(groups))
    if group_count > 1:
        low, high = interval(times @ f1 / times.sum() for times in resamples(groups))
    else:  # a single group says nothing of how groups differ
        low, high = 0, 100
    signature = f"f1|{_METHOD}|bootstrap:95%|groups:{group_count}|draws:{RESAMPLES}|seed:0"
    return {"f1_low": Score(low, signature), "f1_high": Score(high, signature)}


def _question_scores(
    predicted: Sequence[str], gold: Sequence[Sequence[str]], split: Callable[[str], list[str]]
) -> tuple[list[float], list[float]]:
    """Each question's exact match and F1, against the gold answer that suits each best."""
    check_aligned(predictions=predicted, questions=gold)
    if any(isinstance(answers, str) for answers in gold):
        raise ComixError("pass a list of gold answers for each question, not one string")
    exact = []
    f1 = []
    for prediction, answers in zip(predicted, gold, strict=True):
        predicted_words = split(prediction)
        # Without a gold answer, only a prediction of no words is right.
        gold_answers = [words for words in map(split, answers) if words] or [[]]
        if predicted_words in gold_answers:
            exact.append(100.0)
            f1.append(100.0)
        else:
            exact.append(0.0)
            f1.append(max(Matches.between(predicted_words, words).f1 for words in gold_answers))
    return exact, f1


def _squad_words(answer: str) -> list[str]:
    """An answer's words as SQuAD's script compares them, to match published figures."""
    text = nfc(answer).lower().translate(_ASCII_PUNCTUATION)
    return re.sub(r"\b(a|an|the)\b", " ", text).split()


def _answer_words(answer: str) -> list[str]:
    """An answer's words as they are compared. Only a blank answer has none."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", answer)).casefold()
    words = _PUNCTUATION.sub("", text).split() or text.split()
    # SQuAD drops every article, but "a" is Spanish, and "an" and "the" are Hinglish.
    # The Hinglish "the" (were) ends a clause, so one that starts an answer is English.
    return words[1:] if len(words) > 1 and words[0] == "the" else words
