"""BERT, DistilBERT, RoBERTa, XLM-R and ALBERT against their stock classes."""

from random import Random

import pytest
import torch
import transformers
from tiny import ENCODERS, PAPER_EXAMPLE, loss_of, sample_text

from comix_pl.method.dkga import Bilingual, Guide, GuidedAttention, dkga_batch
from comix_pl.method.losses import Batch
from comix_pl.method.mlm import mlm_batch
from comix_pl.method.phonetic import add_phonetic_channel
from comix_pl.models.opening import open_model
from comix_pl.models.source import IGNORE, Source
from comix_pl.models.vocabulary import RowsInUse, WholeVocabulary
from comix_pl.prediction.model import HeadConfig
from comix_pl.prediction.tasks.classification import NLI
from comix_pl.prediction.windows import Window

PAIRS = [("Main aaj aur kapde kharidunga.", "Kapde chahiye"), ("Yahan baitho", "ok")]
SHAPES = [
    HeadConfig("SequenceClassification", ("a", "b", "c")),
    HeadConfig("TokenClassification", ("a", "b")),
    HeadConfig("QuestionAnswering"),
]
every_family = pytest.mark.parametrize("kind", ENCODERS)


def source_of(model):
    task = NLI(model, limit=64)
    return Source.of(model.tokenizer, [task.read(pair)[0].words for pair in PAIRS])


def masked_batch(model):
    windows = [Window(model.tokenizer.words(text.split())) for text in sample_text()[:6]]
    return mlm_batch(model.tokenizer, windows, 0.3, Random(0))


def stock_logits(output):
    if "logits" in output:
        return output.logits
    return torch.stack([output.start_logits, output.end_logits], -1)


@every_family
def test_input_is_the_stock_tokenizers(load, kind):
    model = load(kind)
    stock = model.tokenizer.subwords(*map(list, zip(*PAIRS, strict=True)), padding=True)
    assert {name: ids.tolist() for name, ids in source_of(model).inputs.items()} == dict(stock)


@every_family
def test_states_and_mlm_loss_are_the_stock_models(load, kind):
    model = load(kind)
    source = source_of(model)
    torch.testing.assert_close(
        source.encoded_by(model)[source.attention_mask],
        model.base(**source.inputs).last_hidden_state[source.attention_mask],
    )
    batch = masked_batch(model)
    stock = model.net(**batch.source.inputs, labels=batch.target.labels).loss
    torch.testing.assert_close(loss_of(batch, model, WholeVocabulary(model.net)).loss, stock)


@every_family
@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.kind)
@pytest.mark.parametrize("channel", [None, "open"])
def test_auto_classes_open_a_saved_head_and_give_its_logits(load, tmp_path, kind, shape, channel):
    model = load(kind, channel)
    model.set_heads({"task": shape}, "task")
    model.save(tmp_path)
    auto = getattr(transformers, f"AutoModelFor{shape.kind}")
    net, report = auto.from_pretrained(tmp_path, output_loading_info=True)
    assert not any(report.values())
    assert type(net).__module__.startswith("comix_pl" if channel else "transformers")
    source = source_of(model)
    ours, theirs = model.heads["task"](source.encoded_by(model)), stock_logits(net(**source.inputs))
    where = source.attention_mask if ours.ndim == 3 else ...
    torch.testing.assert_close(ours[where], theirs[where])


@every_family
def test_a_task_model_keeps_its_mlm_head_for_later_stages(load, tmp_path, kind):
    model = load(kind)
    model.set_heads({"task": SHAPES[0]}, "task")
    model.save(tmp_path)
    again, batch = open_model(tmp_path, False, ("en", "hi")), masked_batch(model)
    assert again.predicts_words
    first, second = (loss_of(batch, m, WholeVocabulary(m.net)).loss for m in (model, again))
    assert first == second


@every_family
def test_a_guided_token_keeps_its_own_residual(load, kind):
    model = load(kind)
    layer = model.family.layers(model.base)[0]
    states = torch.randn(1, 3, 32, generator=torch.manual_seed(0))
    only_0_to_2 = GuidedAttention(
        torch.tensor([[[0.0, 0, 1], [0, 0, 0], [0, 0, 0]]]).log(), "two_step"
    )
    norm = (
        next(m for m in layer.attention.modules() if isinstance(m, torch.nn.LayerNorm))
        if kind != "distilbert"
        else layer.sa_layer_norm
    )
    sums, swapped = [], states[:, [2, 1, 2]]
    norm.register_forward_pre_hook(lambda _, inputs: sums.append(inputs[0]))
    layer(swapped)
    layer(states, guidance=only_0_to_2)
    torch.testing.assert_close(sums[1], sums[0] - swapped + states)


@every_family
def test_mask_mode_equals_the_stock_encoder_given_that_mask(load, pair, kind):
    model = load(kind)
    text = Bilingual.of(model.tokenizer, [PAPER_EXAMPLE], [[True] * 4])
    guidance = Guide(pair, "hard", "mask")(text)
    inputs = text.source.inputs | {
        "attention_mask": guidance.additive_mask(text.source.ids.size(1))
    }
    torch.testing.assert_close(
        text.source.encoded_by(model, guidance), model.base(**inputs).last_hidden_state
    )


@every_family
def test_rows_in_use_over_every_row_give_the_stock_gradient(load, kind):
    model = load(kind)
    batch, table = masked_batch(model), model.net.get_input_embeddings().weight
    loss_of(batch, model, WholeVocabulary(model.net)).loss.backward()
    rows = RowsInUse(model.net, range(len(table)))
    loss_of(batch, model, rows).loss.backward()
    torch.testing.assert_close(rows.weight.grad, table.grad)


@every_family
@pytest.mark.parametrize("gate", [False, True])
def test_only_a_gated_channel_starts_at_the_parents_behaviour(load, kind, gate):
    parent = load(kind)
    model = add_phonetic_channel(parent, sample_text(), gate=gate)
    old, new = source_of(parent), source_of(model)
    is_text = new.attention_mask & (new.ids < model.tokenizer.text_size)
    states = new.encoded_by(model)[is_text], old.encoded_by(parent)[old.attention_mask]
    assert torch.allclose(*states, atol=1e-5) == gate
    assert not parent.phonetic


def test_alberts_channel_has_narrow_embeddings_and_one_shared_attention(load):
    model = load("albert", "open")
    assert model.phonetic.embeddings.embedding_dim == 16
    assert len(model.phonetic.attention) == 1


@every_family
def test_each_channel_masks_and_predicts_its_own_pieces(load, kind):
    model = load(kind, "open")
    tokenizer = model.tokenizer
    text, target = dkga_batch(tokenizer, [PAPER_EXAMPLE], 1.0, Random(0))
    words, masked = tokenizer.words(PAPER_EXAMPLE.matrix.words), target.labels != IGNORE
    assert target.labels[masked].tolist() == [
        *(piece for word in words for piece in word.ids),
        *(sound for word in words for sound in word.phonetic_ids),
    ]
    assert set(text.source.ids[masked].tolist()) == {
        tokenizer.special_tokens.mask,
        *tokenizer.blank.phonetic_ids,
    }
    loss_of(Batch(text.source, target), model, WholeVocabulary(model.net)).loss.backward()
    for name, parameter in model.phonetic.named_parameters():
        assert "key.bias" in name or "k_lin.bias" in name or parameter.grad.abs().sum() > 0, name


@every_family
def test_a_cut_encoder_reloads(load, tmp_path, kind):
    model = load(kind)
    model.keep_layers(1, None)
    model.save(tmp_path)
    again, source = open_model(tmp_path, False, ("en", "hi")), source_of(model)
    assert len(again.family.layers(again.base)) == 1
    assert source.encoded_by(again).equal(source.encoded_by(model))


@every_family
def test_a_head_carries_over_by_the_meaning_of_its_labels(load, kind, caplog):
    caplog.set_level("INFO", "comix_pl")
    model = load(kind)
    states = source_of(model).encoded_by(model)

    def logits(*labels):
        model.set_heads({"nli": HeadConfig("SequenceClassification", labels)}, "nli")
        return model.heads["nli"](states)

    first = logits("entailment", "neutral", "contradiction")
    torch.testing.assert_close(logits("Contradictory", "ENTAILED", "neutral"), first[:, [2, 0, 1]])
    assert "a new head" not in caplog.text
    assert not torch.allclose(logits("negative", "positive", "neutral"), first[:, [2, 0, 1]])
    assert "a new head starts, for negative, positive, neutral" in caplog.text
