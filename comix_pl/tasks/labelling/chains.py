"""Decode sentences' tags under a linear-chain CRF, with their probabilities."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from torchcrf import CRF

_CELLS = 20_000  # words in a batch, with padding


def packed(crf: CRF) -> Tensor:
    """[labels + 2, labels]: the transitions, then the scores of a first tag and of a last."""
    ends = torch.stack([crf.start_transitions, crf.end_transitions])
    return torch.cat([crf.transitions, ends]).detach().cpu()


def _unpacked(transitions: Tensor) -> CRF:
    with torch.device("meta"):
        crf = CRF(transitions.size(1), batch_first=True)
    names = "transitions", "start_transitions", "end_transitions"
    own = transitions.clone()
    crf.load_state_dict(dict(zip(names, (own[:-2], own[-2], own[-1]), strict=True)), assign=True)
    return crf.requires_grad_(False)


def batches(logits: Sequence[Tensor]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
    """The sentences that have words, by length: their numbers, padded logits and mask."""
    todo = sorted((n for n, own in enumerate(logits) if len(own)), key=lambda n: -len(logits[n]))
    while todo:
        count = max(_CELLS // len(logits[todo[0]]), 1)
        numbers, todo = todo[:count], todo[count:]
        padded = pad_sequence([logits[number] for number in numbers], batch_first=True)
        lengths = torch.tensor([len(logits[number]) for number in numbers])
        yield numbers, padded, torch.arange(padded.size(1)) < lengths[:, None]


def log_likelihood(logits: Tensor, tags: Tensor, mask: Tensor, transitions: Tensor) -> float:
    return float(_unpacked(transitions)(logits, tags, mask, "sum"))


@torch.inference_mode(False)
@torch.enable_grad()
def decode(logits: Sequence[Tensor], transitions: Tensor) -> list[tuple[list[int], float, Tensor]]:
    """For each sentence: the best tags, their probability, and [words, labels] marginals."""
    crf, labels = _unpacked(transitions), transitions.size(1)
    found = [(list[int](), 1.0, torch.zeros(0, labels))] * len(logits)
    for numbers, padded, mask in batches(logits):
        paths = crf.decode(padded, mask)
        tags = pad_sequence(list(map(torch.tensor, paths)), batch_first=True)
        likelihoods = crf(padded.requires_grad_(), tags, mask, "none")
        # The gradient of a path's log-likelihood is its own tags less the marginals.
        [gradient] = torch.autograd.grad(likelihoods.sum(), padded)
        marginals = (functional.one_hot(tags, labels) - gradient).clamp(0, 1)
        chances = likelihoods.detach().exp().clamp(max=1).tolist()
        for number, path, chance, rows in zip(numbers, paths, chances, marginals, strict=True):
            found[number] = path, chance, rows[: len(path)]
    return found
