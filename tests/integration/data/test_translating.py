import io
import json
import logging
from pathlib import Path
from types import SimpleNamespace

import pytest
import sentencepiece
import torch
import transformers

from comix_pl.data.annotate import translating
from comix_pl.data.annotate.translating import translate_examples
from comix_pl.errors import ComixError
from comix_pl.examples import Answer, Inference, Labelled, Question
from comix_pl.text.pairs import load_pair

HINDI = load_pair("hi-en")
TAMIL = load_pair("ta-en")
WORDS = "the quick brown fox jumps over a lazy dog"

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")


@pytest.fixture(autouse=True)
def _hear_the_log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("comix_pl"), "propagate", True)
    caplog.set_level(logging.INFO, "comix_pl")


@pytest.fixture
def stand_in(monkeypatch):
    """Translate by bracketing, and note each batch. `stop_after` batches, interrupt."""
    model = SimpleNamespace(batches=[], opened=0, stop_after=None)

    def translate(batch):
        if len(model.batches) == model.stop_after:
            raise KeyboardInterrupt
        model.batches.append(list(batch))
        return [translating._Output(f"<{text}>", "are odd" * ("odd" in text)) for text in batch]

    def open_model(name, pair):
        model.opened += 1
        return translate

    monkeypatch.setattr(translating, "_Translator", open_model)
    monkeypatch.setattr(translating, "BATCH_SIZE", 2)
    return model


def translate(*texts, model="model", pair=HINDI, cache=None):
    examples = [Labelled(text, "label") for text in texts]
    return [example.text for example in translate_examples(examples, model, pair, cache, "set")]


def test_each_sentence_is_translated_once_longest_first(stand_in):
    examples = [Inference("Go. It rains.", "Go.", "neutral"), Labelled("It rains. Stay in!", "x")]
    assert translate_examples(examples, "model", HINDI, None, "set") == [
        Inference("<Go.> <It rains.>", "<Go.>", "neutral"),
        Labelled("<It rains.> <Stay in!>", "x"),
    ]
    assert stand_in.batches == [["It rains.", "Stay in!"], ["Go."]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. J. Rao paid 3.5 m. for it.  Why?", "<Dr. J. Rao paid 3.5 m. for it.>  <Why?>"),
        (' "No!" He left\n\nat once ', ' <"No!"> <He left>\n\n<at once> '),
        ("1947 :)", "1947 :)"),
        ("", ""),
    ],
)
def test_sentences(stand_in, text, expected):
    assert translate(text) == [expected]


def test_spans_are_carried_piecewise_and_checked(stand_in, caplog):
    context = "Ravi sold red cars in 1990."
    answers = {"who": "Ravi", "when": "1990", "what": "red cars", "kind": "car"}
    examples = [
        Question(id, id, context, (Answer(text, context.index(text)),))
        for id, text in answers.items()
    ]
    new = "<Ravi> <sold> <red> <cars> <in> 1990."
    assert translate_examples(examples, "model", HINDI, None, "set") == [
        Question("who", "<who>", new, (Answer("<Ravi>", 0),)),
        Question("when", "<when>", new, (Answer("1990", 32),)),
        Question("kind", "<kind>", new, (Answer("<cars>", 20),)),
    ]
    assert "set: questions left out because no answer survived: 1 (what)" in caplog.messages


def test_an_interrupted_run_goes_on(stand_in, tmp_path, caplog):
    texts, cache = ("an odd one", "two", "3rd"), tmp_path / "cache"
    stand_in.stop_after = 1
    with pytest.raises(KeyboardInterrupt):
        translate(*texts, cache=cache)
    stand_in.stop_after = None
    for _ in range(2):
        assert translate(*texts, cache=cache) == ["<an odd one>", "<two>", "<3rd>"]
    assert (stand_in.batches, stand_in.opened) == ([["an odd one", "3rd"], ["two"]], 2)
    assert caplog.messages == ["set: 1 of 3 translations are odd, such as that of 'an odd one'"] * 2


def test_the_cache_tells_models_and_languages_apart(stand_in, tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    for options in ({"model": "a"}, {"model": "b"}, {"model": "a", "pair": TAMIL}):
        translate("one", cache=tmp_path, **options)
    translate("one", cache=tmp_path, model=str(folder))
    (folder / "weights").touch()
    translate("one", cache=tmp_path, model=str(folder))
    assert stand_in.opened == 5


def test_a_damaged_cache_is_named(stand_in, tmp_path):
    (tmp_path / "translations.sqlite").write_text("not a database")
    with pytest.raises(ComixError, match="cannot use the translations cached in"):
        translate("one", cache=tmp_path)


def test_a_model_that_cannot_be_opened(tmp_path):
    with pytest.raises(ComixError, match="cannot open the translation model"):
        translate("one", model=str(tmp_path))


def make_tokenizer(kind, folder):
    proto = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([WORDS, "translate English to Hindi:,"]),
        model_writer=proto,
        model_type="char",
        minloglevel=2,
        **({"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1} if kind == "t5" else {}),
    )
    pieces = folder / ("spiece.model" if kind == "t5" else "sentencepiece.bpe.model")
    pieces.write_bytes(proto.getvalue())
    if kind == "nllb":
        languages = ["eng_Latn", "hin_Deva", "spa_Latn"]
        return transformers.NllbTokenizer.from_pretrained(folder, extra_special_tokens=languages)
    if kind in ("t5", "mbart50"):
        name = "T5" if kind == "t5" else "MBart50"
        return getattr(transformers, f"{name}Tokenizer").from_pretrained(folder)
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "▁", *sorted(set(WORDS) - {" "})]
    tokens += [">>hin<<", ">>spa<<"] if kind == "marian-multi" else []
    vocabulary = folder / "vocab.json"
    vocabulary.write_text(json.dumps({token: id for id, token in enumerate(tokens)}))
    if kind == "m2m100":
        return transformers.M2M100Tokenizer(str(vocabulary), str(pieces))
    return transformers.MarianTokenizer(
        str(pieces), str(pieces), str(vocabulary), target_lang="hin"
    )


def make_model(kind):
    """A tiny random model of a kind that is published for translation, in a folder."""
    sources, folder = Path("sources"), Path(kind)
    sources.mkdir()
    tokenizer = make_tokenizer(kind, sources)
    shared = {
        "vocab_size": len(tokenizer) + 100 * (kind == "m2m100"),
        "pad_token_id": tokenizer.pad_token_id,
        "eos_token_id": tokenizer.eos_token_id,
        "decoder_start_token_id": tokenizer.pad_token_id,
        "d_model": 16,
    }
    if kind == "t5":
        config = transformers.T5Config(d_ff=16, d_kv=4, num_layers=1, num_heads=2, **shared)
    else:
        name = {"mbart50": "MBart", "nllb": "M2M100", "m2m100": "M2M100"}.get(kind, "Marian")
        sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
        shape = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in sizes.items()}
        config = getattr(transformers, f"{name}Config")(
            max_position_embeddings=48, **shape, **shared
        )
    torch.manual_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder), tokenizer


@pytest.fixture
def generated(monkeypatch):
    """The input and output ids of everything that a real model is asked to generate."""
    rows, generate = [], transformers.GenerationMixin.generate

    def spy(self, **options):
        output = generate(self, **options)
        rows.extend(zip(options["input_ids"].tolist(), output.tolist(), strict=True))
        return output

    monkeypatch.setattr(transformers.GenerationMixin, "generate", spy)
    return rows


@pytest.mark.parametrize(
    ("kind", "opening", "forced"),
    [
        ("marian", "▁fox", None),
        ("marian-multi", ">>hin<<▁fox", None),
        ("m2m100", "__en__▁fox", "__hi__"),
        ("nllb", "eng_Latn▁fox", "hin_Deva"),
        ("mbart50", "en_XX▁fox", "hi_IN"),
        ("t5", "▁translate▁English▁to▁Hindi:▁fox", None),
    ],
)
def test_each_kind_of_model_is_told_the_language(kind, opening, forced, generated):
    model, tokenizer = make_model(kind)
    (translation,) = translate("fox", model=model)
    ((source, target),) = generated
    assert "".join(tokenizer.convert_ids_to_tokens(source)) == f"{opening}</s>"
    if forced:
        assert target[1] == tokenizer.convert_tokens_to_ids(forced) != tokenizer.unk_token_id
        assert not translation.startswith(forced)


@pytest.mark.parametrize("language", ["es", "ta", "ml"])
def test_the_pair_chooses_the_language(language, generated):
    model, tokenizer = make_model("m2m100")
    translate("fox", model=model, pair=load_pair(f"{language}-en"))
    ((_, target),) = generated
    assert target[1] == tokenizer.get_lang_id(language)


def test_a_model_without_the_language_is_refused():
    with pytest.raises(ComixError, match="no language token for tamil"):
        translate("fox", model=make_model("marian-multi")[0], pair=TAMIL)


def test_a_model_for_another_language_is_reported(caplog):
    translate("fox", model=make_model("marian")[0], pair=TAMIL)
    assert "says that it writes 'hin', not 'ta'" in caplog.text


def test_nothing_is_cut_silently(generated, caplog):
    model, tokenizer = make_model("marian")
    text = f"{WORDS} {'x' * 60} {WORDS}"
    translate(text, model=model)
    read = "".join(tokenizer.decode(source, skip_special_tokens=True) for source, _ in generated)
    assert read.replace(" ", "") == text.replace(" ", "")
    assert "set: 1 of 1 translations were stopped at the length limit" in caplog.text
