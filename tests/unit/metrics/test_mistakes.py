import numpy
import pytest
from sklearn.metrics import accuracy_score, f1_score

from comix_pl.examples import Labelled, MultiLabelled, Tokens
from comix_pl.metrics.labels import label_set_scores
from comix_pl.metrics.mistakes import breakdown
from comix_pl.metrics.tallies import tally
from comix_pl.text.pairs import load_pair


def test_a_classifier_s_breakdown_by_hand():
    examples = [Labelled(str(n), label) for n, label in enumerate("aaab")]
    report = breakdown(["a", "b", "b", "b"], examples, [0.9, 0.6, 0.8, 0.7])
    assert report["by_label"]["b"] == {"precision": 100 / 3, "recall": 100, "f1": 50, "support": 1}
    assert report["confused"] == [{"label": "a", "prediction": "b", "count": 2}]
    assert [mistake["text"] for mistake in report["mistakes"]] == ["2", "1"]


def test_a_tagger_is_scored_by_entity_type():
    example = Tokens(("a", "b", "c"), ("B-X", "I-X", "B-Y"))
    by_type = breakdown([["B-X", "O", "B-Y"]], [example], [0.5])["by_label"]
    assert {label: (scores["f1"], scores["support"]) for label, scores in by_type.items()} == {
        "X": (0, 1),
        "Y": (100, 1),
    }


@pytest.mark.parametrize("seed", range(3))
def test_multi_label_scores_are_scikit_learn_s(seed):
    gold, predicted = numpy.random.default_rng(seed).random((2, 30, 3)) < 0.4
    sets = [
        [[n for n, has in zip("abc", row, strict=True) if has] for row in side]
        for side in (predicted, gold)
    ]
    expected = {
        f"f1_{mean}": f1_score(gold, predicted, average=mean)
        for mean in ("micro", "macro", "weighted")
    }
    examples = [MultiLabelled("", "", tuple(labels)) for labels in sets[1]]
    for name, value in (expected | {"accuracy": accuracy_score(gold, predicted)}).items():
        assert label_set_scores(*sets)[name] == pytest.approx(100 * value)
        assert tally(name, sets[0], examples, load_pair("hi-en"))(
            numpy.ones(30, int)
        ) == pytest.approx(100 * value)
