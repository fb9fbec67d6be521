"""Make the W&B workspace: scores by chain, sample outputs, and a section for each stage."""

import os
from argparse import ArgumentParser, Namespace

from comix_pl.errors import ComixError
from comix_pl.training.chain.stages import stage_points


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--entity",
        default=os.environ.get("WANDB_ENTITY"),
        help="a W&B user or team (default: your account's)",
    )
    parser.add_argument(
        "--project", default=os.environ.get("WANDB_PROJECT", "comix-pl"), help="the W&B project"
    )
    parser.add_argument("--dry-run", action="store_true", help="print it as JSON; needs no account")


def run(options: Namespace) -> None:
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
