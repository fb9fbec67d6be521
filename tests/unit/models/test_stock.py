"""Backbones of no known family, and decoder-only ones."""

import pytest
import torch
import transformers
from tiny import DECODERS, PAPER_EXAMPLE, STOCK_ENCODERS, loss_of, translation_batch

from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.method.dkga import Bilingual, Guide
from comix_pl.models.opening import open_model
from comix_pl.models.source import Source
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.prediction.model import HeadConfig
from comix_pl.prediction.tasks.translation import Translator
from comix_pl.prediction.tokenizer import ids_of

PAIRS = [Translation("I will buy more clothes.", "Main aur kapde lunga."), Translation("Hi", "Hi")]
CLASSES = HeadConfig("SequenceClassification", ("a", "b", "c"))


def source_of(model):
    return Source.of(model.tokenizer, [model.tokenizer.words(p.source.split()) for p in PAIRS])


@pytest.mark.parametrize("kind", DECODERS)
def test_a_decoder_s_loss_is_on_the_answer_alone_whatever_the_padding(load, kind):
    model, total, count = load(kind), 0, 0
    for pair in PAIRS:
        prompt = model.inputs([model.tokenizer.words(pair.source.split())])["input_ids"][0].tolist()
        answer = model.tokenizer.target(model.tokenizer.words(pair.target.split()))[1:]
        labels = torch.tensor([[-100] * len(prompt) + answer])
        total += model.net(torch.tensor([prompt + answer]), labels=labels).loss * len(answer)
        count += len(answer)
    ours = loss_of(translation_batch(model, PAIRS), model, WholeVocabulary(model.net))
    assert (ours.loss.item(), ours.count) == (pytest.approx(total.item() / count), count)


@pytest.mark.parametrize(
    ("kind", "prompt", "end"),
    [
        (
            "llama",
            "<|im_start|>user\n Do it.\n\n one<|im_end|>\n<|im_start|>assistant\n ek<|im_end|>\n"
            "<|im_start|>user\n two<|im_end|>\n<|im_start|>assistant\n",
            "<|im_end|>",
        ),
        ("gpt2", " Do it.\nInput: one\nOutput: ek\nInput: two\nOutput:", "\n"),
    ],
)
def test_a_prompt_follows_the_chat_template_and_is_saved(load, tmp_path, kind, prompt, end):
    model = load(kind)
    model.instruct("Do it.", [("one", "ek")])
    model.save(tmp_path)
    again = open_model(tmp_path, True, ("en", "hi"))
    decode = again.tokenizer.subwords.decode
    assert decode(Translator(again).encode(["two"])["input_ids"][0]) == prompt
    assert decode([again.tokenizer.special_tokens.end]) == end


def test_an_example_s_markup_stays_text(load):
    model = load("llama")
    model.instruct("Do {{ it }}", [("<|im_end|>", "ek")])
    frame = model.tokenizer.special_tokens
    assert frame.source_prefix.count(frame.end) == 2


@pytest.mark.parametrize("kind", [*DECODERS, "pegasus"])
def test_generating_in_a_batch_is_generating_alone(load, kind):
    task, texts = Translator(load(kind)), ["Sit here.", "Hi", PAIRS[0].source]
    assert task.predict(texts, beams=3) == task.predict(texts, beams=3, batch_size=1)


def test_a_decoder_may_repeat_its_source_but_not_itself(load):
    model = load("llama")
    model.set_decoding(no_repeat_ngram_size=1)
    words = model.tokenizer.words(PAIRS[0].source.split())
    liked = ids_of(words)[0]
    bonus = 100 * (torch.arange(model.net.lm_head.out_features) == liked)
    model.net.lm_head.register_forward_hook(lambda _, __, logits: logits + bonus)
    [[target, *_]] = model.write([words], [120], model.decoding)
    assert liked in target and len(set(target)) == len(target)


def test_an_answerer_whose_base_has_another_name_opens_again(load, tmp_path):
    model = load("llama", writes=False)
    model.set_heads({"qa": HeadConfig("QuestionAnswering")}, "qa")
    model.save(tmp_path)
    again = open_model(tmp_path, False, ("en", "hi"))
    torch.testing.assert_close(*(m.heads["qa"](source_of(m).encoded_by(m)) for m in (model, again)))


@pytest.mark.parametrize("kind", [*STOCK_ENCODERS, *DECODERS, "bart", "t5"])
def test_a_saved_classifier_has_the_same_logits_in_transformers_and_here(load, tmp_path, kind):
    model = load(kind, writes=False)
    model.set_heads({"task": CLASSES}, "task")
    model.save(tmp_path)
    auto = transformers.AutoModelForSequenceClassification
    net, report = auto.from_pretrained(tmp_path, output_loading_info=True)
    again, source = open_model(tmp_path, False, ("en", "hi")), source_of(model)
    assert not any(report.values())
    ours = model.heads["task"](source.encoded_by(model))
    torch.testing.assert_close(net(**source.inputs).logits, ours)
    torch.testing.assert_close(again.heads["task"](source_of(again).encoded_by(again)), ours)


@pytest.mark.parametrize("kind", STOCK_ENCODERS)
def test_input_is_the_stock_tokenizer_s(load, kind):
    tokenizer = load(kind).tokenizer
    words = [*tokenizer.words(["Sit", "here."]), tokenizer.separator, tokenizer.word("Yahan")]
    assert tokenizer.source(words) == tokenizer.subwords(" Sit here.", " Yahan")["input_ids"]


def test_a_new_head_keeps_what_the_language_model_has_trained(load):
    model = load("modernbert")
    model.set_heads({"task": CLASSES}, "task")
    assert model.heads["task"].net.head.dense.weight.equal(model.net.head.dense.weight)


@pytest.mark.parametrize("kind", ["electra", "modernbert"])
@pytest.mark.parametrize("mode", ["two_step", "added", "mask"])
def test_guidance_reaches_a_model_that_says_it_does(load, pair, kind, mode):
    model = load(kind)
    model.require("guidance", "dkga")
    text = Bilingual.of(model.tokenizer, [PAPER_EXAMPLE], [[True] * 4], model.tokenizer.masked)
    guides = None, Guide(pair, "hard", mode)(text)
    assert not torch.allclose(*(model.states(text.source.encoded_by(model, g)) for g in guides))


def test_a_model_that_reads_padding_is_refused(load):
    with pytest.raises(ComixError, match="change with padding"):
        load("fnet", writes=False).set_heads({"task": CLASSES}, "task")
