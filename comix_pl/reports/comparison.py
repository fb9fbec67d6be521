"""Compare fine-tuned models over seeds, and with plain fine-tuning."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean, stdev

from comix_pl.data.inputs import Inputs
from comix_pl.data.splits import keys_of
from comix_pl.errors import ComixError, choose
from comix_pl.hashing import digest
from comix_pl.metrics.statistics import interval, resamples
from comix_pl.metrics.tallies import tally
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.reports.details import Details
from comix_pl.runs import Run
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

PLAIN = "finetune"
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
        if (details := Details.load(self.folder, self.run, self.inputs.store)).outputs:
            return details
        if self.run.refitted:
            raise ComixError(
                f"the test outputs of {self.folder} are not in {self.inputs.store.prepared}, and "
                "it has learned those rows since. Name the --data-dir that it was trained with"
            )
        from comix_pl.prediction.loading import load_task

        log.info("%s has no test outputs saved, so it predicts them again", self.folder)
        task = load_task([self.folder])
        found = task.explain(map(task.input_of, self.inputs.splits.test))
        return Details(
            outputs=[o.prediction for o in found], confidences=[o.confidence or 0 for o in found]
        )


def main_score(run: Run, asked: str | None, part: str = "test") -> str:
    """The task's own score, unless another is asked for."""
    names = [name.removeprefix(f"{part}/") for name in run.scores if name.startswith(f"{part}/")]
    known = {name: name for name in names if not name.endswith(("_low", "_high"))}
    usual = [name for name in TASKS[str(run.task)].main_scores if name in known]
    if not (asked or usual):
        raise ComixError(f"{run.id} has no {part} scores")
    return choose("score", asked or usual[0], known)


def by_recipe(results: Sequence[Result]) -> dict[str, list[Result]]:
    """Group what differs only in seed. A name is the chain, and any options that tell it apart."""
    groups = defaultdict(list)
    for result in sorted(results, key=lambda r: (len(r.run.lineage), r.run.chain, r.run.seed)):
        groups[digest([result.run.chain, _options(result.run)])].append(result)
    named: dict[str, list[Result]] = {}
    for group in groups.values():
        run, own = group[0].run, _options(group[0].run)
        rivals = [_options(g[0].run) for g in groups.values() if g[0].run.chain == run.chain]
        differing = [n for n in own if any(other.get(n) != own[n] for other in rivals)]
        name = " ".join([run.chain, *(f"{n}={own[n]}" for n in differing)])
        named[f"{name} ({run.id})" if name in named else name] = group
    return named


def _options(run: Run) -> JsonObject:
    options: JsonObject = {"backbone": run.backbone}
    for number, step in enumerate(run.lineage, 1):
        options[f"{number}.data"] = digest(step.data)[:6]
        for section, own in step.settings.items():
            options |= {f"{number}.{section}.{name}": value for name, value in own.items()}
    return options


def compare(groups: Mapping[str, Sequence[Result]], asked: str | None = None) -> JsonObject:
    """A summary, as plain data. Gains are over the first group.

    A gain's interval comes from resampling the test examples, the same ones for every model, and
    averaging over seeds. It does not cover the spread between seeds.
    """
    first = next(iter(groups.values()))[0]
    metric, examples = main_score(first.run, asked), first.inputs.splits.test
    keys = [min(keys_of([example], first.inputs.splitter.group_by[:1])) for example in examples]
    drawn = list(resamples(keys)) if len(groups) > 1 else []
    rows, base = [], None
    for name, results in groups.items():
        row = _row(name, [result.run for result in results], metric)
        tallies = [tally(metric, result.outputs, examples) for result in results if drawn]
        scores = [fmean(own(times) for own in tallies) for times in drawn]
        if base is None:
            base = scores
        else:
            low, high = interval(a - b for a, b in zip(scores, base, strict=True))
            row |= {"gain": row["mean"] - rows[0]["mean"], "gain_low": low, "gain_high": high}
        rows.append(row)
    facts = {
        name: getattr(first.run, name)
        for name in ("task", "pair", "direction", "profile", "backbone")
    }
    facts |= {"data": first.inputs.data, "examples": len(examples), "metric": metric}
    facts["training_examples"] = len(first.inputs.splits.train)
    baselines = (own[0].run.scores.get(f"baseline/{metric}") for own in groups.values())
    if (baseline := next((score for score in baselines if score is not None), None)) is not None:
        facts["baseline"] = baseline
    return facts | {"rows": rows}


def _row(name: str, runs: Sequence[Run], metric: str) -> JsonObject:
    scores = [run.scores[f"test/{metric}"] for run in runs]
    validation = [run.scores[key] for run in runs if (key := f"val/{metric}") in run.scores]
    tuning = (step for step in runs[0].lineage if step.stage == PLAIN)
    starts = {run.lineage[0].id for run in runs}  # fewer than the runs, if they share one
    return {
        "chain": name,
        "validation": fmean(validation) if validation else None,
        "mean": fmean(scores),
        "sd": stdev(scores) if len(scores) > 1 else None,
        "max": max(scores),
        "tuning_tokens": sum(step.cost["tokens"] for step in tuning),
        "pretraining_seed": runs[0].lineage[0].seed if len(starts) < len(runs) else None,
        "minutes": fmean(sum(step.cost["seconds"] for step in run.lineage) for run in runs) / 60,
        "runs": [
            {"id": run.id, "seed": run.seed, "predictor": run.predictor, "scores": run.scores}
            | {name: run.cost[name] for name in ("hardware", "precision")}
            for run in runs
        ],
    }


def title(summary: JsonObject) -> str:
    baseline = ", where the linear baseline has {baseline:.2f}" * ("baseline" in summary)
    return ("{task} on {data}: {metric} of {examples} test examples" + baseline).format(**summary)


def cells(row: JsonObject) -> list[str]:
    """A summary's row as text, under `COLUMNS`."""
    numbers = (row[name] for name in ("validation", "mean", "sd", "max"))
    gain = "{gain:+.2f} [{gain_low:+.2f}, {gain_high:+.2f}]".format(**row) if "gain" in row else ""
    is_linear = any(run.get("predictor") == "linear" for run in row["runs"])
    is_shared = row["pretraining_seed"] is not None
    return [
        row["chain"] + " (linear)" * is_linear + " (pretrained once)" * is_shared,
        " ".join(str(run["seed"]) for run in row["runs"]),
        *("" if number is None else f"{number:.2f}" for number in numbers),
        gain,
        f"{row['tuning_tokens']:,}",
        f"{row['minutes']:.1f}",
    ]
