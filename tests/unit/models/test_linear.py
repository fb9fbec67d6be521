import numpy
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from comix_pl.examples import Tokens
from comix_pl.models.linear.features import text_features
from comix_pl.models.linear.fitting import classifiers, taggers
from comix_pl.models.linear.model import tfidf

TEXTS = ["khana mast mast tha", "khana bekar tha", "film mast hai", "film bekar hai yaar"]


def test_the_features_are_scikit_learn_s_tf_idf():
    model = next(classifiers([[text] for text in TEXTS], ["a", "b", "a", "b"], "ab"))
    ours = tfidf([text_features([text]) for text in TEXTS], model.features, model.idf).toarray()
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True
    )
    theirs = numpy.hstack([own.fit_transform(TEXTS).toarray() for own in (words, characters)])
    assert ours @ ours.T == pytest.approx(theirs @ theirs.T, abs=1e-5)


def test_a_label_that_training_lacks_is_never_given():
    for model in classifiers([[text] for text in TEXTS], ["a", "b", "a", "b"], "abc"):
        assert model.text_logits([["mast"], ["bekar"]]).argmax(1).tolist() == [0, 1]
    for model in taggers([Tokens(("Riya", "aayi"), ("N", "V"))] * 5, ["N", "V", "X"]):
        logits, blank = model.word_logits([["Riya", "aayi"], []])
        assert (logits.argmax(1).tolist(), blank.shape) == ([0, 1], (0, 3))
