from typing import Any

from comix_pl.tasks.table import TASKS
from comix_pl.training.module import Report, StageModule


class MultitaskModule(StageModule):
    """Train one encoder with a head per task, and keep each task's best model."""

    def begin(self, data: Any) -> None:
        self.members = data.labelled
        target = data.inputs.task
        shapes = {
            task: member.task.shape([example for part in member.examples for example in part])
            for task, member in self.members.items()
        }
        self.passed_on = target if target in shapes else next(iter(shapes))
        self.model.set_heads(shapes, self.passed_on)
        self.adopt(self.passed_on)

    def choices(self) -> dict[str, str]:
        tasks = sorted(self.members, key=lambda task: task != self.passed_on)
        return {task: f"{task}_{TASKS[task].main_scores[0]}" for task in tasks}

    def adopt(self, choice: str) -> None:
        self.task = self.model.main = choice
        self.model.net.config.max_source_tokens = self.members[choice].max_length

    def assess(self) -> Report:
        report = Report()
        for task, member in self.members.items():
            own = member.score(member.examples[1])
            report.scores |= {f"{task}_{name}": value for name, value in own.scores.items()}
            report.signatures |= {f"{task}_{name}": how for name, how in own.signatures.items()}
            if task == self.passed_on:
                report.samples = own.samples
        return report
