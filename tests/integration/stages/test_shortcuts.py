"""What is done for speed must change nothing that it is not meant to."""

import platform
from random import Random
from unittest import mock

import numpy
import pytest
import torch
from safetensors.torch import load_file
from tiny import ENCODERS, batch_of, loss_of
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode

import comix_pl
from comix_pl.data.annotate import corpus as corpora
from comix_pl.method import wsg as walk
from comix_pl.method.dkga import Guide, dkga_batch
from comix_pl.method.losses import Batch
from comix_pl.method.wsg import build_targets, draw_switches
from comix_pl.models import internals
from comix_pl.models.opening import load_model
from comix_pl.models.source import Source, moved
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.mixing.mixers import Mixer
from comix_pl.text.words import sentence_key
from comix_pl.training.datamodule import ExampleData
from comix_stages.dkga import DKGADataOptions
from comix_stages.dkga.datamodule import DKGAData


@pytest.fixture
def examples(inputs):
    corpus = corpora.PreparedCorpus.open(inputs.preparations[0].run())
    return [corpus[number] for number in range(12)]


@pytest.mark.parametrize("kind", ENCODERS)
@pytest.mark.parametrize("name", ["sentiment", "ner", "qa", "dkga"])
def test_skipping_unread_states_leaves_loss_and_gradients(load, inputs, examples, kind, name):
    model = load(kind)
    if name == "dkga":
        text, target = dkga_batch(model.tokenizer, examples, 0.4, Random(0))
        batch = Batch(text.source, target)
    else:
        inputs.task, task = name, TASKS[name].task_class(model)
        model.set_heads({name: task.head_config(inputs.splits.train)}, name)
        batch = batch_of(task, inputs.splits.train[:4])

    vocabulary, weights = WholeVocabulary(model.net), list(model.parameters())
    quick = loss_of(batch, model, vocabulary).loss
    encoded_by = Source.encoded_by

    def with_every_state(source, model, guidance, wanted):
        assert wanted.sum() < source.attention_mask.sum()
        return encoded_by(source, model, guidance)

    with mock.patch.object(Source, "encoded_by", with_every_state):
        full = loss_of(batch, model, vocabulary).loss
    torch.testing.assert_close(quick, full)
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, weights, materialize_grads=True) for loss in (quick, full))
    )


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("kind", ["bart", "mbart", *ENCODERS])
def test_other_products_leave_loss_and_gradients(load, examples, kind, monkeypatch):
    model = load(kind)
    text, target = dkga_batch(model.tokenizer, examples, 0.4, Random(0))
    batch, vocabulary = Batch(text.source, target), WholeVocabulary(model.net)
    plain, calls, product = loss_of(batch, model, vocabulary).loss, [], internals.product
    monkeypatch.setattr(internals, "product", lambda *given: calls.append(1) or product(*given))
    with internals.OneDNN():
        quick = loss_of(batch, model, vocabulary).loss
    assert calls
    torch.testing.assert_close(quick, plain)
    weights = list(model.parameters())
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, weights, materialize_grads=True) for loss in (quick, plain))
    )


@pytest.mark.parametrize(
    ("name", "avx512", "version", "expected"),
    [
        ("AMD EPYC", True, "2.13.0+cpu", True),
        ("AMD EPYC", False, "2.13.0+cpu", False),
        ("Intel Xeon", True, "2.13.0", False),
        ("AMD EPYC", True, "2.14.1", False),
    ],
)
def test_private_apis_are_used_only_where_they_were_tested_and_pay(
    monkeypatch, name, avx512, version, expected
):
    if platform.machine() == "x86_64":
        assert "avx512_f" in torch.cpu.get_capabilities()
    monkeypatch.setattr(
        torch.cpu, "get_capabilities", lambda: {"cpu_name": name, "avx512_f": avx512}
    )
    monkeypatch.setattr(torch, "__version__", version)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    cpu = torch.device("cpu")
    assert isinstance(internals.quick_products(cpu), internals.OneDNN) == expected


def test_for_a_classifier_training_the_rows_in_use_is_training_them_all(chain):
    """Except for weight decay on the others, which have no gradient."""
    options = "--task=sentiment", "--data.tokens=1500", "--model.weight_decay=0"
    flags = (f"--model.rows_in_use={flag}" for flag in ("true", "false"))
    folders = [chain("finetune", *options, flag, kind="bert") for flag in flags]
    torch.testing.assert_close(*(load_file(folder / "model.safetensors") for folder in folders))


def test_a_word_never_trained_on_is_still_read_and_copied(chain, load, write):
    """The backbone can copy; training on other words alone must not take that away."""
    words = ["you", "the", "my", "is", "to", "a", "it", "in", "me", "we", "on", "for"]
    unseen, random = words.pop(), Random(0)

    def task(name, vocabulary):
        texts = {" ".join(random.choices(vocabulary, k=3)) for _ in range(1500)}
        write(f"{name}/train.tsv", "\n".join(f"{text}\t{text}" for text in sorted(texts)))
        return f"--data={name}", "--data.validations=1", "--model.dropout=0", "--model.beams=1"

    options = "--data.tokens=80000", "--data.batch_tokens=400", "--model.lr=5e-3"
    copier = chain(
        "finetune", *task("all", [*words, unseen]), *options, "--model.rows_in_use=false"
    )
    tuned = chain("finetune", "--from", copier, *task("some", words), "--data.tokens=4000")
    before, after = (load_model(folder).net.lm_head.weight for folder in (copier, tuned))
    [old], [new] = (load().tokenizer.word(word).ids for word in (words[0], unseen))
    assert after[new].equal(before[new]) and not after[old].equal(before[old])
    texts = [f"{unseen} my it", f"we {unseen} you"]
    assert comix_pl.load(tuned).predict(texts) == texts


@pytest.mark.parametrize(("kind", "channel"), [("bart", None), ("mbart", "open"), ("xlmr", "open")])
def test_measuring_word_by_word_is_measuring_each_example(load, inputs, monkeypatch, kind, channel):
    monkeypatch.setattr(corpora, "_AT_ONCE", 70)
    data = DKGAData(inputs, load(kind, channel), 1, DKGADataOptions())
    for part in data.parts():
        assert data.sizes(part).tolist() == ExampleData.sizes(data, part).tolist()
        assert data.token_ids(part) == ExampleData.token_ids(data, part)


def test_keys_found_word_by_word_are_the_sentences_keys(inputs, write):
    random, words = (
        Random(0),
        ["Don't", "É", "e\u0301", "3.5", "?", "…", "a-b", "🙂", "ΟΣ", "x\u200d"],
    )
    texts = [" ".join(random.choices(words, k=random.randint(1, 3))) for _ in range(300)]
    rows = (f"{text}\tx\t{'X ' * len(text.split())}\tX" for text in texts)
    inputs.parallel = [str(write("p.tsv", "\n".join(["en\thi\ten_pos\thi_pos", *rows])))]
    corpus = corpora.PreparedCorpus.open(inputs.preparations[0].run())
    [sentences] = corpus.scan("english", numpy.arange(300))
    keys = set(map(sentence_key, texts[:40]))
    assert sentences.has_key(keys).tolist() == [sentence_key(text) in keys for text in texts]


class HostReads(TorchDispatchMode):
    """Counts the operations for which the host would wait for a GPU."""

    count = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        by_mask = "index" in str(operation) and "torch.bool" in str(
            [getattr(index, "dtype", None) for index in args[1]]
            if isinstance(args[1], list)
            else ""
        )
        waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & {
            *operation.tags
        }
        self.count += by_mask or bool(waits and "index" not in str(operation))
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize("channel", [None, "gated"])
def test_on_a_gpu_s_path_wsg_s_steps_ask_the_host_nothing(
    load, pair, examples, monkeypatch, channel
):
    model = load("bart", channel)
    batch = draw_switches(model.tokenizer, examples, Mixer(pair), 1.0, Random(0))
    given = model, batch, Guide(pair, "hard", "two_step")(batch.text), WholeVocabulary(model.net)

    def built():
        batch.steps += 5
        with HostReads() as reads:
            return build_targets(*given), reads.count

    expected, asking = built()
    monkeypatch.setattr(walk, "EARLY_STOP_DEVICES", set())
    (targets, reads), (_, with_more_steps) = built(), built()
    assert targets == expected
    assert with_more_steps == reads < asking


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("mode", ["two_step", "mask"])
def test_guided_training_runs_on_fused_attention_in_bf16(load, pair, examples, mode, device):
    model = load().to(device)
    text, target = moved(dkga_batch(model.tokenizer, examples, 0.4, Random(0)), device)
    batch = Batch(text.source, target, Guide(pair, "hard", mode).to(device)(text))
    exact = loss_of(batch, model, WholeVocabulary(model.net)).loss
    fused = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION]
    with sdpa_kernel(fused), torch.autocast(device, torch.bfloat16):
        loss = loss_of(batch, model, WholeVocabulary(model.net)).loss
    loss.backward()
    assert loss.item() == pytest.approx(exact.item(), abs=0.02)
    assert model.net.lm_head.weight.grad.isfinite().all()
