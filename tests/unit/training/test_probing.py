import numpy
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from comix_pl.training.off_topic import off_topic_level
from comix_pl.training.probing import probe_weights


def clusters(labels):
    torch.manual_seed(0)
    return functional.normalize(torch.eye(8)[labels] + 0.4 * torch.randn(len(labels), 8))


def test_a_probe_is_logistic_regression_and_the_centroids():
    labels = torch.arange(60) % 3
    embeddings = clusters(labels)
    weight, bias = probe_weights(embeddings, labels, 3)
    centroids = functional.normalize(
        torch.stack([embeddings[labels == n].sum(0) for n in range(3)])
    )
    with_ones = functional.pad(embeddings, (0, 1), value=1)
    stock = LogisticRegression(C=100, fit_intercept=False, tol=1e-8).fit(with_ones, labels).coef_
    ours = torch.column_stack([weight - 16 * centroids, bias])
    numpy.testing.assert_allclose(ours, stock, atol=0.05)


def test_a_label_without_rows_is_never_the_answer():
    labels = torch.arange(20) % 2
    embeddings = clusters(labels)
    logits = functional.linear(embeddings, *probe_weights(embeddings, labels, 3))
    assert logits.isfinite().all()
    assert set(logits.argmax(1).tolist()) == {0, 1}


def test_a_multi_label_probe_decides_each_label_at_zero():
    flags = torch.tensor([[1, 0], [0, 1], [1, 1], [0, 0]]).bool().repeat(5, 1)
    embeddings = flags.float()
    logits = functional.linear(embeddings, *probe_weights(embeddings, flags, 2))
    assert torch.equal(logits > 0, flags)


@pytest.mark.parametrize("shift", [0, -30])
def test_the_off_topic_level_lies_between_right_labels_and_runners_up(shift):
    labels = numpy.arange(40) % 4
    logits = numpy.random.default_rng(0).normal(size=(40, 4)) + 10 * numpy.eye(4)[labels] + shift
    assert 3 < off_topic_level(logits, labels) - shift < 7


def test_there_is_a_level_even_if_no_answer_is_right():
    assert numpy.isfinite(off_topic_level(numpy.array([[0.0, 1.0]]), numpy.array([0])))
