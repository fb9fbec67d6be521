"""A validation's losses and scores, pooled over batches and processes by torchmetrics."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import fmean

import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from comix_pl.examples import Example
from comix_pl.prediction.tasks.task import AnyTask, Prediction
from comix_pl.training import processes
from comix_pl.training.scoring import Report, score_outputs
from comix_pl.types import JsonObject


def score_prefix(task: str, objectives: Sequence[str]) -> str:
    """What a task's scores begin with: its name in a multi-task run, and otherwise nothing."""
    return f"{task}_" if objectives else ""


class Validation:
    """The metrics of a single validation.

    Args:
        objectives: The kinds of batch in a multi-task run. Any other run has none.
        tasks: The tasks whose outputs are scored, by name.
    """

    def __init__(self, objectives: Sequence[str], tasks: Mapping[str, AnyTask]) -> None:
        device = processes.exchange_device()
        self.losses = MeanLosses(objectives).to(device)
        self.losses.update(None, 0.0, 0)  # a process may be dealt no batch
        self.scores = {
            name: TaskScores(task, score_prefix(name, objectives)).to(device)
            for name, task in tasks.items()
        }

    def report(self, main_task: str | None) -> Report:
        """All scores, and the main task's samples. Every process must call it."""
        report = Report(self.losses.compute())
        for name, scores in self.scores.items():
            if not scores.update_called:
                continue
            task_report = Report(**scores.compute())
            if name != main_task:
                task_report = Report(task_report.scores, task_report.signatures)
            report |= task_report
        return report


class MeanLosses(Metric):
    """Each objective's mean loss over all its decisions, and `val/loss`, the mean of those."""

    full_state_update = False
    totals: Tensor
    counts: Tensor

    def __init__(self, objectives: Sequence[str]) -> None:
        super().__init__()
        self._objectives = list(objectives) or [""]
        for name in ("totals", "counts"):
            zeros = torch.zeros(len(self._objectives), dtype=torch.float64)
            self.add_state(name, zeros, dist_reduce_fx="sum")

    def update(self, objective: str | None, loss: float, count: int) -> None:
        """Add a batch whose `loss` is the mean over `count` decisions."""
        place = self._objectives.index(objective) if objective in self._objectives else 0
        self.totals[place] += loss * count
        self.counts[place] += count

    def compute(self) -> dict[str, float]:
        rows = zip(self._objectives, self.totals.tolist(), self.counts.tolist(), strict=True)
        losses = {f"val/{name}_loss": total / count for name, total, count in rows if count}
        mean = {"val/loss": fmean(losses.values()) if losses else 0.0}
        return mean | losses if len(losses) > 1 else mean


class TaskScores(Metric):
    """A task's scores over a whole part, by the task's own scorers, such as sacrebleu's.

    BLEU and F1 are no means over batches. So the state is the outputs themselves, and they are
    scored together at the end. Only tensors go between processes, so it is JSON Lines, as bytes.
    """

    full_state_update = False
    lines: list[Tensor]

    def __init__(self, task: AnyTask, prefix: str) -> None:
        super().__init__()
        self._task = task
        self._prefix = prefix
        self._examples: list[Example] = []
        self.add_state("lines", [], dist_reduce_fx="cat")

    def update(self, examples: Sequence[Example], outputs: Sequence[Prediction]) -> None:
        """Add a chunk: all its examples, and the outputs for this process's share of them."""
        first = len(self._examples)
        self._examples += examples
        numbers = range(first, len(self._examples))[processes.share()]
        line = json.dumps(list(zip(numbers, outputs, strict=True))) + "\n"
        self.lines.append(torch.tensor(list(line.encode()), dtype=torch.uint8, device=self.device))

    def compute(self) -> JsonObject:
        """The fields of a `Report`."""
        lines = bytes(dim_zero_cat(self.lines).tolist()).splitlines()
        by_number = {number: output for line in lines for number, output in json.loads(line)}
        outputs = [by_number[number] for number in range(len(self._examples))]
        return asdict(score_outputs(self._task, self._examples, outputs, "val", self._prefix))
