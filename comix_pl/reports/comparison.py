"""Compare fine-tuned models over seeds, and with plain fine-tuning."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev

from comix_pl.data.inputs import Inputs
from comix_pl.data.splits import group_keys
from comix_pl.errors import ComixError, choose
from comix_pl.hashing import digest
from comix_pl.metrics.statistics import interval, resamples
from comix_pl.metrics.tallies import tally
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.reports.details import Details
from comix_pl.runs import Run
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

PLAIN = "finetune"  # the stage that ends every chain that is compared
# The headings of a comparison's table. `cells` writes its rows.
COLUMNS = (
    "Chain",
    "Seeds",
    "Validation",
    "Mean",
    "SD",
    "Max",
    "Gain [95%]",
    "Tuning tokens",
    "Minutes",
)


@dataclass
class Result:
    """A fine-tuned model folder, and the data that it was scored on."""

    folder: Path
    inputs: Inputs

    @cached_property
    def run(self) -> Run:
        return Run.load(self.folder)

    @property
    def outputs(self) -> list[str | list[str]]:
        return self.details.outputs

    @cached_property
    def details(self) -> Details:
        """The saved details, or if they lack the test outputs, those predicted again."""
        details = Details.load(self.folder, self.run, self.inputs.store)
        if details.outputs:
            return details
        if self.run.refitted:
            raise ComixError(
                f"the test outputs of {self.folder} are not in {self.inputs.store.prepared}, and "
                "it has learned those rows since. Name the --data-dir that it was trained with"
            )
        from comix_pl.prediction.loading import load_task

        log.info("%s has no test outputs saved, so it predicts them again", self.folder)
        task = load_task([self.folder])
        outcomes = task.explain(map(task.input_of, self.inputs.splits.test))
        return Details(
            outputs=[outcome.prediction for outcome in outcomes],
            confidences=[outcome.confidence or 0 for outcome in outcomes],
        )


def compare(groups: Mapping[str, Sequence[Result]], asked: str | None = None) -> JsonObject:
    """Summarise each group's test scores, and its gain over the first group.

    A gain's interval comes from resampling the test examples, the same ones for every model, and
    averaging over seeds. It does not cover the spread between seeds.

    Args:
        groups: By name, the models that differ only in seed. All have the same test examples.
        asked: The score to compare, or None for the task's main score.

    Returns:
        Plain data: facts about the task and the data, and under `rows`, a row for each group.
    """
    first = next(iter(groups.values()))[0]
    metric = choose_metric(first.run, asked)
    examples = first.inputs.splits.test
    rows = [_row(name, [result.run for result in groups[name]], metric) for name in groups]
    if len(groups) > 1:
        # Examples that share the field by which the parts were kept apart are drawn together.
        draws = list(resamples(group_keys(examples, first.inputs.splitter.group_by)))
        pair = first.inputs.pair

        def resampled_scores(results: Sequence[Result]) -> list[float]:
            """The mean score over seeds, for each draw."""
            scorers = [tally(metric, result.outputs, examples, pair) for result in results]
            return [fmean(scorer(counts) for scorer in scorers) for counts in draws]

        reference_scores, *other_scores = map(resampled_scores, groups.values())
        for row, scores in zip(rows[1:], other_scores, strict=True):
            pairs = zip(scores, reference_scores, strict=True)
            low, high = interval(score - reference for score, reference in pairs)
            row |= {"gain": row["mean"] - rows[0]["mean"], "gain_low": low, "gain_high": high}

    summary: JsonObject = {
        "task": first.run.task,
        "pair": first.run.pair,
        "direction": first.run.direction,
        "profile": first.run.profile,
        "backbone": first.run.backbone,
        "data": first.inputs.data,
        "examples": len(examples),
        "metric": metric,
        "training_examples": len(first.inputs.splits.train),
    }
    for results in groups.values():
        baseline = results[0].run.scores.get(f"baseline/{metric}")
        if baseline is not None:
            summary["baseline"] = baseline
            break
    return summary | {"rows": rows}


def _row(name: str, runs: Sequence[Run], metric: str) -> JsonObject:
    """Summarise the scores and the cost of one chain, whose `runs` differ in seed."""
    scores = [run.scores[f"test/{metric}"] for run in runs]
    validation = [run.scores[f"val/{metric}"] for run in runs if f"val/{metric}" in run.scores]
    tuning_steps = [step for step in runs[0].lineage if step.stage == PLAIN]
    first_steps = {run.lineage[0].id for run in runs}
    shares_pretraining = len(first_steps) < len(runs)
    seconds = [sum(step.cost["seconds"] for step in run.lineage) for run in runs]
    return {
        "chain": name,
        "validation": fmean(validation) if validation else None,
        "mean": fmean(scores),
        "sd": stdev(scores) if len(scores) > 1 else None,
        "max": max(scores),
        "tuning_tokens": sum(step.cost["tokens"] for step in tuning_steps),
        "pretraining_seed": runs[0].lineage[0].seed if shares_pretraining else None,
        "minutes": fmean(seconds) / 60,
        "runs": [
            {
                "id": run.id,
                "seed": run.seed,
                "predictor": run.predictor,
                "scores": run.scores,
                "hardware": run.cost["hardware"],
                "precision": run.cost["precision"],
            }
            for run in runs
        ],
    }


def choose_metric(run: Run, asked: str | None, part: str = "test") -> str:
    """Name the score to go by, and refuse one that the run lacks.

    Args:
        run: A fine-tuned model's record.
        asked: The score that the user named, or None for the task's main score.
        part: Which of the run's scores to choose from: `test` or `val`.
    """
    names = [name.removeprefix(f"{part}/") for name in run.scores if name.startswith(f"{part}/")]
    known = {name: name for name in names if not name.endswith(("_low", "_high"))}
    usual = [name for name in TASKS[str(run.task)].main_scores if name in known]
    if not (asked or usual):
        raise ComixError(f"{run.id} has no {part} scores")
    return choose("score", asked or usual[0], known)


def by_recipe(results: Sequence[Result]) -> dict[str, list[Result]]:
    """Group the models that differ only in seed, with the shortest chains first.

    A group's name is its chain, and any options that tell it from other groups with that chain.
    """

    def rank(result: Result) -> tuple[int, str, int]:
        return len(result.run.lineage), result.run.chain, result.run.seed

    groups = defaultdict(list)
    for result in sorted(results, key=rank):
        groups[digest([result.run.chain, _options(result.run)])].append(result)
    first_runs = [group[0].run for group in groups.values()]
    named: dict[str, list[Result]] = {}
    for run, group in zip(first_runs, groups.values(), strict=True):
        rivals = [_options(other) for other in first_runs if other.chain == run.chain]
        name = run.chain
        for option, value in _options(run).items():
            if any(rival.get(option) != value for rival in rivals):
                name += f" {option}={value}"
        if name in named:
            name += f" ({run.id})"
        named[name] = group
    return named


def _options(run: Run) -> JsonObject:
    """List all that made a model but its seed: the backbone, and each step's data and settings."""
    options: JsonObject = {"backbone": run.backbone}
    for number, step in enumerate(run.lineage, 1):
        options[f"{number}.data"] = digest(step.data)[:6]
        for section, settings in step.settings.items():
            options |= {f"{number}.{section}.{name}": value for name, value in settings.items()}
    return options


def title(summary: JsonObject) -> str:
    """Say in one line what a summary from `compare` is about."""
    text = "{task} on {data}: {metric} of {examples} test examples".format(**summary)
    if "baseline" in summary:
        text += f", where the linear baseline has {summary['baseline']:.2f}"
    return text


def cells(row: JsonObject) -> list[str]:
    """Write a row of a summary as text, a cell for each of the `COLUMNS`."""
    chain = row["chain"]
    seeds = len(row["runs"])
    linear = sum(run.get("predictor") == "linear" for run in row["runs"])
    if linear and chain.split()[0] != "linear":  # the transformer was trained, and then not chosen
        chain += " (linear)" if linear == seeds else f" (linear for {linear} of {seeds} seeds)"
    if row["pretraining_seed"] is not None:
        chain += " (pretrained once)"
    numbers = (row[name] for name in ("validation", "mean", "sd", "max"))
    gain = "{gain:+.2f} [{gain_low:+.2f}, {gain_high:+.2f}]".format(**row) if "gain" in row else ""
    return [
        chain,
        " ".join(str(run["seed"]) for run in row["runs"]),
        *("" if number is None else f"{number:.2f}" for number in numbers),
        gain,
        f"{row['tuning_tokens']:,}",
        f"{row['minutes']:.1f}",
    ]
