"""Train with the cpu profile's stages, as `comix train` puts them together."""

import json
from argparse import ArgumentParser
from bisect import bisect_left
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import torch
from lightning import Callback, Trainer
from torch.backends import mkldnn
from torch.utils.flop_counter import FlopCounterMode

import comix_pl
from benchmarks.speed.trial import EXAMPLES, MAX_LENGTH, Timing, Trial, miniature, now, peak_gb
from comix_pl.cli.train import add_job, job_of
from comix_pl.data.batching import BatchLimit, pack
from comix_pl.data.splits import Splits
from comix_pl.models.internals import limit_kernel_cache
from comix_pl.training.assembly import Assembly
from comix_pl.training.chain.overrides import parse_overrides
from comix_pl.training.chain.placement import Placement
from comix_pl.training.chain.plan import Step, plan
from comix_pl.training.datamodule import ExampleData
from comix_pl.training.trainers import new_trainer


class _Clock(Callback):
    """Times whole steps, collating included, and counts the warm-up step's matrix products."""

    def __init__(self) -> None:
        self.ends: list[float] = []
        formulas = {torch.ops.mkldnn._linear_pointwise: _flops} if mkldnn.is_available() else {}
        self.counter = FlopCounterMode(display=False, custom_mapping=formulas)

    def on_train_start(self, *_: object) -> None:
        self.counter.__enter__()

    def on_train_batch_end(self, trainer: Trainer, *_: object) -> None:
        if not self.ends:
            self.counter.__exit__(None, None, None)
        self.ends.append(now())


def _flops(inputs: torch.Size, weight: torch.Size, *_: object, **__: object) -> int:
    return 2 * inputs.numel() * weight[0]


def train(trial: Trial) -> Timing:
    """Time our stage for the trial's kind of work."""
    translates = trial.work == "translation"
    fields = ("source", "target") if translates else ("text", "label")
    with TemporaryDirectory() as folder:
        # The trial's rows are all trained on; the other parts only have to exist.
        other = [(f"placeholder {n}", trial.rows[0][1]) for n in range(2)]
        for part, rows in {"train": trial.rows, "dev": other[:1], "test": other[1:]}.items():
            lines = (json.dumps(dict(zip(fields, row, strict=True))) for row in rows)
            Path(folder, f"{part}.jsonl").write_text("\n".join(lines))
        flags = [f"--data={folder}", f"--task={'translation' if translates else 'sentiment'}"]
        if trial.work == "mlm":
            return run_stage(trial, "mlm", [*flags, f"--data.text={folder}"])
        return run_stage(trial, "finetune", flags)


def finetune_briefly(task: str, backbone: str, splits: Splits, tokens: int, folder: str) -> Path:
    """Train a model under `folder`, and return its path. A classifier predicts with both parts."""
    parts = {
        "train": splits.train,
        "validation": splits.validation[:EXAMPLES],
        "test": splits.test[:EXAMPLES],
    }
    model = comix_pl.train(
        chain="none",
        task=task,
        data={part: list(map(asdict, examples)) for part, examples in parts.items()},
        backbone=backbone,
        options={"data.tokens": tokens, "data.validations": 1, "model.predictor": "blend"},
        runs=folder,
        data_dir=folder,
    )
    return model.folder


def run_stage(trial: Trial, label: str, flags: list[str]) -> Timing:
    """Time a miniature of the stage's epoch. `flags` are those of `comix train`."""
    limit_kernel_cache(trial.precision)
    assembly, step = assembled(trial, label, flags)
    data = cast(ExampleData[object], assembly.datamodule)
    data.setup("fit")
    # Find the smallest batches, in tokens, that hold `EXAMPLES` examples on average.
    updates = len(data.train) / EXAMPLES
    budget = bisect_left(
        range(2 * EXAMPLES * MAX_LENGTH),
        True,
        key=lambda tokens: len(list(pack(data.lengths, BatchLimit(tokens)))) <= updates,
    )
    data.options = replace(data.options, batch_tokens=budget)
    data.plan()
    data.batches = miniature(data.batches, lambda batch: batch.tokens, trial.steps)

    clock = _Clock()
    new_trainer(step.trainer_options, Placement(), None, [clock]).fit(assembly.module, data)
    seconds = [end - start for start, end in pairwise(clock.ends)]
    tokens = sum(batch.tokens for batch in data.batches[1:])
    flops = clock.counter.get_total_flops() / data.batches[0].tokens * tokens / sum(seconds)
    return Timing(tokens, sum(seconds), peak_gb(), flops)


def assembled(trial: Trial, label: str, flags: list[str]) -> tuple[Assembly, Step]:
    """The stage, set to train for one epoch."""
    parser = ArgumentParser(allow_abbrev=False)
    add_job(parser)
    options, overrides = parser.parse_known_args(
        [
            "--profile=cpu",
            f"--backbone={trial.backbone}",
            f"--trainer.precision={trial.precision}",
            f"--data.max_length={MAX_LENGTH}",
            f"--data.tokens={10**9}",
            "--data.most_epochs=1",
            "--data.validations=0",
            *flags,
        ]
    )
    job = job_of(options, [label])
    [step] = plan(job, [label], parse_overrides(overrides))
    return Assembly(job, step), step
