"""Weights & Biases: a run per stage, online only for users who are logged in."""

import logging
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import wandb
from lightning import Trainer
from lightning.pytorch.loggers import WandbLogger
from requests.utils import get_netrc_auth

from comix_pl.training.module import Report

log = logging.getLogger(__name__)

_PATIENCE = 30.0  # seconds


def mode() -> str:
    """WANDB_MODE if it asks for no server; otherwise online only with a key, so nothing prompts."""
    asked = os.environ.get("WANDB_MODE", "online")
    if asked != "online":
        return asked
    server = os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")
    return "online" if os.environ.get("WANDB_API_KEY") or get_netrc_auth(server) else "offline"


@contextmanager
def tracked(folder: Path, name: str, group: str, config: Mapping[str, Any]) -> Iterator[Any]:
    """A logger, or False. No fault of W&B's ends training: the run goes offline, or unlogged."""
    logger = None
    for way in dict.fromkeys([mode(), "offline"]):
        with _forgiving(f"W&B failed to start {way}"):
            if way != mode():
                wandb.teardown()  # or the failed attempt would keep the run's id
            logger = _start(way, folder, name, group, config)
            break
    if not logger:
        yield False
        return
    run, failed = logger.experiment, True
    try:
        yield logger
        failed = False
    finally:
        sync = f"wandb login && wandb sync {shlex.quote(str(Path(run.dir).parent))}"
        with _forgiving(f"W&B did not get all of the run. To upload the rest: {sync}"):
            url = run.url if way == "online" else None
            run.finish(exit_code=int(failed))
            if way == "offline":
                log.info("W&B logged offline. To upload: %s", sync)
            elif url:
                log.info("W&B run: %s", url)


def _start(way: str, folder: Path, name: str, group: str, config: Mapping[str, Any]) -> WandbLogger:
    if way != "online":
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    patience = float(os.environ.get("WANDB_INIT_TIMEOUT", _PATIENCE))
    logger = WandbLogger(
        project=os.environ.get("WANDB_PROJECT", "comix-pl"),
        name=name,
        id=name,
        group=group,
        job_type=config["stage"],
        config=dict(config),
        save_dir=folder,
        mode=way,
        resume="allow" if way == "online" else None,
        settings=wandb.Settings(
            silent=True,
            console="off",
            init_timeout=patience if way == "online" else _PATIENCE,
            finish_timeout=2 * _PATIENCE,
            finish_timeout_raises=True,
        ),
    )
    logger._wandb_init.pop("anonymous", None)  # Lightning sends it, and W&B warns that it is gone
    _ = logger.experiment  # starts the run
    return logger


@contextmanager
def _forgiving(warning: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("%s (%s)", warning, str(error).partition("\n")[0])


@contextmanager
def _logging_to(trainer: Trainer) -> Iterator[None]:
    """Give the logger up at its first fault."""
    try:
        yield
    except Exception as error:
        trainer.logger = None
        log.warning("W&B failed, and training goes on without it (%s)", error)


def log_trial(folder: Path, agent: Mapping[str, str], scores: Mapping[str, float]) -> None:
    """Give a sweep its result, in the run that the variables of its `agent` name."""
    wandb.teardown()  # which has read the environment without them
    os.environ.update(agent)
    with (
        _forgiving("W&B did not get the trial's score"),
        wandb.init(
            dir=folder, mode=cast(Any, mode()), settings=wandb.Settings(silent=True, console="off")
        ) as run,
    ):
        run.log(dict(scores))


def log_scores(trainer: Trainer, scores: Mapping[str, float]) -> None:
    if trainer.logger:
        with _logging_to(trainer):
            trainer.logger.log_metrics(dict(scores), step=trainer.global_step)


def log_report(trainer: Trainer, part: str, report: Report) -> None:
    log_scores(trainer, report.scores)
    tables: dict[str, tuple[list[str], list[list[Any]]]] = {}
    if report.samples:
        tables["samples"] = list(report.samples[0]), [list(s.values()) for s in report.samples]
    if report.confusion:
        rows = [[label, *row.values()] for label, row in report.confusion.items()]
        tables["confusion"] = ["right \\ predicted", *report.confusion], rows
    for name, table in tables.items():
        if isinstance(trainer.logger, WandbLogger):
            with _logging_to(trainer):
                trainer.logger.log_table(f"{part}/{name}", *table, step=trainer.global_step)
