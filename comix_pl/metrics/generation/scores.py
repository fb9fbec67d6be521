"""Every score for generated text: BLEU, chrF and ROUGE, their Pho- forms, and PhoSim."""

from collections.abc import Sequence

from comix_pl.metrics.base import References, Score
from comix_pl.metrics.generation.overlap import overlap_scores, sentence_overlap
from comix_pl.metrics.generation.rouge import rouge_scores, sentence_rouge
from comix_pl.metrics.generation.similarity import phosim, sentence_phosim


def score(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> dict[str, Score]:
    """Every corpus score, by name."""
    overlap = overlap_scores(hypotheses, references, scheme=scheme)
    rouge = rouge_scores(hypotheses, references, scheme=scheme)
    return overlap | rouge | {"phosim": phosim(hypotheses, references)}


def sentence_scores(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> list[dict[str, Score]]:
    """Every score for each sentence."""
    overlap = sentence_overlap(hypotheses, references, scheme=scheme)
    rouge = sentence_rouge(hypotheses, references, scheme=scheme)
    rows = zip(overlap, rouge, sentence_phosim(hypotheses, references), strict=True)
    return [first | second | {"phosim": third} for first, second, third in rows]
