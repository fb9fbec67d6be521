"""BLEU and chrF from sacrebleu, on the text and on its phonetic codes.

ROUGE (Lin 2004), on words and on their phonetic codes.

The values equal those of the rouge-score package, which takes too long to import.

PhoSim: how alike an output and its nearest reference sound, letter by letter.

The share of the sources' numbers, links and other literals that reach the outputs.

Every score for generated text: BLEU, chrF and ROUGE, their Pho- forms, and PhoSim.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, zip_longest
from statistics import fmean
from typing import Any

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from comix_pl.metrics.base import References, Score, check_aligned, reference_lists
from comix_pl.metrics.labels import Matches, longest_common_subsequence
from comix_pl.text.literals import literals, lost
from comix_pl.text.phonetics import phonetic, scored_codes, scored_name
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


_ORDER = 4
_REPEAT = 0.9  # for each further use of a word that the reference does not have so often
_STUTTER = 0.5  # and for a word twice running
_SIGNATURE = (
    f"phosim|text:hinglish-1|norm:nfc|order:{_ORDER}|repeat:{_REPEAT}|stutter:{_STUTTER}|refs:best"
)


def phosim(hypotheses: Sequence[str], references: References) -> Score:
    """The mean of the sentences' PhoSim."""
    return Score(fmean(sentence_phosim(hypotheses, references)), _SIGNATURE)


def sentence_phosim(hypotheses: Sequence[str], references: References) -> list[Score]:
    lists = reference_lists(hypotheses, references)
    return [
        Score(max(_similarity(keys, _keys(text)) for text in texts), _SIGNATURE)
        for keys, texts in zip(map(_keys, hypotheses), lists, strict=True)
    ]


def _keys(text: str) -> list[str]:
    return phonetic(text, "hinglish-1").split()


def _similarity(hypothesis: list[str], reference: list[str]) -> float:
    """Without spaces, since people write both "kar ke" and "karke"."""
    first, second = "".join(hypothesis), "".join(reference)
    pieces = Matches.between(_grams(first), _grams(second))
    order = Matches(longest_common_subsequence(first, second), len(first), len(second))
    repeats = (Counter(hypothesis) - (Counter(reference) | Counter(set(hypothesis)))).total()
    stutters = max(_stutters(hypothesis) - _stutters(reference), 0)
    return (pieces.f1 + order.f1) / 2 * _REPEAT**repeats * _STUTTER**stutters


def _grams(letters: str) -> list[str]:
    """A text that is too short for one counts as one."""
    return [letters[n : n + _ORDER] for n in range(len(letters) - _ORDER + 1)] or letters.split()


def _stutters(keys: list[str]) -> int:
    return sum(first == second for first, second in pairwise(keys))


def copy_counts(source: str, output: str) -> tuple[int, int]:
    """How many are copied, and of how many."""
    total = len(literals(source))
    return total - len(lost(source, output)), total


def copied_share(counts: Sequence[int]) -> float:
    """A resample of the examples may have no literal, and then loses none."""
    return 100 * counts[0] / counts[1] if counts[1] else 100.0


def copy_scores(outputs: Sequence[str], sources: Sequence[str]) -> dict[str, Score]:
    """`copied`, unless there is nothing to copy."""
    check_aligned(outputs=outputs, sources=sources)
    counts = list(map(sum, zip(*map(copy_counts, sources, outputs), strict=True)))
    if not counts[1]:
        return {}
    return {"copied": Score(copied_share(counts), f"copied|literals:{counts[1]}")}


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
