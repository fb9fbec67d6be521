"""ROUGE (Lin 2004), on words and on their phonetic codes.

The values equal those of the rouge-score package, which takes too long to import.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import fmean

from comix_pl.metrics.base import References, Score, reference_lists
from comix_pl.metrics.matches import Matches, longest_common_subsequence
from comix_pl.text.phonetics import scored_codes, scored_name
from comix_pl.text.words import bare_words


def rouge_scores(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> dict[str, Score]:
    """ROUGE-1, -2 and -L and their Pho- forms, averaged over sentences."""
    rows = sentence_rouge(hypotheses, references, scheme=scheme)
    return {
        name: Score(fmean(row[name] for row in rows), first.signature)
        for name, first in rows[0].items()
    }


def sentence_rouge(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> list[dict[str, Score]]:
    """Each sentence's F-measures, against the reference that suits each best."""

    def codes(text: str) -> list[str]:
        return scored_codes(text, scheme).split()

    lists = reference_lists(hypotheses, references)
    return [
        _best(hypothesis, texts, bare_words, prefix="", text="nopunct")
        | _best(hypothesis, texts, codes, prefix="pho", text=scored_name(scheme))
        for hypothesis, texts in zip(hypotheses, lists, strict=True)
    ]


def _best(
    hypothesis: str,
    references: Sequence[str],
    split: Callable[[str], list[str]],
    *,
    prefix: str,
    text: str,
) -> dict[str, Score]:
    words = split(hypothesis)
    each = [_matches(words, split(reference)) for reference in references]
    return {
        prefix + name: Score(
            max(matches[name].f1 for matches in each),
            f"{name}|text:{text}|norm:nfc|measure:f|refs:best|stem:no",
        )
        for name in each[0]
    }


def _matches(hypothesis: list[str], reference: list[str]) -> dict[str, Matches]:
    common = longest_common_subsequence(hypothesis, reference)
    return {
        "rouge1": Matches.between(hypothesis, reference),
        "rouge2": Matches.between(pairwise(hypothesis), pairwise(reference)),
        "rougeL": Matches(common, len(hypothesis), len(reference)),
    }
