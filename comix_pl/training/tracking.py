"""Weights & Biases: a run per stage, online only for users who are logged in."""

import logging
import os
import secrets
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import wandb
from lightning import Trainer
from lightning.pytorch.loggers import WandbLogger

from comix_pl.metrics.labels import MOST_TABULATED
from comix_pl.training.module import Report

log = logging.getLogger(__name__)

_PATIENCE = 30.0  # seconds


def mode() -> str:
    """What the user has told W&B, by WANDB_MODE or `wandb offline`; online only with a login."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # crash reports to W&B's makers
    settings = wandb.setup().settings
    if settings.mode in ("offline", "dryrun", "disabled"):
        return settings.mode.replace("dryrun", "offline")
    return "online" if wandb.login(prompt=False, verify=False) else "offline"


def _run_id(work: Path) -> str:
    """A resumed step goes on with its run. A retrained one cannot: W&B never takes an id twice."""
    file = work / "wandb-id"
    if not file.exists():
        file.write_text(f"{work.name}-{secrets.token_hex(4)}")
    return file.read_text()


@contextmanager
def tracked(folder: Path, work: Path, group: str, config: Mapping[str, Any]) -> Iterator[Any]:
    """A logger, or False. No fault of W&B's ends training: the run goes offline, or unlogged."""
    logger, wanted = None, "offline"
    with _forgiving("W&B could not read its settings"):
        wanted = mode()
    for way in dict.fromkeys([wanted, "offline" if wanted == "online" else wanted]):
        with _forgiving(f"W&B failed to start {way}"):
            if way != wanted:
                wandb.teardown()  # or the failed attempt would keep the run's id
            logger = _start(way, folder, work, group, config)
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


def _start(
    way: str, folder: Path, work: Path, group: str, config: Mapping[str, Any]
) -> WandbLogger:
    patience = float(os.environ.get("WANDB_INIT_TIMEOUT", _PATIENCE))
    logger = WandbLogger(
        project=os.environ.get("WANDB_PROJECT", "comix-pl"),
        name=work.name,
        id=_run_id(work),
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


def log_report(trainer: Trainer, part: str, report: Report, with_texts: bool) -> None:
    log_scores(trainer, report.scores)
    tables: dict[str, tuple[list[str], list[list[Any]]]] = {}
    if report.samples and with_texts:
        tables["samples"] = list(report.samples[0]), [list(s.values()) for s in report.samples]
    if 0 < len(report.confusion) <= MOST_TABULATED:
        rows = [[label, *row.values()] for label, row in report.confusion.items()]
        tables["confusion"] = ["right \\ predicted", *report.confusion], rows
    for name, table in tables.items():
        if isinstance(trainer.logger, WandbLogger):
            with _logging_to(trainer):
                trainer.logger.log_table(f"{part}/{name}", *table, step=trainer.global_step)
