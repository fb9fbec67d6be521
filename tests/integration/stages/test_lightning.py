"""Stages in a user's own Trainer."""

import csv
import re
from pathlib import Path

import pytest
import torch
from lightning import Callback, Trainer
from lightning.pytorch.callbacks import EarlyStopping, LearningRateMonitor, ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from lightning.pytorch.plugins import MixedPrecision
from places import ROOT

import comix_pl
from comix_pl.runs import Run
from comix_pl.training.chain.stages import stage_points

QUIET = {"logger": False, "enable_checkpointing": False, "accelerator": "cpu"}


@pytest.fixture
def stage(backbone):
    def stage(name="finetune", task="sentiment", **options):
        kind = "bart" if task == "translation" else "bert"
        options = {"data.tokens": 1500, "data.batch_tokens": 250, "data.validations": 2} | options
        return comix_pl.stage(name, task=task, backbone=backbone(kind), options=options)

    return stage


def weights(stage):
    return torch.cat([weight.detach().flatten() for weight in stage.module.parameters()])


class Gradients(Callback):
    """The norm of each update's gradient, after clipping."""

    def __init__(self):
        self.norms = []

    def on_train_start(self, trainer, module):
        def note(*_):
            gradients = [w.grad for w in module.parameters() if w.grad is not None]
            self.norms.append(float(torch.nn.utils.get_total_norm(gradients)))

        trainer.optimizers[0].register_step_post_hook(note)


@pytest.mark.parametrize(
    "name", sorted(stage_points().keys() - {"mix", "selftrain", "linear", "prompt"})
)
def test_a_default_trainer_fits_each_stage_with_our_callbacks_and_logger(stage, name):
    own = stage(name, task="translation" if name == "mt" else "sentiment")
    callbacks = [LearningRateMonitor(), best := ModelCheckpoint(monitor="val/loss")]
    trainer = Trainer(logger=CSVLogger("logs"), callbacks=callbacks, log_every_n_steps=1)
    trainer.fit(own.module, own.datamodule)
    rows = list(
        csv.DictReader(Path("logs/lightning_logs/version_0/metrics.csv").read_text().splitlines())
    )
    assert sum(bool(row["train/loss"]) for row in rows) == len(own.datamodule.batches) > 2
    losses = [float(row["val/loss"]) for row in rows if row["val/loss"]]
    assert len(losses) == 2
    [again] = trainer.validate(own.module, own.datamodule, best.best_model_path)[:1]
    assert again["val/loss"] == pytest.approx(min(losses), abs=1e-5)
    assert Run.load(own.save("model")).stage == name


def test_the_stages_that_only_generate_predict(stage):
    tuned = stage(task="translation", **{"model.beams": 1})
    Trainer(**QUIET, num_sanity_val_steps=0).fit(tuned.module, tuned.datamodule)
    parent = tuned.save("tuned")
    Path("new.txt").write_text("\n".join(f"This is line {n}." for n in range(9)))
    for name, options in {"mix": {}, "selftrain": {"data.text": "new.txt"}}.items():
        own = comix_pl.stage(name, parent=parent, options=options | {"data.most": 5})
        [outputs] = Trainer(**QUIET).predict(own.module, own.datamodule)
        assert len(outputs) == 5
        assert Run.load(own.save(name)).scores["made/examples"] == len(own.module.generated)


def test_an_own_trainer_makes_the_runners_model(stage, backbone):
    options = {"data.tokens": 1500, "data.batch_tokens": 250, "data.validations": 1}
    ours = comix_pl.train(
        task="sentiment",
        backbone=backbone("bert"),
        options=options | {"trainer.precision": "32-true"},
    )
    own, trainer = stage(**options), Trainer(**QUIET)
    trainer.fit(own.module, own.datamodule)
    [scores] = trainer.test(own.module, own.datamodule)
    theirs = comix_pl.load(own.save("model"))
    assert theirs.run.files["model.safetensors"] == ours.run.files["model.safetensors"]
    assert scores["test/accuracy"] == pytest.approx(ours.run.scores["test/accuracy"])
    assert theirs.run.id != ours.run.id
    with pytest.raises(comix_pl.ComixError, match="exists already"):
        own.save("model")


def test_a_record_has_no_scores_of_other_weights(stage):
    own = stage()
    trainer = Trainer(logger=False, callbacks=ModelCheckpoint("kept", "{epoch}", save_top_k=-1))
    trainer.fit(own.module, own.datamodule)
    [first] = trainer.validate(own.module, own.datamodule, "kept/epoch=0.ckpt")[:1]
    assert Run.load(own.save("first")).scores == pytest.approx(first)
    trainer = Trainer(**QUIET, max_steps=1, gradient_clip_val=0.5)
    trainer.fit(own.module, own.datamodule)
    run = Run.load(own.save("second"))
    assert (run.scores, run.settings["trainer"]["gradient_clip_val"]) == ({}, 0.5)


def test_the_trainers_limits_and_early_stopping_end_training(stage):
    stopping = EarlyStopping("val/f1_weighted", mode="max", patience=1, min_delta=100)
    for limit, epochs in [({"max_epochs": 3}, 3), ({"callbacks": stopping}, 2), ({}, 4)]:
        own, trainer = stage(**{"data.validations": 4}), Trainer(**QUIET, **limit)
        trainer.fit(own.module, own.datamodule)
        assert trainer.global_step == epochs * len(own.datamodule.batches) // 4
        assert (trainer.optimizers[0].param_groups[0]["lr"] == 0) == ("callbacks" not in limit)


def test_accumulated_batches_make_the_update_of_one_that_is_larger(stage):
    updated = []
    for accumulated in (1, 2):
        own = stage(**{"model.dropout": 0, "model.lr": 1e-2, "data.validations": 0})
        trainer = Trainer(**QUIET, accumulate_grad_batches=accumulated, max_steps=2)
        data = own.datamodule
        data.trainer = trainer
        data.setup("fit")
        numbers = torch.arange(16).view(2 * accumulated, -1).numpy()
        data.batches = [type(data.batches[0])(data, some) for some in numbers]
        trainer.fit(own.module, data)
        updated.append(weights(own))
    torch.testing.assert_close(*updated, atol=2e-4, rtol=0)


@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed", "16-mixed"])
def test_gradients_are_clipped_as_the_trainer_says(stage, precision):
    how = {"precision": precision}
    if precision == "16-mixed":  # which a Trainer gives only to a GPU
        how = {"plugins": MixedPrecision(precision, "cpu", torch.amp.GradScaler("cpu"))}
    own, gradients = stage(), Gradients()
    trainer = Trainer(**QUIET, **how, callbacks=gradients, gradient_clip_val=0.01)
    trainer.fit(own.module, own.datamodule)
    assert gradients.norms == pytest.approx([0.01] * len(gradients.norms), rel=0.01) != []
    assert weights(own).isfinite().all()


def test_the_command_line_passes_trainer_options_on(chain):
    options = "--task=sentiment", "--data.tokens=1500"
    given = [], ["--trainer.gradient_clip_val=0.001"], ["--trainer.accumulate_grad_batches=2"]
    runs = [Run.load(chain("finetune", *options, *own, kind="bert")) for own in given]
    assert len({run.files["model.safetensors"] for run in runs}) == 3
    half = "--trainer.precision=16-mixed", "--trainer.accelerator=cpu"
    assert "needs a GPU" in chain("finetune", *options, *half, kind="bert", status=1).err


@pytest.mark.parametrize(
    ("name", "option"),
    [("mix", "model.lr"), ("selftrain", "trainer.gradient_clip_val"), ("dkga", "model.crf_lr")],
)
def test_a_stage_offers_no_option_that_it_does_not_use(chain, name, option):
    assert "has no option" in chain(name, f"--{option}=1", status=1).err


def test_the_example_in_the_docs(backbone, monkeypatch):
    page = (ROOT / "docs/guides/lightning.md").read_text("utf-8")
    [code] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    stage = comix_pl.stage
    monkeypatch.setattr(
        comix_pl, "stage", lambda *a, **k: stage(*a, backbone=backbone("bert"), **k)
    )
    exec(code, {})
    assert "test/f1_weighted" in comix_pl.load("my-model").run.scores
