from random import Random

import pytest
from sklearn import metrics as sklearn

from comix_pl import ComixError
from comix_pl.metrics.labels import confusion, label_scores

PREDICTED = ["pos", "pos", "neg", "neg", "mixed"]
GOLD = ["pos", "pos", "pos", "neg", "neu"]


def test_by_hand():
    # F1 is 4/5 for pos, 2/3 for neg, and 0 for neu and mixed.
    assert label_scores(PREDICTED, GOLD) == pytest.approx(
        {
            "accuracy": 60,
            "f1_weighted": 100 * (3 * 4 / 5 + 2 / 3) / 5,
            "f1_micro": 60,
            "f1_macro": 100 * (4 / 5 + 2 / 3) / 4,
            "precision": 100 * (3 + 1 / 2) / 5,
            "recall": 60,
        }
    )


def test_confusion_is_square_and_sorted():
    table = confusion(PREDICTED, GOLD)
    assert list(table) == ["mixed", "neg", "neu", "pos"]
    assert all(list(row) == list(table) for row in table.values())
    assert table["pos"] == {"mixed": 0, "neg": 1, "neu": 0, "pos": 2}


@pytest.mark.parametrize("seed", range(20))
def test_scores_equal_scikit_learns(seed):
    random = Random(seed)
    size = random.randint(1, 30)
    predicted, gold = random.choices("abcd", k=size), random.choices("bcde", k=size)
    expected = {"accuracy": sklearn.accuracy_score(gold, predicted)}
    for mean in ("micro", "macro", "weighted"):
        expected[f"f1_{mean}"] = sklearn.f1_score(gold, predicted, average=mean, zero_division=0)
    expected["precision"], expected["recall"], *_ = sklearn.precision_recall_fscore_support(
        gold, predicted, average="weighted", zero_division=0
    )
    assert label_scores(predicted, gold) == pytest.approx({k: 100 * v for k, v in expected.items()})


@pytest.mark.parametrize("function", [label_scores, confusion])
@pytest.mark.parametrize(("predicted", "gold"), [(["a"], ["a", "b"]), ([], []), ("ab", "ab")])
def test_bad_shapes_are_refused(function, predicted, gold):
    with pytest.raises(ComixError):
        function(predicted, gold)
