import subprocess
import sys
from random import Random

import pytest
import torch
from tiny import PAPER_EXAMPLE, loss_of, parallel, sample_text, translation_batch
from transformers import (
    AutoConfig,
    AutoModelForSeq2SeqLM,
    MBartConfig,
    MBartForConditionalGeneration,
)

from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.method.dkga import Bilingual
from comix_pl.method.phonetic import add_phonetic_channel, denoising_batch, mean_embeddings
from comix_pl.models.opening import open_model
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.prediction.tokenizer import Word

PAIRS = [Translation("I will buy more clothes.", "Main aur kapde lunga."), Translation("Hi", "Hi")]


def test_on_indicbarts_shape_the_channel_adds_29_million_parameters():
    stack = {"layers": 6, "attention_heads": 16, "ffn_dim": 4096}
    shape = {
        f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in stack.items()
    }
    shape |= {"vocab_size": 64014, "d_model": 1024}
    with torch.device("meta"):
        text = MBartForConditionalGeneration(MBartConfig(**shape))
        channel = {"phonetic_pieces": 16000, "phonetic_gate": False}
        both = AutoModelForSeq2SeqLM.from_config(
            AutoConfig.for_model("comix-mbart", **channel, **shape)
        )
    assert round(text.num_parameters() / 1e6) == 244
    assert round(both.num_parameters() / 1e6) == 273


def test_mean_embeddings_by_hand():
    table = torch.tensor([[0.0], [3.0], [6.0], [11.0]])
    words = [Word((0, 1), (4,)), Word((1, 2), (4, 5))]  # phonetic ids start after the table
    assert mean_embeddings(table, words, 3).flatten().tolist() == [3.0, 4.5, 5.0]


@pytest.mark.parametrize("kind", ["bart", "mbart"])
def test_init_copies_attention_and_leaves_the_text_channel_alone(load, kind):
    parent = load(kind)
    model = add_phonetic_channel(parent, sample_text())
    assert len(model.tokenizer.phonetic) <= model.tokenizer.text_size // 4
    assert list(model.phonetic.attention) == ["1"]
    copied = model.phonetic.attention["1"].self_attn.q_proj.weight
    original = model.net.get_encoder().layers[1].self_attn.q_proj.weight
    assert copied.equal(original)
    assert copied.data_ptr() != original.data_ptr()
    assert model.net.lm_head.weight is model.net.get_encoder().embed_tokens.weight

    old, new = (translation_batch(m, PAIRS).source for m in (parent, model))
    is_text = new.attention_mask & (new.ids < model.tokenizer.text_size)
    torch.testing.assert_close(
        model.encode(new.ids, new.attention_mask).last_hidden_state[is_text],
        parent.encode(old.ids, old.attention_mask).last_hidden_state[old.attention_mask],
    )


def test_positions_restart_and_the_feed_forward_block_is_the_texts(load):
    model = load(channel="open")
    source = translation_batch(model, PAIRS[:1]).source
    is_phonetic = source.ids >= model.tokenizer.text_size
    encoder = model.net.get_encoder()
    phonetic_attention = model.phonetic.attention["1"]
    sounds = source.ids[is_phonetic][None] - model.tokenizer.text_size
    states = model.phonetic.embeddings(sounds) + encoder.embed_positions(sounds)
    layer = encoder.layers[1]
    actual = model.encode(source.ids, source.attention_mask).last_hidden_state[is_phonetic]
    layer.self_attn = phonetic_attention.self_attn
    layer.self_attn_layer_norm = phonetic_attention.self_attn_layer_norm
    torch.testing.assert_close(actual, layer(encoder.layernorm_embedding(states), None)[0])


@pytest.mark.parametrize("kind", ["bart", "marian", "nllb", "t5", "mt5"])
@pytest.mark.parametrize("gate", [False, True])
def test_only_a_gated_channel_starts_at_the_parents_behaviour(load, gate, kind):
    parent = load(kind)
    model = add_phonetic_channel(parent, sample_text(), gate=gate)
    logits = []
    for each in (parent, model):
        batch = translation_batch(each, PAIRS)
        output = each.net(batch.source.ids, batch.source.attention_mask, batch.target.inputs)
        logits.append(output.logits)
    assert torch.allclose(*logits, atol=1e-3) == gate


@pytest.mark.parametrize("bias", [-10, -2, 0])
def test_the_gate_starts_at_the_bias_asked_for(load, bias):
    model = add_phonetic_channel(load(), sample_text(), gate=True, gate_bias=bias)
    source = translation_batch(model, PAIRS).source
    memory = model.net.get_encoder()(source.ids, source.attention_mask)
    assert torch.allclose(memory.key_bias, (source.ids >= model.tokenizer.text_size) * float(bias))


@pytest.mark.parametrize(
    ("gate", "bias", "warns"), [(False, -2, True), (False, -10, False), (True, -2, False)]
)
def test_a_bias_with_no_gate_to_take_it_is_warned_of(load, caplog, gate, bias, warns):
    add_phonetic_channel(load(), sample_text(), gate=gate, gate_bias=bias)
    assert ("gate_bias has no effect" in caplog.text) == warns


@pytest.mark.parametrize("kind", ["bart", "t5"])
def test_every_phonetic_weight_gets_a_gradient(load, kind):
    model = load(kind, channel="gated")
    loss_of(translation_batch(model, PAIRS), model, WholeVocabulary(model.net)).loss.backward()
    for name, parameter in model.phonetic.named_parameters():
        assert name.endswith("k_proj.bias") or parameter.grad.abs().sum() > 0, name


def test_no_masked_word_is_visible_through_the_phonetic_channel(load):
    tokenizer = load(channel="open").tokenizer
    rivals = {word for text in sample_text() for word in text.split() if word.isalpha()}
    rivals = [w for w in sorted(rivals) if len(tokenizer.word(w).ids) == 2][:30]
    english = "I/PRON buy/VERB"
    examples = [parallel(f"main/PRON {word}/NOUN", english) for word in rivals]
    for mask in (tokenizer.masked, None):
        ids = Bilingual.of(tokenizer, examples, [[False, True]] * len(rivals), mask).source.ids
        assert len(ids.unique(dim=0)) == (1 if mask else len(rivals))
    assert (
        len(
            denoising_batch(
                tokenizer, [[tokenizer.word(w)] for w in rivals], 1.0, Random(0)
            ).source.ids.unique(dim=0)
        )
        == 1
    )
    assert len({tokenizer.word(word).phonetic_ids for word in rivals}) > 10


def test_spellings_of_one_word_share_their_phonetic_pieces(load):
    tokenizer = load(channel="open").tokenizer
    assert (
        tokenizer.word("nahi").phonetic_ids
        == tokenizer.word("Nhi!").phonetic_ids
        != tokenizer.word("kya").phonetic_ids
    )


def test_text_without_its_phonetic_pieces_is_refused(load):
    model = load(channel="open")
    with pytest.raises(ComixError, match="phonetic pieces"):
        model.net.generate(
            **model.tokenizer.subwords(PAPER_EXAMPLE.english.words[0], return_tensors="pt")
        )


def test_auto_classes_open_a_phonetic_folder_in_a_new_process(load, tmp_path):
    model = load(channel="gated")
    model.save(tmp_path / "model")
    ids = translation_batch(model, PAIRS[:1]).source.ids
    script = (
        "import comix_pl.models, torch, transformers;"
        "net = transformers.AutoModelForSeq2SeqLM.from_pretrained('model');"
        f"print(net.generate(torch.tensor({ids.tolist()}), max_length=12).tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == str(model.net.generate(ids, max_length=12).tolist())


@pytest.mark.parametrize("kind", ["marian", "m2m_100", "t5", "mt5"])
def test_a_saved_channel_has_our_loss_in_the_stock_forward_pass(load, tmp_path, kind):
    model = load(kind, "gated")
    model.save(tmp_path)
    batch, again = translation_batch(model, PAIRS), open_model(tmp_path, True, ("en", "hi")).eval()
    target = {"decoder_input_ids": batch.target.inputs, "labels": batch.target.labels}
    ours = loss_of(batch, model, WholeVocabulary(model.net)).loss
    torch.testing.assert_close(again.net(**batch.source.inputs, **target).loss, ours)


def test_t5_s_channel_has_the_text_s_relative_positions(load):
    model = load("t5", "open")
    source = translation_batch(model, PAIRS[:1]).source
    states = model.states(source.encoded_by(model))[source.ids >= model.tokenizer.text_size]
    states[0, 0].backward()
    bias = model.net.encoder.block[0].layer[0].SelfAttention.relative_attention_bias
    assert bias.weight.grad.any()
