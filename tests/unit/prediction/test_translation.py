"""Beam search, and how a translator hands texts to its model."""

import pytest
import torch

from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.method.losses import decoder_loss
from comix_pl.models.source import IGNORE
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.models.whole_words import add_words_to_read
from comix_pl.prediction.tasks.translation import Translator
from comix_pl.text.pairs import load_pair
from comix_pl.training.task_data import task_batch

TEXTS = ["I will buy more clothes at the market tomorrow.", "Hi", "Where is my phone?", "!!"]


@pytest.mark.parametrize("channel", [None, "open", "gated"])
@pytest.mark.parametrize("kind", ["bart", "indicbart"])
def test_beam_search_on_a_padded_batch_gives_what_single_sentences_do(load, kind, channel):
    translator = Translator(load(kind, channel))
    together = translator.predict(TEXTS)
    assert together == [translator.predict([text])[0] for text in TEXTS]
    assert len(set(together)) > 1


@pytest.mark.parametrize(("beams", "options"), [(1, {}), (4, {}), (3, {"length_penalty": 2.0})])
@pytest.mark.parametrize(
    ("kind", "channel"), [("bart", None), ("bart", "gated"), ("mbart", "open")]
)
def test_beam_search_finds_what_stock_generate_does(load, kind, channel, beams, options):
    model = load(kind, channel)
    model.set_decoding(num_beams=beams, no_repeat_ngram_size=2, **options)
    inputs, end = Translator(model).encode(TEXTS), model.tokenizer.special_tokens.end
    sentences = list(map(Translator(model).read, TEXTS))
    lengths = set()
    for eagerness in (0.6, 0.8, 1.0, 1.2, 1.5, 2.0, 3.0, 4.0):  # a random model hardly ever ends
        model.net.final_logits_bias[0, end] = eagerness
        ours = model.write(sentences, [24] * len(TEXTS), model.decoding)
        for (mine, *_), stock in zip(
            ours, model.net.generate(**inputs, max_length=25).tolist(), strict=True
        ):
            if len(mine) < 25 and end in stock[1:]:  # at the limit, only ours has to end
                assert mine == stock[: len(mine)]
                lengths.add(len(mine))
    assert len(lengths) > 1


def test_a_runner_up_is_that_of_stock_generate(load):
    model = load()
    model.net.final_logits_bias[0, model.tokenizer.special_tokens.end] = 4.0
    inputs, sentence = Translator(model).encode(TEXTS[:1]), Translator(model).read(TEXTS[0])
    stock = model.net.generate(**inputs, max_length=25, num_return_sequences=3).tolist()
    ours = model.write([sentence], [24], model.decoding)[0][:3]
    assert ours == [row[: len(target)] for row, target in zip(stock, ours, strict=True)]
    assert len(set(map(tuple, ours))) == 3


@pytest.mark.parametrize("kind", ["bart", "mbart", "llama"])
def test_a_likelihood_is_minus_the_training_loss(load, kind):
    model = load(kind)
    task = Translator(model)
    targets = ["mera phone kahan hai", "haan"]
    likelihoods = model.likelihoods(task.read(TEXTS[2]), list(map(task.read, targets)))
    for target, likelihood in zip(targets, likelihoods, strict=True):
        batch = task_batch(task, task.windows(Translation(TEXTS[2], target)))
        loss = decoder_loss(model, batch, WholeVocabulary(model.net)).loss
        decisions = int((batch.target.labels != IGNORE).sum())
        assert likelihood == pytest.approx(-loss.item() * decisions, rel=1e-4)


def test_beam_search_reads_the_phonetic_channel(load):
    model = load(channel="open")
    for layer in model.net.get_decoder().layers:  # a random decoder hardly heeds its source
        layer.encoder_attn.out_proj.weight.data *= 20
    before = Translator(model).predict(TEXTS)
    model.phonetic.embeddings.weight.data = torch.randn_like(model.phonetic.embeddings.weight)
    assert Translator(model).predict(TEXTS) != before


def test_long_texts_go_in_parts_that_fit_both_channels_and_lose_no_word(load, monkeypatch, caplog):
    model = load(channel="open")
    parts = []
    monkeypatch.setattr(
        Translator,
        "_generate",
        lambda _, texts, beams: parts.extend(texts) or [[text] for text in texts],
    )
    texts = [
        "",
        "Where is my phone? " * 30 + "ok",
        "😀",
        "see " + "xq" * 200,
        "नमस्ते",
        "no stop " * 50 + ".",
    ]
    assert Translator(model).predict(texts) == texts
    assert max(model.tokenizer.source_length(model.tokenizer.words(p.split())) for p in parts) <= 64
    assert all(part.startswith("Where") for part in parts if "phone" in part)
    assert "translated in parts" in caplog.text
    assert "copied" in caplog.text


def test_a_native_script_goes_into_english_once_and_as_typed(load, monkeypatch):
    model = load()
    monkeypatch.setattr(model, "languages", ("hi", "en"))
    asked = []

    def generate(_, texts, decoding):
        asked.extend(texts)
        return [["Sit here."]] * len(texts)

    monkeypatch.setattr(Translator, "_generate", generate)
    native, romanized = "यहाँ बैठो ok", "yahan baitho"
    outputs = Translator(model).predict([native, "", romanized])
    assert outputs == ["Sit here.", "", "Sit here."]
    assert sorted(asked) == [romanized, native]


def test_only_a_model_that_romanizes_its_source_respells_it(load):
    model = load()
    add_words_to_read(model, {"kirdaar": {}})
    words = model.tokenizer.words
    assert Translator(model).read("NOT kiradaar") == words(["not", "kiradaar"])
    model.tokenizer.preparation = ["romanize:hi"]
    into_english = Translator(model, pair=load_pair("hi-en", "to-english"))
    assert into_english.read("kiradaar") == words(["kirdaar"])


def test_one_string_is_not_taken_for_a_list_of_letters(load):
    with pytest.raises(ComixError, match="list of texts"):
        Translator(load()).predict("hello")
