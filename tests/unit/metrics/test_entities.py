from random import Random

import pytest
from seqeval import metrics as seqeval
from seqeval.scheme import BILOU, IOBES

from comix_pl import ComixError
from comix_pl.metrics.entities import tag_scores
from comix_pl.metrics.labels import label_scores


def test_by_hand():
    # The person is cut short, the stray I-LOC is right, and the second place is made up.
    predicted = [["B-PER", "O", "O", "I-LOC"], ["B-LOC", "O"]]
    gold = [["B-PER", "I-PER", "O", "B-LOC"], ["O", "O"]]
    assert tag_scores(predicted, gold) == pytest.approx(
        {
            "f1_entity": 40,
            "precision": 100 / 3,
            "recall": 50,
            "f1_weighted": 100 * (1 + 3 * 2 / 3) / 6,  # B-PER scores 1, and O 2/3
            "accuracy": 50,
        }
    )


def test_entities_end_with_their_sentence():
    assert tag_scores([["B-PER"], [], ["I-PER"]], [["B-PER"], [], ["B-PER"]])["f1_entity"] == 100


def test_predicting_no_entity_scores_zero():
    scores = tag_scores([["O", "O"]], [["B-PER", "O"]])
    assert scores["f1_entity"] == scores["precision"] == scores["recall"] == 0


def test_other_tag_sets_are_scored_by_word():
    scores = tag_scores([["hi", "en"], ["en"]], [["hi", "hi"], ["en"]])
    assert scores == label_scores(["hi", "en", "en"], ["hi", "hi", "en"])
    assert "over:words" in scores["f1_macro"].signature


def test_an_entity_that_is_not_closed_is_none_in_bilou():
    scores = tag_scores([["B-PER", "O", "O", "U-LOC"]], [["B-PER", "L-PER", "O", "U-LOC"]])
    assert (scores["precision"], scores["recall"]) == (100, 50)
    assert scores["f1_entity"] == pytest.approx(200 / 3)
    assert "mode:strict" in scores["f1_entity"].signature


@pytest.mark.parametrize(("prefixes", "scheme"), [("BI", None), ("BIES", IOBES), ("BILU", BILOU)])
@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_seqevals(seed, prefixes, scheme):
    random = Random(seed)
    tags = ["O", "O", *(f"{prefix}-{kind}" for prefix in prefixes for kind in ("PER", "ORG-X"))]
    gold = [random.choices(tags, k=random.randint(0, 8)) for _ in range(40)]
    predicted = [[t if random.random() < 0.7 else random.choice(tags) for t in s] for s in gold]
    scores, how = tag_scores(predicted, gold), {"mode": scheme and "strict", "scheme": scheme}
    theirs = seqeval.f1_score, seqeval.precision_score, seqeval.recall_score
    for name, score in zip(("f1_entity", "precision", "recall"), theirs, strict=True):
        assert scores[name] == pytest.approx(100 * score(gold, predicted, **how))


@pytest.mark.parametrize(
    ("predicted", "gold"),
    [
        ([["O"]], [["O"], ["O"]]),
        ([["O", "O"], ["O"]], [["O"], ["O", "O"]]),
        (["B-PER"], ["B-LOC"]),
        ([[]], [[]]),
        ([], []),
    ],
)
def test_bad_shapes_are_refused(predicted, gold):
    with pytest.raises(ComixError):
        tag_scores(predicted, gold)
