"""Scores for generated text: PhoBLEU, and the other ways to compare it with references.

Romanized text has no fixed spelling: "nhi" and "nahi" are the same word, yet BLEU counts the
difference as an error. So CoMix (section 4) applies a score s to the phonetic codes of the
hypotheses X and the references Y:

    Pho-s(X, Y) = s(phonetic X, phonetic Y)

**PhoBLEU** is that with BLEU for s. PhochrF and PhoROUGE are made in the same way.

    BLEU, chrF   come from sacrebleu, and are computed from a whole corpus's n-gram counts.
    ROUGE        (Lin 2004) is a mean over sentences. Its values equal those of the rouge-score
                 package, which takes too long to import.
    PhoSim       is how alike an output and its nearest reference sound, letter by letter.
    copied       is the share of the sources' numbers, links and other literals that reach the
                 outputs. It needs no references.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, zip_longest
from statistics import fmean
from typing import TYPE_CHECKING

from comix_pl.metrics.base import References, Score, reference_lists
from comix_pl.metrics.labels import Matches, longest_common_subsequence
from comix_pl.text.phonetics import phonetic, scored_codes, scored_name
from comix_pl.text.preparation import nfc
from comix_pl.text.words import bare_words

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric

_GRAM_LETTERS = 4  # the length of PhoSim's n-grams
# PhoSim is multiplied by this for each repeat of a word that the reference does not have so often.
_REPEAT_PENALTY = 0.9
# It is multiplied by this for each word that comes twice in a row, beyond the reference's.
_STUTTER_PENALTY = 0.5
_PHOSIM_SIGNATURE = (
    f"phosim|text:hinglish-1|norm:nfc|order:{_GRAM_LETTERS}"
    f"|repeat:{_REPEAT_PENALTY}|stutter:{_STUTTER_PENALTY}|refs:best"
)


def phobleu(hypotheses: Sequence[str], references: References, *, scheme: str = "soundex") -> Score:
    """Corpus BLEU between phonetic codes, which forgives spelling, case and punctuation.

    Args:
        hypotheses: The texts to score.
        references: For each hypothesis, its reference or a list of references.
        scheme: The phonetic codes: `soundex` as in CoMix, `hinglish`, or a version of that, such
            as `hinglish-1`.

    Returns:
        A score from 0 to 100, with its signature.

    Example:
        >>> round(phobleu(["kyaa tum nhi aaoge"], ["Kya tum nahi aaoge?"]), 1)
        100.0
    """
    return scorers(scheme)["phobleu"](hypotheses, references)


def bleu(hypotheses: Sequence[str], references: References) -> Score:
    """Corpus BLEU with sacrebleu's defaults.

    Args:
        hypotheses: The texts to score.
        references: For each hypothesis, its reference or a list of references.

    Returns:
        A score from 0 to 100, with its signature.

    Example:
        >>> round(bleu(["mera order abhi tak nhi aaya"], ["mera order abhi tak nahi aaya"]), 1)
        53.7
    """
    return scorers()["bleu"](hypotheses, references)


def chrf(hypotheses: Sequence[str], references: References) -> Score:
    """Corpus chrF, an F-score of character n-grams, with sacrebleu's defaults.

    Args:
        hypotheses: The texts to score.
        references: For each hypothesis, its reference or a list of references.

    Returns:
        A score from 0 to 100, with its signature.

    Example:
        >>> round(chrf(["mera order abhi tak nhi aaya"], ["mera order abhi tak nahi aaya"]), 1)
        83.8
    """
    return scorers()["chrf"](hypotheses, references)


def phosim(hypotheses: Sequence[str], references: References) -> Score:
    """How alike each hypothesis and its nearest reference sound, letter by letter.

    It is the mean of two F-measures between `hinglish-1` codes: of their 4-grams of letters, and of
    their longest common subsequence. Words that the hypothesis repeats needlessly lower it.

    Args:
        hypotheses: The texts to score.
        references: For each hypothesis, its reference or a list of references.

    Returns:
        The mean over sentences, from 0 to 100, with its signature.

    Example:
        >>> phosim(["kaam kar ke aao"], [["kaam karke aao", "kaam khatam karo"]])
        100.0
    """
    return Score(fmean(sentence_phosim(hypotheses, references)), _PHOSIM_SIGNATURE)


def score(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> dict[str, Score]:
    """Every corpus score that compares generated text with references.

    Args:
        hypotheses: The texts to score.
        references: For each hypothesis, its reference or a list of references.
        scheme: The phonetic codes of the Pho- scores, as for `phobleu`. PhoSim ignores it.

    Returns:
        Scores from 0 to 100, by name: `bleu`, `bleu_uncased`, `bleu_nopunct`, `phobleu`, `chrf`,
        `phochrf`, `rouge1`, `rouge2`, `rougeL`, `phorouge1`, `phorouge2`, `phorougeL` and `phosim`.

    Example:
        >>> scores = score(["kyaa tum nhi aaoge"], ["Kya tum nahi aaoge?"])
        >>> scores["rouge1"], scores["phorouge1"]
        (50.0, 100.0)
    """
    overlap = overlap_scores(hypotheses, references, scheme=scheme)
    rouge = rouge_scores(hypotheses, references, scheme=scheme)
    return overlap | rouge | {"phosim": phosim(hypotheses, references)}


def sentence_scores(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> list[dict[str, Score]]:
    """The same scores as `score` returns, for each hypothesis by itself."""
    rows = zip(
        sentence_overlap(hypotheses, references, scheme=scheme),
        sentence_rouge(hypotheses, references, scheme=scheme),
        sentence_phosim(hypotheses, references),
        strict=True,
    )
    return [overlap | rouge | {"phosim": similarity} for overlap, rouge, similarity in rows]


@dataclass(frozen=True)
class Scorer:
    """A sacrebleu metric, applied after rewriting both hypotheses and references.

    Attributes:
        metric: The score s of Pho-s.
        rewrite: Makes the form of a text that is compared, such as its phonetic codes.
        form_name: What the signature calls that form.
    """

    metric: "Metric"
    rewrite: Callable[[str], str] = nfc
    form_name: str = "raw"

    def __call__(self, hypotheses: Sequence[str], references: References) -> Score:
        rows = self.statistics(hypotheses, references)
        return self.from_counts([sum(column) for column in zip(*rows, strict=True)])

    def statistics(self, hypotheses: Sequence[str], references: References) -> list[list[int]]:
        """A row of n-gram counts for each sentence. A corpus is scored from their sum."""
        rewritten = [
            [self.rewrite(reference) for reference in alternatives]
            for alternatives in reference_lists(hypotheses, references)
        ]
        # sacrebleu takes all first references, then all second ones, with None where there is none.
        streams = list(zip_longest(*rewritten))
        return self.metric._extract_corpus_statistics(list(map(self.rewrite, hypotheses)), streams)

    def from_counts(self, counts: Sequence[int]) -> Score:
        """The score of a row of `statistics`, or of a sum of rows."""
        value = self.metric._compute_score_from_stats(list(counts)).score
        name = type(self.metric).__name__.lower()
        signature = f"{name}|text:{self.form_name}|norm:nfc|{self.metric.get_signature()}"
        return Score(min(value, 100.0), signature)


def scorers(scheme: str = "soundex", sentence_level: bool = False) -> dict[str, Scorer]:
    """Every kind of BLEU and chrF, by name.

    Args:
        scheme: The phonetic codes of the Pho- scores.
        sentence_level: Whether BLEU leaves out the n-gram orders that a short text lacks.
    """
    from sacrebleu.metrics.bleu import BLEU  # only now, so that predicting starts sooner
    from sacrebleu.metrics.chrf import CHRF

    new_bleu = partial(BLEU, force=True, effective_order=sentence_level)
    codes = partial(scored_codes, scheme=scheme)
    return {
        "bleu": Scorer(new_bleu()),
        "bleu_uncased": Scorer(new_bleu(lowercase=True)),
        "bleu_nopunct": Scorer(new_bleu(lowercase=True, tokenize="none"), _bare_text, "nopunct"),
        "phobleu": Scorer(new_bleu(tokenize="none"), codes, scored_name(scheme)),
        "chrf": Scorer(CHRF()),
        "phochrf": Scorer(CHRF(), codes, scored_name(scheme)),
    }


def _bare_text(text: str) -> str:
    return " ".join(bare_words(text))


def overlap_scores(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> dict[str, Score]:
    """Every corpus BLEU and chrF, by name."""
    return {name: scorer(hypotheses, references) for name, scorer in scorers(scheme).items()}


def sentence_overlap(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> list[dict[str, Score]]:
    """Every BLEU and chrF of each sentence. BLEU leaves out n-gram orders that a sentence lacks."""
    columns = {
        name: [scorer.from_counts(row) for row in scorer.statistics(hypotheses, references)]
        for name, scorer in scorers(scheme, sentence_level=True).items()
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def rouge_scores(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> dict[str, Score]:
    """ROUGE-1, -2 and -L and their Pho- forms, averaged over sentences."""
    rows = sentence_rouge(hypotheses, references, scheme=scheme)
    return {
        name: Score(fmean(row[name] for row in rows), first_score.signature)
        for name, first_score in rows[0].items()
    }


def sentence_rouge(
    hypotheses: Sequence[str], references: References, *, scheme: str = "soundex"
) -> list[dict[str, Score]]:
    """Each sentence's ROUGE F-measures, between words and between phonetic codes."""

    def codes(text: str) -> list[str]:
        return scored_codes(text, scheme).split()

    lists = reference_lists(hypotheses, references)
    return [
        _best_rouge(hypothesis, alternatives, bare_words, prefix="", form_name="nopunct")
        | _best_rouge(hypothesis, alternatives, codes, prefix="pho", form_name=scored_name(scheme))
        for hypothesis, alternatives in zip(hypotheses, lists, strict=True)
    ]


def _best_rouge(
    hypothesis: str,
    references: Sequence[str],
    split: Callable[[str], list[str]],
    *,
    prefix: str,
    form_name: str,
) -> dict[str, Score]:
    """Each kind of ROUGE for a hypothesis, against the reference that gives the highest value."""
    words = split(hypothesis)
    by_reference = [_rouge_matches(words, split(reference)) for reference in references]
    return {
        prefix + name: Score(
            max(matches[name].f1 for matches in by_reference),
            f"{name}|text:{form_name}|norm:nfc|measure:f|refs:best|stem:no",
        )
        for name in by_reference[0]
    }


def _rouge_matches(hypothesis: list[str], reference: list[str]) -> dict[str, Matches]:
    return {
        "rouge1": Matches.between(hypothesis, reference),
        "rouge2": Matches.between(pairwise(hypothesis), pairwise(reference)),
        "rougeL": _matches_in_order(hypothesis, reference),
    }


def _matches_in_order(hypothesis: Sequence[str], reference: Sequence[str]) -> Matches:
    common = longest_common_subsequence(hypothesis, reference)
    return Matches(right=common, predicted=len(hypothesis), gold=len(reference))


def sentence_phosim(hypotheses: Sequence[str], references: References) -> list[Score]:
    """Each sentence's PhoSim, against the reference that gives the highest value."""
    lists = reference_lists(hypotheses, references)
    scores = []
    for hypothesis, alternatives in zip(hypotheses, lists, strict=True):
        codes = _phosim_codes(hypothesis)
        best = max(_similarity(codes, _phosim_codes(reference)) for reference in alternatives)
        scores.append(Score(best, _PHOSIM_SIGNATURE))
    return scores


def _phosim_codes(text: str) -> list[str]:
    return phonetic(text, "hinglish-1").split()


def _similarity(hypothesis: list[str], reference: list[str]) -> float:
    """PhoSim between two sentences, given as the codes of their words."""
    # Spaces are dropped, since people write both "kar ke" and "karke".
    hypothesis_letters = "".join(hypothesis)
    reference_letters = "".join(reference)
    grams = Matches.between(_letter_grams(hypothesis_letters), _letter_grams(reference_letters))
    in_order = _matches_in_order(hypothesis_letters, reference_letters)

    # Any word may be used once, or as often as the reference has it.
    free_uses = Counter(reference) | Counter(set(hypothesis))
    repeats = (Counter(hypothesis) - free_uses).total()
    stutters = max(_count_stutters(hypothesis) - _count_stutters(reference), 0)
    return (grams.f1 + in_order.f1) / 2 * _REPEAT_PENALTY**repeats * _STUTTER_PENALTY**stutters


def _letter_grams(letters: str) -> list[str]:
    """The n-grams of letters. A shorter text is a single n-gram, and an empty text has none."""
    starts = range(len(letters) - _GRAM_LETTERS + 1)
    return [letters[start : start + _GRAM_LETTERS] for start in starts] or letters.split()


def _count_stutters(codes: list[str]) -> int:
    return sum(code == next_code for code, next_code in pairwise(codes))
