"""BLEU and chrF from sacrebleu, on the text and on its phonetic codes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from comix_pl.metrics.base import References, Score, reference_lists
from comix_pl.text.phonetics import scored_codes, scored_name
from comix_pl.text.preparation import nfc
from comix_pl.text.words import bare_words


@dataclass(frozen=True)
class Scorer:
    """A sacrebleu metric, applied after rewriting both sides."""

    metric: Any
    rewrite: Callable[[str], str] = nfc
    text: str = "raw"

    def statistics(self, hypotheses: Sequence[str], references: References) -> list[list[int]]:
        """A row of counts per sentence. A corpus is scored from their sum."""
        lists = reference_lists(hypotheses, references)
        streams = list(zip_longest(*([self.rewrite(text) for text in entry] for entry in lists)))
        return self.metric._extract_corpus_statistics(list(map(self.rewrite, hypotheses)), streams)

    def from_counts(self, counts: Sequence[int]) -> Score:
        value = self.metric._compute_score_from_stats(list(counts)).score
        name = type(self.metric).__name__.lower()
        method = f"{name}|text:{self.text}|norm:nfc|{self.metric.get_signature()}"
        return Score(min(value, 100.0), method)

    def __call__(self, hypotheses: Sequence[str], references: References) -> Score:
        rows = self.statistics(hypotheses, references)
        return self.from_counts([sum(column) for column in zip(*rows, strict=True)])


def scorers(scheme: str = "soundex", sentence_level: bool = False) -> dict[str, Scorer]:
    new_bleu = partial(BLEU, force=True, effective_order=sentence_level)
    codes = partial(scored_codes, scheme=scheme)
    return {
        "bleu": Scorer(new_bleu()),
        "bleu_uncased": Scorer(new_bleu(lowercase=True)),
        "bleu_nopunct": Scorer(new_bleu(lowercase=True, tokenize="none"), _bare, "nopunct"),
        "phobleu": Scorer(new_bleu(tokenize="none"), codes, scored_name(scheme)),
        "chrf": Scorer(CHRF()),
        "phochrf": Scorer(CHRF(), codes, scored_name(scheme)),
    }


def _bare(text: str) -> str:
    return " ".join(bare_words(text))


def overlap_scores(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> dict[str, Score]:
    """Every corpus BLEU and chrF, by name."""
    return {name: scorer(hypotheses, references) for name, scorer in scorers(scheme).items()}


def sentence_overlap(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> list[dict[str, Score]]:
    """The same for each sentence. BLEU leaves out n-gram orders that a sentence lacks."""
    columns = {
        name: [scorer.from_counts(row) for row in scorer.statistics(hypotheses, references)]
        for name, scorer in scorers(scheme, sentence_level=True).items()
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def bleu(hypotheses: Sequence[str], references: References) -> Score:
    """Corpus BLEU with sacrebleu's defaults."""
    return scorers()["bleu"](hypotheses, references)


def chrf(hypotheses: Sequence[str], references: References) -> Score:
    """Corpus chrF with sacrebleu's defaults."""
    return scorers()["chrf"](hypotheses, references)


def phobleu(hypotheses: Sequence[str], references: References, *, scheme: str = "soundex") -> Score:
    """Corpus BLEU between phonetic codes, which forgives spelling, case and punctuation."""
    return scorers(scheme)["phobleu"](hypotheses, references)
