"""Distillation of sentence embeddings (Reimers and Gurevych 2020; in neither of the two papers).

A multilingual sentence encoder knows what an English sentence means, but has hardly seen the matrix
language in Latin letters. Distillation teaches it that from parallel text, with no labels. The
teacher is the encoder as it came. It embeds the English sentence e as the mean of its last states:

    t(e) = mean_i teacher_i(e)

The student starts as its copy, and learns to give that embedding both to the translation m and to
e itself, so that it does not forget English:

    L = |s(m) - t(e)|^2 + |s(e) - t(e)|^2

Here s is the state of the first token, and not the mean, because that is what the stock
classification heads read. A classifier that learns from English rows on top of s then understands
their translations too. `stages/distill` trains with it, and `training/probing.py` starts such
a classifier.
"""

import torch
from torch import Tensor

from comix_pl.method.losses import Batch, EmbeddingTarget, LossOutput, first_tokens
from comix_pl.models.encoder import Encoder
from comix_pl.models.source import Source
from comix_pl.prediction.model import Sentences


@torch.no_grad()
def teacher_embeddings(model: Encoder, sentences: Sentences) -> Tensor:
    """t(e), [sentences, width], on the CPU. The model must not have been trained yet."""
    source = Source.of(model.tokenizer, sentences).to(model.net.device)
    states = model.states(source.encoded_by(model)).float()  # [sentences, length, width]
    is_token = source.attention_mask[..., None]
    return ((states * is_token).sum(1) / is_token.sum(1)).cpu()


def distillation_loss(model: Encoder, batch: Batch) -> LossOutput:
    """The mean squared distance of each text's first state from its `EmbeddingTarget`."""
    source, target = batch.source, batch.target
    assert isinstance(target, EmbeddingTarget)
    states = model.states(source.encoded_by(model, wanted=first_tokens(source)))
    distances = (states[:, 0].float() - target.embeddings).square().sum(1)  # [batch]
    return LossOutput(distances.mean(), len(distances))
