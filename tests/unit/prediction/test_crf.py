"""CRF decoding, checked against a count of every path."""

from itertools import pairwise, product

import pytest
import torch

from comix_pl.prediction.crf import decode


def test_paths_and_marginals_are_those_of_counting_every_path():
    torch.manual_seed(0)
    sentences = [torch.randn(length, 3) for length in (4, 0, 1, 2, 4)]
    transitions = torch.randn(5, 3)
    decoded = decode([logits.numpy() for logits in sentences], transitions.numpy())
    for logits, (tags, probability, marginals) in zip(sentences, decoded, strict=True):
        if not len(logits):
            assert tags == []
            continue
        paths = list(product(range(3), repeat=len(logits)))
        scores = [
            logits[range(len(path)), path].sum()
            + transitions[3, path[0]]
            + transitions[4, path[-1]]
            + sum(transitions[step] for step in pairwise(path))
            for path in paths
        ]
        probabilities = torch.stack(scores).softmax(0)
        assert tuple(tags) == paths[probabilities.argmax()]
        assert probability == pytest.approx(float(probabilities.max()), abs=1e-5)
        counted = (torch.eye(3)[torch.tensor(paths)] * probabilities[:, None, None]).sum(0)
        torch.testing.assert_close(torch.from_numpy(marginals), counted, atol=1e-5, rtol=0)
