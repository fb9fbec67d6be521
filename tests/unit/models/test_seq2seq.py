import math

import pytest
import torch
from tiny import KINDS, PAPER_EXAMPLE, loss_of, translation_batch

from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.method.dkga import Bilingual, Guide, GuidedAttention
from comix_pl.models.guidance import AttentionInputs
from comix_pl.models.opening import open_model
from comix_pl.models.vocabulary import RowsInUse, WholeVocabulary

PAIRS = [
    Translation("I will buy more clothes today.", "Main aaj aur kapde kharidunga."),
    Translation("Sit here.", "Yahan baitho."),
]


@pytest.mark.parametrize("kind", KINDS)
def test_without_additions_states_and_loss_are_the_stock_models(load, kind):
    model = load(kind)
    batch = translation_batch(model, PAIRS)
    ids, attention_mask = batch.source.ids, batch.source.attention_mask
    stock = model.net(
        ids, attention_mask, decoder_input_ids=batch.target.inputs, labels=batch.target.labels
    )
    ours = model.encode(ids, attention_mask).last_hidden_state
    torch.testing.assert_close(
        ours[attention_mask], stock.encoder_last_hidden_state[attention_mask]
    )
    torch.testing.assert_close(loss_of(batch, model, WholeVocabulary(model.net)).loss, stock.loss)


@pytest.mark.parametrize("kind", ["bart", "mbart", "m2m_100", "t5"])
def test_dropout_acts_in_training_and_can_be_switched_off(load, kind):
    model = load(kind).train()
    model.set_dropout(0.2, 0.1)
    source = translation_batch(model, PAIRS[:1]).source
    torch.manual_seed(0)
    ours = model.encode(source.ids, source.attention_mask).last_hidden_state
    assert not torch.allclose(
        ours, model.encode(source.ids, source.attention_mask).last_hidden_state
    )
    model.set_dropout(0.0, 0.0)
    quiet = model.encode(source.ids, source.attention_mask).last_hidden_state
    torch.testing.assert_close(quiet, model.eval().net.get_encoder()(source.ids).last_hidden_state)


def test_two_step_mixing_by_hand():
    # Two heads of width 1. Token 0 sees tokens 1 and 2, at odds 1:3 and 1:1.
    inputs = torch.tensor([[[9.0, 9.0], [8.0, 0.0], [0.0, 8.0]]])
    queries = torch.tensor([[1.0, 0, 0], [0, 0, 0]])[None, :, :, None]
    keys = torch.tensor([[5.0, 0, math.log(3)], [1, 2, 3]])[None, :, :, None]
    guide = torch.tensor([[[0.0, 1, 1], [0, 0, 0], [0, 0, 0]]]).log()
    values = inputs.mT[..., None]
    mixed = (
        GuidedAttention(guide, "two_step")
        .steer(AttentionInputs(queries, keys, values, None))
        .values[..., 0]
        .mT
    )
    torch.testing.assert_close(mixed, torch.tensor([[[3.0, 5.0], [8.0, 0.0], [0.0, 8.0]]]))


@pytest.mark.parametrize("kind", ["bart", "mbart"])
def test_two_step_block_keeps_the_tokens_own_residual(load, kind):
    model = load(kind)
    layer, states = (
        model.net.get_encoder().layers[0],
        torch.randn(1, 3, 32, generator=torch.manual_seed(0)),
    )
    only_0_to_2 = GuidedAttention(
        torch.tensor([[[0.0, 0, 1], [0, 0, 0], [0, 0, 0]]]).log(), "two_step"
    )
    norm = layer.self_attn_layer_norm
    if kind == "bart":
        expected = norm(states + layer.self_attn(states[:, [2, 1, 2]])[0])
    else:
        expected = states + layer.self_attn(norm(states)[:, [2, 1, 2]])[0]
    for weight in layer.fc2.parameters():  # so that the feed-forward block adds nothing
        torch.nn.init.zeros_(weight)
    expected = layer.final_layer_norm(expected) if kind == "bart" else expected
    torch.testing.assert_close(layer(states, None, guidance=only_0_to_2), expected)


def test_mask_mode_equals_the_stock_encoder_given_that_mask(load, pair):
    model = load()
    text = Bilingual.of(model.tokenizer, [PAPER_EXAMPLE], [[True] * 4])
    guidance = Guide(pair, "hard", "mask")(text)
    ids = text.source.ids
    stock = model.net.get_encoder()(ids, guidance.additive_mask(ids.size(1))).last_hidden_state
    ours = model.encode(ids, text.source.attention_mask, guidance).last_hidden_state
    torch.testing.assert_close(ours, stock)


def test_guidance_changes_states_only_if_a_word_is_guided(load, pair):
    model = load()
    for guided in (False, True):
        text = Bilingual.of(
            model.tokenizer,
            [PAPER_EXAMPLE],
            [[False, False, guided, False]],
            model.tokenizer.masked,
        )
        plain, led = (
            model.encode(text.source.ids, text.source.attention_mask, guidance).last_hidden_state
            for guidance in (None, Guide(pair, "hard", "two_step")(text))
        )
        assert torch.allclose(plain, led) != guided


@pytest.mark.parametrize("kind", ["bart", "mbart", "marian", "t5", "mt5"])
def test_rows_in_use_over_every_row_give_the_stock_gradient(load, kind):
    model = load(kind)
    batch = translation_batch(model, PAIRS)
    table = model.net.get_input_embeddings().weight
    loss_of(batch, model, WholeVocabulary(model.net)).loss.backward()
    rows = RowsInUse(model.net, range(len(table)))
    loss_of(batch, model, rows).loss.backward()
    torch.testing.assert_close(rows.weight.grad, table.grad)


def test_sampled_rows_sum_to_the_whole_softmax_over_their_turns(load):
    net, states = load().net, torch.randn(3, 1, generator=torch.Generator().manual_seed(0))
    whole = WholeVocabulary(net)
    states, rows = states.expand(3, whole.table.size(1)), RowsInUse(net, {5, 9}, sampled=20)
    totals = []
    for rows.turn in range(math.ceil((len(whole.table) - 2) / 20)):
        logits = rows.logits(states)
        assert 2 < logits.size(1) <= 22
        torch.testing.assert_close(logits[:, :2], whole.logits(states)[:, [5, 9]])
        totals.append(logits.exp().sum(1))
    torch.testing.assert_close(torch.stack(totals).mean(0), whole.logits(states).exp().sum(1))


def test_with_every_other_row_sampled_the_loss_and_gradient_are_the_stock_ones(load):
    model = load()
    batch = translation_batch(model, PAIRS)
    table = model.net.get_input_embeddings().weight
    stock = loss_of(batch, model, WholeVocabulary(model.net), 0.1).loss
    stock.backward()
    used = set(batch.target.labels.clamp(min=0).flatten().tolist())
    rows = RowsInUse(model.net, used, sampled=len(table))
    loss = loss_of(batch, model, rows, 0.1).loss
    loss.backward()
    torch.testing.assert_close(loss, stock)
    torch.testing.assert_close(rows.weight.grad, table.grad[rows.ids])


def test_rows_in_use_change_only_their_rows_and_other_words_are_still_encoded(load):
    model = load()
    lookup = model.net.get_encoder().embed_tokens
    before = lookup.weight.clone()
    rows = RowsInUse(model.net, {5, 9})
    rows.weight.data += 1
    torch.testing.assert_close(
        lookup(torch.tensor([9, 7])), torch.stack([before[9] + 1, before[7]])
    )
    rows.release()
    assert (model.net.lm_head.weight != before).any(1).nonzero().flatten().tolist() == [5, 9]
    assert lookup.weight.requires_grad


@pytest.mark.parametrize("kind", ["bart", "mt5", "pegasus"])
def test_a_cut_model_reloads_and_decodes_with_its_cache(load, tmp_path, kind):
    model = load(kind)
    model.keep_layers(1, 1)
    model.save(tmp_path / "cut")
    again = open_model(tmp_path / "cut", True, ("en", "hi"))
    ids = translation_batch(model, PAIRS[:1]).source.ids
    assert again.net.num_parameters() == model.net.num_parameters()
    assert again.net.num_parameters() < load(kind).net.num_parameters()
    assert again.net.generate(ids, max_length=8).equal(model.net.generate(ids, max_length=8))


def test_a_backbone_of_another_family_is_refused(write):
    folder = write("bert/config.json", '{"model_type": "bert"}').parent
    with pytest.raises(ComixError, match="is a bert model, which writes no text"):
        open_model(folder, True, ("en", "hi"))


@pytest.mark.parametrize("kind", ["bart", "mbart"])
def test_mixing_embeddings_puts_the_word_in_the_slot_and_mixing_states_does_not(load, kind):
    model, ids = load(kind), torch.tensor([[10, 11, 12, 13, 14, 15]])
    attention_mask, guide = torch.ones_like(ids).bool(), torch.full((1, 6, 6), -torch.inf)
    guide[0, 1, 4] = 0

    def states(mode):
        return model.encode(ids, attention_mask, GuidedAttention(guide, mode)).last_hidden_state

    encoder = model.net.get_encoder()
    substituted = encoder(ids.where(ids != 11, 14)).last_hidden_state
    torch.testing.assert_close(states("embeddings"), substituted)
    assert not torch.allclose(states("two_step"), substituted, atol=1e-3)
    summed = encoder.embed_tokens(ids)
    summed[0, 1] += summed[0, 4]
    torch.testing.assert_close(states("added"), encoder(inputs_embeds=summed).last_hidden_state)
