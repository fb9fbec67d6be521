"""The commands `report` and `dashboard`, which show runs on an HTML page and in W&B."""

import logging
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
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

    folders = options.models or _tested_like_latest(options.runs)
    _check_comparable(folders)
    inputs, is_same = find_model_data(folders[0], flags.store(options))
    if not is_same:
        raise ComixError(f"{inputs.data} has changed since {folders[0]} was tested on it")
    distinct = dict.fromkeys(folder.resolve() for folder in folders)
    groups = by_recipe([Result(folder, inputs) for folder in distinct])
    if options.reference:
        groups = _with_reference_first(groups, options.reference)
    page = render(groups, options.metric)
    out = options.out or options.runs / "report.html"
    with atomic(out) as draft:
        draft.write_text(page, encoding="utf-8")
    print(out)


def _tested_like_latest(runs: Path) -> list[Path]:
    """The folders in `runs` that were tested on the same examples as the latest, newest first."""
    tested = {}
    for file in sorted(runs.glob(f"*-*/{RECORD}"), key=lambda file: -file.stat().st_mtime):
        try:
            record = Run.load(file.parent)
        except ComixError as error:
            log.warning("left out: %s", error)
            continue
        if _is_tested(record):
            tested[file.parent] = record
    if not tested:
        raise ComixError(
            f"{runs} has no fine-tuned model yet: run `make finetune` or `make compare`"
        )
    linked = runs / (runs / "latest").resolve().name
    newest = next(iter(tested.values()))
    latest = tested.get(linked, newest)
    return [folder for folder, run in tested.items() if run.data["test"] == latest.data["test"]]


def _is_tested(run: Run) -> bool:
    return any(name.startswith("test/") for name in run.scores)


def _check_comparable(folders: Sequence[Path]) -> None:
    """Refuse models that have no test scores, or that were tested on different examples."""
    first = Run.load(folders[0])
    for folder in folders:
        record = Run.load(folder)
        if not _is_tested(record):
            raise ComixError(f"{folder} comes from the {record.stage} stage, and not from {PLAIN}")
        if record.data["test"] != first.data["test"]:
            raise ComixError(f"{folder} and {folders[0]} were tested on different examples")


def _with_reference_first(
    groups: dict[str, list[Result]], reference: str
) -> dict[str, list[Result]]:
    """Move the group of the `reference` chain to the front, where gains are measured from."""
    # Reversed, so that of several groups with one chain, the first is kept.
    name_by_chain = {results[0].run.chain: name for name, results in reversed(groups.items())}
    name = choose("chain", ",".join(parse_chain(reference, PLAIN)), name_by_chain)
    return {name: groups[name]} | groups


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

    from comix_pl.reports.workspace import build_workspace
    from comix_pl.training.tracking import mode

    workspace = build_workspace(options.entity or "", options.project, stage_points())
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
