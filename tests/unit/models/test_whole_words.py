"""New tokens for words of the matrix language."""

import pytest
import torch
from transformers import AutoTokenizer

from comix_pl.models.opening import open_model
from comix_pl.models.whole_words import (
    add_words_to_read,
    add_words_to_write,
    can_grow,
    merges_to_join,
)

TEXTS = [("Send the zylophone.", "Zylophone bhijwayein.")] * 8 + [("Go.", "Jhatpat jao.")] * 7
GLOSSES = {"bhijwayein": {"send": 0.5, "the": 0.25}, "Jhatpat": {}, "mañana": {"tomorrow": 1.0}}


def opened(folder):
    return open_model(folder, writes=True, languages=("en", "hi"))


def test_the_commonest_neighbours_merge_first():
    cuts = {("k", "ar", "o"): 2, ("k", "ar", "ein"): 3, ("hai",): 9}
    assert list(merges_to_join(cuts)) == [("k", "ar"), ("kar", "ein"), ("kar", "o")]


def test_a_frequent_word_that_is_no_copy_gets_the_mean_of_its_pieces(backbone, tmp_path):
    model = opened(backbone("bart"))
    words = ["bhijwayein", "Zylophone", "Jhatpat"]
    before = [word.ids for word in model.tokenizer.words(words)]
    table = model.net.get_input_embeddings().weight.detach().clone()
    add_words_to_write(model, TEXTS)
    model.save(tmp_path)

    for grown in (model, opened(tmp_path)):
        [token], *others = (word.ids for word in grown.tokenizer.words(words))
        assert others == before[1:]
        weight = grown.net.get_output_embeddings().weight
        assert torch.equal(weight[: len(table)], table)
        assert torch.allclose(weight[token], table[list(before[0])].mean(0))
    stock = AutoTokenizer.from_pretrained(tmp_path)
    text = "Ise bhijwayein, ya bhijwayeinge? 😀"
    assert token in stock.encode(text)
    assert stock.decode(stock.encode(text), skip_special_tokens=True).strip() == text

    size = model.tokenizer.text_size
    add_words_to_write(model, TEXTS)
    assert model.tokenizer.text_size == size


def test_a_new_token_starts_between_its_pieces_and_its_gloss(backbone):
    model = opened(backbone("bart"))
    table = model.net.get_input_embeddings().weight.detach().clone()
    centre = table.mean(0)
    own, send, the, quickly = (
        table[list(word.ids)] - centre
        for word in model.tokenizer.words(["bhijwayein", "send", "the", "Jhatpat"])
    )
    add_words_to_read(model, GLOSSES)

    weight = model.net.get_output_embeddings().weight
    assert torch.equal(weight[: len(table)], table)
    directions = 0.4 * own.mean(0) + 0.4 * send.mean(0) + 0.2 * the.mean(0), quickly.mean(0)
    for word, pieces, direction in zip(GLOSSES, (own, quickly), directions, strict=False):
        [token] = model.tokenizer.word(word).ids
        row = weight[token] - centre
        assert torch.allclose(row / row.norm(), direction / direction.norm(), atol=1e-5)
        assert torch.isclose(row.norm(), pieces.norm(dim=1).mean())


def test_only_those_words_are_cut_anew_also_by_the_stock_tokenizer(backbone, tmp_path):
    model = opened(backbone("bart"))
    others = ["bhijwayeinge", "bhijway", "Bhijwayein", "Zylophone", "<mask>"]
    before = model.tokenizer.words(others)
    size = model.tokenizer.text_size
    add_words_to_read(model, GLOSSES)
    model.save(tmp_path)

    for grown in (model, opened(tmp_path)):
        assert [word.ids for word in grown.tokenizer.words(GLOSSES)] == [
            (size + n,) for n in range(3)
        ]
        assert grown.tokenizer.words(others) == before
        assert grown.tokenizer.whole_words == list(GLOSSES)
    stock, original = map(AutoTokenizer.from_pretrained, (tmp_path, backbone("bart")))
    text = "Ise mañana bhijwayein, ya bhijwayeinge? 😀"
    assert {size, size + 2} <= set(stock.encode(text))
    assert stock.decode(stock.encode(text), skip_special_tokens=True).strip() == text
    assert stock(" Go home.", " Now") == original(" Go home.", " Now")

    reopened = opened(tmp_path)
    assert can_grow(reopened)
    add_words_to_read(reopened, GLOSSES | {"Zylophone": {}})
    assert reopened.tokenizer.text_size == size + 4


def test_a_word_that_is_only_read_is_hard_to_write(backbone, tmp_path):
    model = opened(backbone("bart"))
    before = model.net.final_logits_bias[0].tolist()
    add_words_to_read(model, GLOSSES)
    model.save(tmp_path)
    assert opened(tmp_path).net.final_logits_bias[0].tolist() == [*before, -6, -6, -6]


@pytest.mark.parametrize(
    ("kind", "channel"), [("t5", None), ("nllb", None), ("gpt2", None), ("bart", "open")]
)
def test_other_models_cannot_grow(load, kind, channel):
    assert not can_grow(load(kind, channel))
