"""Fit a classifier's output layer to the frozen encoder, before fine-tuning starts.

A random layer sends large gradients into the encoder, which then loses what it knew of text unlike
the training rows, such as their translations (Kumar et al. 2022). So the layer starts as a logistic
regression on the encoder's embeddings x, which are scaled to a mean length of 1:

    W, b = argmin  sum_i -log p(label_i | W x_i + b)  +  |W|^2 / (2 C)

To each label's weights is added the direction of its rows' mean embedding. That steadies labels
with few rows. It also makes a logit say how near a text is to the label's rows, and not only which
label is nearest, so that a low top logit marks a text as off topic.
"""

from collections.abc import Sequence
from random import Random

import numpy
import torch
from torch import Tensor, nn
from torch.nn import functional

from comix_pl.models.encoder import Encoder
from comix_pl.prediction.tasks.labelling import AnyLabelling
from comix_pl.prediction.windows import Window

_COST = 100.0  # C
_CENTROID_WEIGHT = 16.0
_MOST_ROWS = 3000
_BATCH = 64
_ITERATIONS = 200


def fit_probe(model: Encoder, task: AnyLabelling, windows: Sequence[Window]) -> None:
    """Set the output layer of the model's new head for a classifier's task.

    Args:
        model: The encoder, with that head.
        task: The task, on that model.
        windows: The training rows.
    """
    pooler = getattr(getattr(model.base, "pooler", None), "dense", None)
    if pooler:  # distillation trained the state below it, so let that state through
        nn.init.eye_(pooler.weight)
        nn.init.zeros_(pooler.bias)
    rows = Random(0).sample(list(windows), min(len(windows), _MOST_ROWS))
    rows.sort(key=lambda window: model.tokenizer.source_length(window.words))
    embeddings = _output_layer_inputs(model, task.name, rows)  # [rows, width]
    labels = torch.tensor(numpy.array([task.target(window)[0] for window in rows]))
    mean_length = embeddings.norm(dim=1).mean()
    weight, bias = probe_weights(embeddings / mean_length, labels, len(task.labels))
    layer = model.heads[task.name].output_layer
    layer.weight.data.copy_(weight / mean_length)
    if layer.bias is not None:
        layer.bias.data.copy_(bias)


@torch.enable_grad()
def probe_weights(embeddings: Tensor, labels: Tensor, label_count: int) -> tuple[Tensor, Tensor]:
    """W, [labels, width], and b, [labels].

    Args:
        embeddings: [rows, width].
        labels: [rows] numbers; or for multi-label data [rows, labels] flags. Those get no
            centroids, which would make every label likelier.
        label_count: How many labels there are, with any that no row has.
    """
    weight = torch.zeros(label_count, embeddings.size(1), requires_grad=True)
    bias = torch.zeros(label_count, requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [weight, bias], max_iter=_ITERATIONS, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = functional.linear(embeddings, weight, bias)
        if labels.ndim == 1:
            fit = functional.cross_entropy(logits, labels, reduction="sum")
        else:
            fit = functional.binary_cross_entropy_with_logits(
                logits, labels.float(), reduction="sum"
            )
        total = fit + (weight.square().sum() + bias.square().sum()) / (2 * _COST)
        total.backward()
        return total.detach()

    optimizer.step(loss)
    if labels.ndim > 1:
        return weight.detach(), bias.detach()
    sums = torch.zeros_like(weight).index_add(0, labels, embeddings)
    return weight.detach() + _CENTROID_WEIGHT * functional.normalize(sums), bias.detach()


def _output_layer_inputs(model: Encoder, task: str, rows: Sequence[Window]) -> Tensor:
    """[rows, width]: what the head's output layer reads of each row, without dropout."""
    batches: list[Tensor] = []
    layer = model.heads[task].output_layer
    model.eval()
    with layer.register_forward_pre_hook(lambda _, inputs: batches.append(inputs[0].cpu())):
        for start in range(0, len(rows), _BATCH):
            model.logits(task, [window.words for window in rows[start : start + _BATCH]])
    return torch.cat(batches)
