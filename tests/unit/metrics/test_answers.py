import pytest

from comix_pl import ComixError
from comix_pl.metrics.answers import answer_scores, f1_interval


@pytest.mark.parametrize(
    ("prediction", "answers", "em", "f1"),
    [
        ("Nayi  Dilli.", ["Mumbai", "nayi dilli"], 100, 100),
        ("dilli mein", ["dilli", "nayi dilli mein"], 0, 80),
        ("dilli nayi", ["nayi dilli"], 0, 100),
        ("kal kal", ["kal"], 0, 200 / 3),
        ("U.S. $1,000", ["us 1000"], 100, 100),
        # Unicode
        ("दिल्ली।", ["दिल्ली"], 100, 100),
        ("¿QUÉ?", ["que\u0301"], 100, 100),
        ("\u095bरा", ["\u091c\u093cरा"], 100, 100),
        ("क्\u200dषमा\u200b", ["क्षमा"], 100, 100),
        ("काम", ["कम"], 0, 0),
        ("año", ["ano"], 0, 0),
        # Articles
        ("The Taj Mahal", ["Taj Mahal"], 100, 100),
        ("gaye", ["gaye the"], 0, 200 / 3),
        ("Madrid", ["a Madrid"], 0, 200 / 3),
        ("the", ["an"], 0, 0),
        # No answer
        (" ", [], 100, 100),
        ("dilli", [], 0, 0),
        ("the", [], 0, 0),
        (".", [], 0, 0),
        ("", ["dilli", ""], 0, 0),
        ("", ["%"], 0, 0),
        ("%", ["%"], 100, 100),
    ],
)
def test_by_hand(prediction, answers, em, f1):
    scores = answer_scores([prediction], [answers])
    assert (scores["em"], scores["f1"]) == pytest.approx((em, f1))


@pytest.mark.parametrize(
    ("prediction", "answer", "em", "f1"),
    [
        ("gaye", "gaye the", 100, 100),
        ("an old, red fort", "A Red Fort", 0, 80),
        ("घर", "घर।", 0, 0),
    ],
)
def test_squad_s_own_scores_by_hand(prediction, answer, em, f1):
    scores = answer_scores([prediction], [[answer]])
    assert (scores["squad_em"], scores["squad_f1"]) == pytest.approx((em, f1))
    assert scores["squad_f1"] != pytest.approx(scores["f1"])


def test_scores_are_means_over_questions():
    scores = answer_scores(["x", "x y z", "x"], [["x"], ["x"], []])
    assert (scores["em"], scores["f1"]) == pytest.approx((100 / 3, 50))


def test_interval_is_seeded_and_near_the_binomial_one():
    arguments = ["x", "y"] * 200, [["x"]] * 400, list(map(str, range(400)))
    interval = f1_interval(*arguments)
    assert interval == f1_interval(*arguments)
    assert interval == pytest.approx({"f1_low": 45.1, "f1_high": 54.9}, abs=0.7)


def test_interval_resamples_whole_groups():
    predicted, gold = ["x", "y"] * 50, [["x"]] * 100
    assert f1_interval(predicted, gold, predicted) == {"f1_low": 0, "f1_high": 100}
    alike = [str(n // 2) for n in range(100)]
    assert f1_interval(predicted, gold, alike) == {"f1_low": 50, "f1_high": 50}


def test_one_group_bounds_nothing():
    assert f1_interval(["x", "y"], [["x"], ["x"]], ["g", "g"]) == {"f1_low": 0, "f1_high": 100}


@pytest.mark.parametrize(("predicted", "gold"), [(["x"], [["x"], ["y"]]), ([], []), (["x"], ["x"])])
def test_bad_shapes_are_refused(predicted, gold):
    with pytest.raises(ComixError):
        answer_scores(predicted, gold)


def test_every_question_needs_a_group():
    with pytest.raises(ComixError, match="1 predictions but 2 groups"):
        f1_interval(["x"], [["x"]], ["g", "h"])
