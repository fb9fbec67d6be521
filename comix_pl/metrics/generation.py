"""Every score for generated text: BLEU, chrF and ROUGE, and their Pho- forms."""

from collections.abc import Sequence

from comix_pl.metrics.base import References, Score
from comix_pl.metrics.overlap import overlap_scores, sentence_overlap
from comix_pl.metrics.rouge import rouge_scores, sentence_rouge


def score(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> dict[str, Score]:
    """Every corpus score, by name."""
    overlap = overlap_scores(hypotheses, references, scheme=scheme)
    return overlap | rouge_scores(hypotheses, references, scheme=scheme)


def sentence_scores(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> list[dict[str, Score]]:
    """Every score for each sentence."""
    overlap = sentence_overlap(hypotheses, references, scheme=scheme)
    rouge = sentence_rouge(hypotheses, references, scheme=scheme)
    return [left | right for left, right in zip(overlap, rouge, strict=True)]
