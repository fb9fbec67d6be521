import pytest
import torch

from comix_pl.method.distillation import distillation_loss, teacher_embeddings
from comix_pl.method.losses import Batch, EmbeddingTarget
from comix_pl.models.source import Source

TEXTS = "Sit here.", "Where did you keep the keys of the car?"


def stock_states(model, text):
    return model.base(**model.tokenizer.subwords(text, return_tensors="pt")).last_hidden_state[0]


@pytest.mark.parametrize("kind", ["bert", "distilbert", "modernbert"])
def test_the_teacher_is_the_stock_model_s_mean_state_whatever_the_padding(load, kind):
    model = load(kind)
    sentences = [model.tokenizer.words(text.split()) for text in TEXTS]
    alone = [model.base(**model.inputs([words])).last_hidden_state[0] for words in sentences]
    expected = torch.stack([states.mean(0) for states in alone])
    torch.testing.assert_close(teacher_embeddings(model, sentences), expected)


def test_the_loss_is_the_first_state_s_squared_distance(load):
    model = load("bert")
    firsts = torch.stack([stock_states(model, text)[0] for text in TEXTS]).detach()
    offsets = torch.zeros_like(firsts)
    offsets[0, :2] = torch.tensor([3.0, 4.0])
    offsets[1, 0] = 1.0
    source = Source.of(model.tokenizer, [model.tokenizer.words(text.split()) for text in TEXTS])
    output = distillation_loss(model, Batch(source, EmbeddingTarget(firsts + offsets)))
    assert output.loss.item() == pytest.approx((25 + 1) / 2, abs=1e-3)
