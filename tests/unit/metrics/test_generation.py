import math
import pickle
from random import Random

import pytest
import sacrebleu
from tiny import sample_text

from comix_pl import ComixError, metrics
from comix_pl.metrics import cmi
from comix_pl.metrics.generation import overlap_scores, sentence_scores
from comix_pl.metrics.torch import CorpusScores


def corpus(seed):
    random = Random(seed)
    references = random.sample(sample_text(), 30)
    return [
        " ".join(w for w in text.split() if random.random() < 0.8) for text in references
    ], references


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_sacrebleus(seed):
    hypotheses, references = corpus(seed)
    scores = metrics.score(hypotheses, references)
    assert scores["bleu"] == sacrebleu.corpus_bleu(hypotheses, [references]).score
    assert (
        scores["bleu_uncased"]
        == sacrebleu.corpus_bleu(hypotheses, [references], lowercase=True).score
    )
    assert scores["chrf"] == sacrebleu.corpus_chrf(hypotheses, [references]).score
    second = [text.lower() for text in hypotheses]
    both = list(zip(references, second, strict=True))
    assert (
        metrics.bleu(hypotheses, both)
        == sacrebleu.corpus_bleu(hypotheses, [references, second]).score
    )
    each = [row["bleu"] for row in sentence_scores(hypotheses, references)]
    assert each == pytest.approx(
        [sacrebleu.sentence_bleu(h, [r]).score for h, r in zip(hypotheses, references, strict=True)]
    )


def test_batches_sum_to_the_corpus_score():
    hypotheses, references = corpus(0)
    metric = CorpusScores()
    for start in range(0, 30, 7):
        metric.update(hypotheses[start : start + 7], references[start : start + 7])
    assert {k: float(v) for k, v in metric.compute().items()} == overlap_scores(
        hypotheses, references
    )


def test_phobleu_forgives_spelling_case_and_punctuation():
    scores = metrics.score(["Kyaa, tum nhi bohot khush?"], ["kya tum nahi bahut khush"])
    assert scores["phobleu"] == pytest.approx(100)
    assert scores["bleu"] < 15
    assert "text:soundex" in scores["phobleu"].signature
    assert pickle.loads(pickle.dumps(scores["bleu"])).signature == scores["bleu"].signature


def test_phobleu_by_hand():
    # 4/5, 3/4, 2/3 and 1/2 of the n-grams match, and the reference has six words.
    expected = 100 * math.exp(1 - 6 / 5) * (1 / 5) ** 0.25
    assert metrics.phobleu(
        ["kia tum ghar nhi gaye"], ["kya tum ghar nahi ja rahe"]
    ) == pytest.approx(expected)


def test_no_punctuation_bleu_is_uncased():
    assert metrics.score(["Tum, kal ghar aana!"], ["tum kal ghar aana"])[
        "bleu_nopunct"
    ] == pytest.approx(100)


def test_cmi_by_hand():
    assert metrics.cmi([["hi", "hi", "hi", "en", None], ["en"], [None]]) == pytest.approx(25 / 3)


@pytest.mark.parametrize(
    ("hypotheses", "references"), [(["a", "b"], [["a", "b"]]), ([], []), ("ab", "ab")]
)
def test_shapes_that_would_score_wrongly_are_refused(hypotheses, references):
    with pytest.raises(ComixError):
        metrics.bleu(hypotheses, references)


def test_cmi_refuses_one_sentence_without_its_list():
    with pytest.raises(ComixError, match="for each sentence"):
        cmi(["hi", "en"])
