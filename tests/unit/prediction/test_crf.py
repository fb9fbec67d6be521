from itertools import pairwise, product

import pytest
import torch

from comix_pl.prediction.crf import decode


def test_paths_and_marginals_are_those_of_counting_every_path():
    torch.manual_seed(0)
    logits, transitions = [torch.randn(n, 3) for n in (4, 0, 1, 2, 4)], torch.randn(5, 3)
    decoded = decode([own.numpy() for own in logits], transitions.numpy())
    for own, (path, chance, marginals) in zip(logits, decoded, strict=True):
        if not len(own):
            assert path == []
            continue
        paths = list(product(range(3), repeat=len(own)))
        scores = [
            own[range(len(p)), p].sum()
            + transitions[3, p[0]]
            + transitions[4, p[-1]]
            + sum(transitions[step] for step in pairwise(p))
            for p in paths
        ]
        chances = torch.stack(scores).softmax(0)
        assert (tuple(path), chance) == (
            paths[chances.argmax()],
            pytest.approx(float(chances.max()), abs=1e-5),
        )
        counted = (torch.eye(3)[torch.tensor(paths)] * chances[:, None, None]).sum(0)
        torch.testing.assert_close(torch.from_numpy(marginals), counted, atol=1e-5, rtol=0)
