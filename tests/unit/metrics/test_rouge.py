from random import Random
from statistics import fmean
from types import SimpleNamespace

import pytest
from rouge_score.rouge_scorer import RougeScorer

from comix_pl import ComixError, metrics
from comix_pl.metrics.generation import rouge_scores, sentence_scores
from comix_pl.text.phonetics import phonetic

NAMES = ["rouge1", "rouge2", "rougeL"]


def test_by_hand():
    # Of 4 and 5 words, 3 match, 2 of them in order. By sound, all 4 match, 3 of them in order.
    assert rouge_scores(["Kal tum ghar nhi!"], ["tum ghar nahi aaye kal"]) == pytest.approx(
        {
            "rouge1": 200 * 3 / 9,
            "rouge2": 200 * 1 / 7,
            "rougeL": 200 * 2 / 9,
            "phorouge1": 200 * 4 / 9,
            "phorouge2": 200 * 2 / 7,
            "phorougeL": 200 * 3 / 9,
        }
    )


def test_other_scripts_are_kept():
    assert set(rouge_scores(["मैं घर गया।"], ["मैं घर गया"]).values()) == {100}
    assert rouge_scores(["काम"], ["कम"])["rouge1"] == 0


@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_rouge_scores(seed):
    random = Random(seed)

    def text():
        words = ["nahi", "nhi", "kya", "ghar", "घर", "año", "42"]
        return " ".join(random.choices(words, k=random.randint(0, 15)))

    hypotheses = [text() for _ in range(20)]
    references = [[text() for _ in range(random.randint(1, 3))] for _ in hypotheses]
    corpus, rows = metrics.score(hypotheses, references), sentence_scores(hypotheses, references)
    for prefix, split in {"": str.split, "pho": lambda text: phonetic(text).split()}.items():
        scorer = RougeScorer(NAMES, tokenizer=SimpleNamespace(tokenize=split))
        theirs = list(map(scorer.score_multi, references, hypotheses))
        for name in NAMES:
            expected = [100 * row[name].fmeasure for row in theirs]
            assert [row[prefix + name] for row in rows] == pytest.approx(expected)
            assert corpus[prefix + name] == pytest.approx(fmean(expected))


@pytest.mark.parametrize(
    ("hypotheses", "references"), [(["a", "b"], [["a", "b"]]), ([], []), ("a", "a"), (["a"], [[]])]
)
def test_bad_shapes_are_refused(hypotheses, references):
    with pytest.raises(ComixError):
        rouge_scores(hypotheses, references)
