"""Words to token ids and back, for each family of backbones."""

import pytest
from tiny import KINDS, sample_text

from comix_pl.errors import ComixError
from comix_pl.models.opening import open_model


@pytest.mark.parametrize(
    ("kind", "source", "target"),
    [
        ("bart", ["<s>", "</s>"], ["</s>", "<s>", "</s>"]),
        ("mbart", ["</s>", "en_XX"], ["hi_IN", "</s>"]),
        ("mbart50", ["en_XX", "</s>"], ["</s>", "hi_IN", "</s>"]),
        ("indicbart", ["</s>", "<2en>"], ["<2hi>", "</s>"]),
    ],
)
def test_special_tokens(load, kind, source, target):
    tokenizer = load(kind).tokenizer
    assert tokenizer.subwords.convert_ids_to_tokens(tokenizer.source([])) == source
    assert tokenizer.subwords.convert_ids_to_tokens(tokenizer.target([])) == target


@pytest.mark.parametrize("kind", KINDS)
def test_word_by_word_equals_the_saved_tokenizer_and_decodes_back(load, kind, tmp_path):
    from transformers import AutoTokenizer

    model = load(kind)
    model.save(tmp_path / "saved")
    saved, tokenizer = AutoTokenizer.from_pretrained(tmp_path / "saved"), model.tokenizer
    for text in sample_text()[:40]:
        target = tokenizer.target(tokenizer.words(text.split()))
        assert tokenizer.decode(target) == text
        pieces = target[len(tokenizer.special_tokens.target_prefix) : -1]
        assert pieces == saved.encode(text, add_special_tokens=False)


def test_indicbart_keeps_vowel_signs_and_capitals(load):
    tokenizer = load("indicbart").tokenizer
    assert tokenizer.decode(tokenizer.target(tokenizer.words(["Main", "यहाँ", "मैं"]))) == "Main यहाँ मैं"


def test_a_missing_language_tag_is_named(backbone):
    with pytest.raises(ComixError, match="no language tag for 'es'"):
        open_model(backbone("indicbart"), True, ("en", "es"))


def test_special_tokens_in_a_users_text_stay_text(load):
    tokenizer = load().tokenizer
    assert (
        tokenizer.decode(tokenizer.target(tokenizer.words(["a</s>", "<mask>"]))) == "a</s> <mask>"
    )


@pytest.mark.parametrize("kind", ["bart", "xlmr", "bert"])
def test_composed_and_decomposed_letters_are_one_text(load, kind):
    tokenizer = load(kind, "open").tokenizer
    assert tokenizer.word("caf\u00e9") == tokenizer.word("cafe\u0301")
    assert tokenizer.word("\u095b\u0930") == tokenizer.word("\u091c\u093c\u0930")


def test_t5_numbers_its_masks(load):
    tokenizer = load("t5").tokenizer
    ids = tokenizer.source([tokenizer.blank, tokenizer.word("hai"), tokenizer.blank])
    assert tokenizer.subwords.convert_ids_to_tokens(ids) == [
        "<extra_id_0>",
        "▁hai",
        "<extra_id_1>",
        "</s>",
    ]
