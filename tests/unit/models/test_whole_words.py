"""New tokens for the frequent words of a task's targets."""

import pytest
import torch
from transformers import AutoTokenizer

from comix_pl.models.opening import open_model
from comix_pl.models.whole_words import add_whole_words, merges_to_join

TEXTS = [("Send the zylophone.", "Zylophone bhijwayein.")] * 8 + [("Go.", "Jhatpat jao.")] * 7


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
    add_whole_words(model, TEXTS)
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
    add_whole_words(model, TEXTS)
    assert model.tokenizer.text_size == size


@pytest.mark.parametrize("kind", ["t5", "nllb", "gpt2"])
def test_other_models_stay_as_they_are(backbone, kind):
    model = opened(backbone(kind))
    tokenizer = model.tokenizer
    add_whole_words(model, TEXTS)
    assert model.tokenizer is tokenizer
