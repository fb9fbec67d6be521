"""The linear model's features, and how its weights are fitted."""

import math
from dataclasses import replace

import numpy
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from comix_pl.examples import Labelled, Tokens
from comix_pl.prediction.linear import text_features, untrained_model
from comix_pl.prediction.model import LinearOnly
from comix_pl.prediction.tasks.classification import TextClassifier
from comix_pl.training.continuing import weight_change
from comix_pl.training.linear import (
    _feature_scales,
    as_csr,
    fit_classifiers,
    fit_linear,
    fit_taggers,
)

TEXTS = ["khana mast mast tha", "khana bekar tha", "film mast hai", "film bekar hai yaar"]


def test_the_features_are_scikit_learn_s_tf_idf():
    model = next(fit_classifiers([[text] for text in TEXTS], ["a", "b", "a", "b"], "ab"))
    ours = as_csr(model.table([text_features([text]) for text in TEXTS])).toarray()
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True
    )
    theirs = numpy.hstack(
        [vectorizer.fit_transform(TEXTS).toarray() for vectorizer in (words, characters)]
    )
    assert ours @ ours.T == pytest.approx(theirs @ theirs.T, abs=1e-5)


def test_a_label_that_training_lacks_is_never_given():
    for model in fit_classifiers([[text] for text in TEXTS], ["a", "b", "a", "b"], "abc"):
        assert model.text_logits([["mast"], ["bekar"]]).argmax(1).tolist() == [0, 1]
    for model in fit_taggers([Tokens(("Riya", "aayi"), ("N", "V"))] * 5, ["N", "V", "X"]):
        logits, blank = model.word_logits([["Riya", "aayi"], []])
        assert (logits.argmax(1).tolist(), blank.shape) == ([0, 1], (0, 3))


def test_a_feature_counts_by_what_it_tells_of_the_label():
    table = csr_array([[1.0, 1, 0], [1, 1, 0], [1, 0, 1], [1, 0, 1]])
    # Half of all occurrences are in the label's texts. Smoothed, 4 in 6 of the second feature's.
    scales = _feature_scales(table, numpy.array([True, True, False, False]))
    assert scales == pytest.approx([0, 2**0.5, 2**0.5])


def test_a_common_label_leads_by_less_than_its_share():
    texts, labels = [["theek"]] * 600, ["a"] * 500 + ["b"] * 100
    model = next(fit_classifiers(texts, labels, "ab", [0.05]))
    common, rare = model.text_logits([["theek"]])[0]
    assert 0 < common - rare < 5  # unweighted machines would have margins of 2/3, which make 5.3


def test_an_update_by_hand():
    """One feature of value one and stiffness one, with D = (d, -d): d = 1 - sigmoid(2d)."""
    linear = replace(untrained_model(True, 2), features=numpy.array([7], numpy.uint64))
    targets = numpy.array([[True, False]])
    change = weight_change(linear, [[[7]]], numpy.zeros((1, 2)), targets, numpy.ones(1), False)
    assert change[0] == pytest.approx([0.3374, -0.3374], abs=1e-3)


def test_a_linear_model_of_english_rows_counts_by_the_words_that_it_knows():
    rows = [Labelled("good nice fine film", "yes"), Labelled("bad poor dull film", "no")]
    task = TextClassifier(LinearOnly())
    task.model.blend = plain = fit_linear(task, rows, [], steps=())

    def log_odds(blend, text):
        task.model.blend = blend
        no, yes = task.explain([text])[0].probabilities
        return math.log(yes / no)

    english = replace(plain, has_english_rows=True)
    for text, weight in {"good nice film": 1, "good nice hai yeh bhi": (0.4 / 0.8) ** 2}.items():
        assert log_odds(english, text) == pytest.approx(weight * log_odds(plain, text))
