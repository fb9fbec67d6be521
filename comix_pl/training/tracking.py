"""Weights & Biases: a run per stage, online only for users who are logged in."""

import logging
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import wandb
from lightning import Trainer
from lightning.pytorch.loggers import WandbLogger
from requests.utils import get_netrc_auth

from comix_pl.training.module import Report

log = logging.getLogger(__name__)


def mode() -> str:
    """WANDB_MODE if it asks for no server; otherwise online only with a key, so nothing prompts."""
    asked = os.environ.get("WANDB_MODE", "online")
    if asked != "online":
        return asked
    server = os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")
    return "online" if os.environ.get("WANDB_API_KEY") or get_netrc_auth(server) else "offline"


@contextmanager
def tracked(
    folder: Path, name: str, group: str, config: Mapping[str, Any]
) -> Iterator[WandbLogger]:
    offline = mode() == "offline"
    if mode() != "online":
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    logger = WandbLogger(
        project=os.environ.get("WANDB_PROJECT", "comix-pl"),
        name=name,
        id=name,
        group=group,
        job_type=config["stage"],
        config=dict(config),
        save_dir=folder,
        mode=mode(),
        resume="allow" if mode() == "online" else None,
        settings=wandb.Settings(silent=True, console="off"),
    )
    logger._wandb_init.pop("anonymous", None)  # Lightning sends it, and W&B warns that it is gone
    run = logger.experiment
    failed = True
    try:
        yield logger
        failed = False
    finally:
        saved = shlex.quote(str(Path(run.dir).parent))
        url = run.url if mode() == "online" else None
        run.finish(exit_code=int(failed))
        if offline:
            log.info("W&B logged offline. To upload: wandb login && wandb sync %s", saved)
        elif url:
            log.info("W&B run: %s", url)


def log_scores(trainer: Trainer, scores: Mapping[str, float]) -> None:
    if trainer.logger:
        trainer.logger.log_metrics(dict(scores), step=trainer.global_step)


def log_report(trainer: Trainer, part: str, report: Report) -> None:
    log_scores(trainer, report.scores)
    if report.samples and isinstance(trainer.logger, WandbLogger):
        rows: list[list[Any]] = [list(sample.values()) for sample in report.samples]
        trainer.logger.log_table(
            f"{part}/samples", list(report.samples[0]), rows, step=trainer.global_step
        )
    if report.confusion and isinstance(trainer.logger, WandbLogger):
        rows = [[label, *row.values()] for label, row in report.confusion.items()]
        columns = ["right \\ predicted", *report.confusion]
        trainer.logger.log_table(f"{part}/confusion", columns, rows, step=trainer.global_step)
