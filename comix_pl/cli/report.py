"""The commands `report`, `dashboard`."""

import logging
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from comix_pl.atomic import atomic
from comix_pl.cli import flags
from comix_pl.data.model_data import find_model_data
from comix_pl.errors import ComixError, choose
from comix_pl.reports.comparison import PLAIN, Result, by_recipe
from comix_pl.runs import RECORD, Run
from comix_pl.training.chain.plan import parse_chain
from comix_pl.training.chain.stages import stage_points

log = logging.getLogger(__name__)


def report_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "models",
        nargs="*",
        type=Path,
        metavar="MODEL",
        help="default: every run that was tested on the same examples as the latest",
    )
    parser.add_argument(
        "--runs", type=Path, default=Path("runs"), help="where models are (default: runs)"
    )
    parser.add_argument(
        "--out", type=Path, help="the page to write (default: report.html among the runs)"
    )
    parser.add_argument(
        "--reference",
        metavar="CHAIN",
        help="the chain that gains are measured from (default: the shortest)",
    )
    parser.add_argument("--metric", help="the score to compare (default: the task's main score)")
    flags.add_store(parser)


def report_command(options: Namespace) -> None:
    """Write one HTML page about fine-tuned models: scores, curves, outputs and lineage."""
    from comix_pl.reports.page import render

    folders = options.models or _like_latest(options.runs)
    first = Run.load(folders[0])
    for folder in folders:
        if not _is_tested(record := Run.load(folder)):
            raise ComixError(f"{folder} comes from the {record.stage} stage, and not from {PLAIN}")
        if record.data["test"] != first.data["test"]:
            raise ComixError(f"{folder} and {folders[0]} were tested on different examples")
    inputs, is_same = find_model_data(folders[0], flags.store(options))
    if not is_same:
        raise ComixError(f"{inputs.data} has changed since {folders[0]} was tested on it")
    results = [Result(folder, inputs) for folder in dict.fromkeys(f.resolve() for f in folders)]
    groups = by_recipe(results)
    if options.reference:
        chains = {own[0].run.chain: name for name, own in reversed(groups.items())}
        name = choose("chain", ",".join(parse_chain(options.reference, PLAIN)), chains)
        groups = {name: groups[name]} | groups
    page = render(groups, options.metric)
    with atomic(out := options.out or options.runs / "report.html") as draft:
        draft.write_text(page, encoding="utf-8")
    print(out)


def _is_tested(run: Run) -> bool:
    return any(name.startswith("test/") for name in run.scores)


def _like_latest(runs: Path) -> list[Path]:
    records = {}
    for file in sorted(runs.glob(f"*-*/{RECORD}"), key=lambda file: -file.stat().st_mtime):
        try:
            if _is_tested(record := Run.load(file.parent)):
                records[file.parent] = record
        except ComixError as error:
            log.warning("left out: %s", error)
    if not records:
        raise ComixError(
            f"{runs} has no fine-tuned model yet: run `make finetune` or `make compare`"
        )
    latest = records.get(runs / (runs / "latest").resolve().name) or next(iter(records.values()))
    return [folder for folder, run in records.items() if run.data["test"] == latest.data["test"]]


def dashboard_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--entity",
        default=os.environ.get("WANDB_ENTITY"),
        help="a W&B user or team (default: your account's)",
    )
    parser.add_argument(
        "--project", default=os.environ.get("WANDB_PROJECT", "comix-pl"), help="the W&B project"
    )
    parser.add_argument("--dry-run", action="store_true", help="print it as JSON; needs no account")


def dashboard_command(options: Namespace) -> None:
    """Make the W&B workspace: scores by chain, sample outputs, and a section for each stage."""
    import wandb

    from comix_pl.reports.workspace import build
    from comix_pl.training.tracking import mode

    workspace = build(options.entity or "", options.project, stage_points())
    if options.dry_run:
        print(workspace._to_model().model_dump_json(by_alias=True, exclude_none=True))
        return
    if mode() != "online":
        raise ComixError("a dashboard needs `wandb login`; `make report` needs no account")
    try:
        workspace.entity = options.entity or wandb.Api().default_entity
        print(workspace.save().url)
    except Exception as error:  # the client raises many kinds
        raise ComixError(f"W&B did not take the workspace: {error}") from error
