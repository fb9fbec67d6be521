"""The tables of docs/guides/backbones.md, cell by cell; LoRA; and the ways to save memory."""

import re
from pathlib import Path
from statistics import fmean

import pytest
import torch
from lightning import Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from places import ROOT
from safetensors.torch import load_file

import comix_pl
from comix_pl.models.source import Source
from comix_pl.runs import Run

UNTRAINED = "mix", "selftrain", "prompt"
FP32 = "--trainer.precision=32-true"  # on a processor with bf16 too
EXACT = "--data.tokens=1500", "--model.dropout=0", "--model.lr=1e-3", "--data.validations=1", FP32


def documented():
    """Each task and tiny backbone, with whether it can do each stage."""
    page = (ROOT / "docs/guides/backbones.md").read_text("utf-8")
    tables = re.findall(r"^\| Family.*?\n\n", page, re.M | re.S)
    for task, table in zip(("translation", "sentiment"), tables, strict=True):
        header, _, *rows = (
            re.split(r"`? *\| *`?", row)[2:-1] for row in table.strip().splitlines()
        )
        for kinds, *cells in rows:
            for kind in kinds.split("`, `"):
                able = {stage: cell == "yes" for stage, cell in zip(header[1:], cells, strict=True)}
                yield pytest.param(task, kind, able, id=f"{task}-{kind}")


@pytest.fixture
def small(write):
    def small(task):
        for part, count in {"train": 60, "validation": 3, "test": 3}.items():
            rows = (ROOT / f"data/sample/{task}/{part}.tsv").read_text("utf-8").splitlines()
            write(f"task/{part}.tsv", "\n".join(rows[: count + 1]))
        return f"--task={task}", "--data=task"

    return small


@pytest.mark.parametrize(("task", "kind", "able"), list(documented()))
def test_a_family_does_the_stages_that_the_docs_say(chain, small, write, task, kind, able):
    given = small(task)
    for stage in (stage for stage in able if not able[stage]):
        refusal = chain(f"finetune,{stage}", *given, kind=kind, status=1).err
        assert re.search("cannot go through|needs a decoder-only", refusal)
        assert not Path("runs").exists()
    if able.pop("prompt"):
        assert comix_pl.load(chain("prompt", *given, "--data.shots=2", kind=kind)).predict(["Hi"])
    steps = [stage for stage in able if able[stage]] + ["finetune"] * able["phonetic"]
    steps += ["finetune"] * (steps[-1] != "finetune")
    options = ["--mix.data.most=8", f"--selftrain.data.text={write('new.txt', 'kal milte hain')}"]
    for stage in set(steps) - {*UNTRAINED, "phonetic"}:
        options += [f"--{stage}.data.tokens=200", f"--{stage}.data.validations=1"]
    options += ["--phonetic.data.tokens=200"] * (able["phonetic"] and task == "sentiment")
    options += ["--multitask.data.masking=null", "--multitask.data.tasks=[sentiment]"] * (
        kind == "llama" and task == "sentiment"
    )
    model = comix_pl.load(chain(",".join(steps), *given, *options, "--model.beams=2", kind=kind))
    score = "chrf" if task == "translation" else "accuracy"
    assert model.evaluate()[score] == pytest.approx(model.run.scores[f"test/{score}"])


@pytest.mark.parametrize(
    ("steps", "task", "kind", "lora"),
    [
        ("dkga", "translation", "mt5", 0),
        ("dkga", "sentiment", "modernbert", 0),
        ("mlm", "sentiment", "deberta-v2", 0),
        ("finetune", "translation", "llama", 0),
        ("finetune", "translation", "bart", 16),
        ("finetune", "ner", "gpt2", 4),
    ],
)
def test_the_loss_falls(chain, small, logged, steps, task, kind, lora):
    rates = "--model.lr=5e-3", "--model.lora_lr=1e-2", f"--model.lora={lora}"
    budget = "--data.tokens=14000", "--data.batch_tokens=400", "--data.validations=1"
    chain(steps, *(small(task) if task != "ner" else ["--task=ner"]), *rates, *budget, kind=kind)
    losses = [row["train/loss"] for row in logged]
    assert fmean(losses[-6:]) < fmean(losses[:6]) - 0.3


def test_lora_leaves_an_ordinary_folder_with_changes_of_low_rank(chain, small, backbone):
    folder = chain(
        "finetune", *small("translation"), *EXACT, "--model.lora=2", "--model.lora_lr=0.01"
    )
    before, after = (load_file(path / "model.safetensors") for path in (backbone(), folder))
    ranks = {
        name: int(torch.linalg.matrix_rank(after[name] - weight, atol=1e-5))
        for name, weight in before.items()
        if not after[name].equal(weight)
    }
    assert after.keys() == before.keys() and set(ranks.values()) == {2}
    assert all(re.search(r"(_proj|fc\d)\.weight", name) for name in ranks)
    again = chain("finetune", "--from", folder, "--data=task", "--data.tokens=0", FP32)
    losses = [Run.load(own).scores["val/loss"] for own in (folder, again)]
    assert losses[0] == pytest.approx(losses[1], abs=1e-4)


def test_with_lora_other_tasks_models_are_ordinary_too_and_a_stopped_run_resumes(chain, stop_at):
    options = "--task=nli", "--model.lora=2", "--data.tokens=4000", "--trainer.checkpoint_minutes=0"
    whole = chain("multitask", *options, "--runs=whole", kind="bert")
    assert comix_pl.load(whole / "best-qa").task == "qa"
    stop_at(3)
    chain("multitask", *options, kind="bert", status=1)
    resumed = chain("multitask", *options, kind="bert")
    assert "resuming" in chain.log
    torch.testing.assert_close(*(load_file(f / "model.safetensors") for f in (whole, resumed)))


def test_a_checkpoint_with_adapters_can_be_tested(backbone):
    options = {"model.lora": 2, "data.tokens": 1000, "data.validations": 1}
    stage = comix_pl.stage("finetune", task="sentiment", backbone=backbone("bert"), options=options)
    quiet = {"logger": False, "enable_progress_bar": False, "max_epochs": -1}
    trainer = Trainer(accelerator="cpu", callbacks=[ModelCheckpoint("saved")], **quiet)
    trainer.fit(stage.module, stage.datamodule)
    scores = [trainer.test(stage.module, stage.datamodule, path, False) for path in (None, "best")]
    assert scores[0] == scores[1] and not stage.module.adapters


@pytest.mark.parametrize(
    ("steps", "task", "kind"),
    [("dkga", "translation", "t5"), ("phonetic", "sentiment", "bert"), ("finetune", "ner", "xlmr")],
)
def test_saving_memory_changes_nothing(chain, steps, task, kind):
    flags = "--model.batch_parts=1", "--model.batch_parts=3", "--model.gradient_checkpointing=true"
    plain, *others = (
        chain(steps, f"--task={task}", *EXACT, flag, f"--runs={number}", kind=kind)
        for number, flag in enumerate(flags)
    )
    for other in others:
        assert other.name == plain.name
        assert Run.load(other).cost["tokens"] == Run.load(plain).cost["tokens"]
        weights = (load_file(folder / "model.safetensors") for folder in (plain, other))
        torch.testing.assert_close(*weights, atol=2e-4, rtol=0)


def test_a_batch_that_does_not_fit_is_split_or_else_gets_a_message(chain, monkeypatch):
    plain = chain("dkga", *EXACT, "--runs=plain")
    encoded_by = Source.encoded_by

    def limited(source, model, *rest):
        if model.training and len(source.ids) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return encoded_by(source, model, *rest)

    monkeypatch.setattr(Source, "encoded_by", limited)
    room = 0
    assert "dkga ran out of memory" in chain("dkga", *EXACT, status=1).err
    room = 5
    split = chain("dkga", *EXACT)
    assert "taken in 2 parts" in chain.log
    weights = (load_file(folder / "model.safetensors") for folder in (plain, split))
    torch.testing.assert_close(*weights, atol=2e-4, rtol=0)


@pytest.mark.gpu
@pytest.mark.parametrize("precision", ["auto", "16-mixed"])
@pytest.mark.parametrize(
    ("task", "kind"), [("translation", "llama"), ("ner", "bert"), ("qa", "modernbert")]
)
def test_lora_and_batch_parts_on_a_gpu(chain, task, kind, precision):
    options = "--model.lora=2", "--model.batch_parts=2", f"--trainer.precision={precision}"
    folder = chain("finetune", f"--task={task}", *EXACT, *options, kind=kind)
    assert Run.load(folder).cost["hardware"] == torch.cuda.get_device_name() in chain.log
