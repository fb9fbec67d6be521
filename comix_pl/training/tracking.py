"""Weights & Biases: a run per stage, online only for users who are logged in."""

import logging
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from shlex import quote
from typing import Literal, cast

import wandb
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import Logger, WandbLogger

from comix_pl.logs import ONCE
from comix_pl.metrics.labels import MOST_TABULATED
from comix_pl.training.module import StageModule
from comix_pl.training.scoring import Report

log = logging.getLogger(__name__)

_ID_FILE = "wandb-id"
_PATIENCE = 30.0  # seconds


Mode = Literal["online", "offline", "disabled"]


def mode() -> Mode:
    """What the user has told W&B, by WANDB_MODE or `wandb offline`; online only with a login."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # crash reports to W&B's makers
    settings = wandb.setup().settings
    if settings.mode in ("offline", "dryrun", "disabled"):
        return "disabled" if settings.mode == "disabled" else "offline"
    return "online" if wandb.login(prompt=False, verify=False) else "offline"


def _run_id(work: Path) -> str:
    """A resumed step goes on with its run. A retrained one cannot: W&B never takes an id twice."""
    file = work / _ID_FILE
    if not file.exists():
        file.write_text(f"{work.name}-{secrets.token_hex(4)}")
    return file.read_text()


@contextmanager
def tracked(
    folder: Path, work: Path, group: str, config: Mapping[str, object]
) -> Iterator[WandbLogger | None]:
    """No fault of W&B's ends training: the run goes offline, or unlogged."""
    logger, wanted = None, "offline"
    with _forgiving("W&B could not read its settings"):
        wanted = mode()
    for way in dict.fromkeys([wanted, "offline" if wanted == "online" else wanted]):
        with _forgiving(f"W&B failed to start {way}"):
            if way != wanted:  # the failed attempt keeps its id
                (work / _ID_FILE).unlink(missing_ok=True)
            logger = _start(way, folder, work, group, config)
            break
    if not logger:
        yield None
        return
    run, failed = logger.experiment, True
    try:
        yield logger
        failed = False
    finally:
        own, sync = Path(run.dir).parent, "wandb login && wandb sync"
        with _forgiving(
            f"W&B did not get all of the run. To upload the rest: {sync} {quote(str(own))}"
        ):
            url = run.url if way == "online" else None
            run.finish(exit_code=int(failed))
            if way == "offline":
                every = f"{quote(str(own.parent))}/offline-run-*"
                log.info("W&B logs offline. To upload every run: %s %s", sync, every, extra=ONCE)
            elif url:
                log.info("W&B run: %s", url)


class _Logger(WandbLogger):
    """Falls silent at its first fault."""

    _has_failed = False

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        try:
            if not self._has_failed:
                super().log_metrics(metrics, step)
        except Exception as error:
            self._has_failed = True
            log.warning("W&B failed, and training goes on without it (%s)", error)


def _start(
    way: str, folder: Path, work: Path, group: str, config: Mapping[str, object]
) -> WandbLogger:
    patience = float(os.environ.get("WANDB_INIT_TIMEOUT", _PATIENCE))
    # Left to itself, Lightning's logger would take over any run of the calling script.
    run = wandb.init(
        reinit="create_new",
        project=os.environ.get("WANDB_PROJECT", "comix-pl"),
        name=work.name,
        id=_run_id(work),
        group=group,
        job_type=str(config["stage"]),
        config=dict(config),
        dir=folder,
        mode=cast(Mode, way),
        resume="allow" if way == "online" else None,
        settings=wandb.Settings(
            silent=True,
            console="off",
            init_timeout=patience if way == "online" else _PATIENCE,
            finish_timeout=2 * _PATIENCE,
            finish_timeout_raises=True,
        ),
    )
    run.define_metric("trainer/global_step")
    run.define_metric("*", step_metric="trainer/global_step", step_sync=True)
    return _Logger(experiment=run, save_dir=folder)


@contextmanager
def _forgiving(warning: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("%s (%s)", warning, str(error).partition("\n")[0])


def log_trial(folder: Path, agent: Mapping[str, str], scores: Mapping[str, float]) -> None:
    """Give a sweep its result, in the run that the variables of its `agent` name."""
    wandb.teardown()  # which has read the environment without them
    os.environ.update(agent)
    with (
        _forgiving("W&B did not get the trial's score"),
        wandb.init(
            dir=folder, mode=mode(), settings=wandb.Settings(silent=True, console="off")
        ) as run,
    ):
        run.log(dict(scores))


class Dashboard(Callback):
    """Logs what the workspace shows besides scores: tables, and losses under the stage's name."""

    def __init__(self, stage: str, module: StageModule, shares_texts: bool) -> None:
        self._stage, self._module, self._shares_texts = stage, module, shares_texts

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, *_: object) -> None:
        module.log(f"{self._stage}/train_loss", trainer.callback_metrics["train/loss"])

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        report = self._module.report
        loss = {f"{self._stage}/val_loss": report.scores["val/loss"]}
        step = max(trainer.global_step - 1, 0)  # as Lightning counts
        log_report(trainer.logger, "val", replace(report, scores=loss), self._shares_texts, step)


def log_report(
    logger: Logger | None, part: str, report: Report, with_texts: bool, step: int | None = None
) -> None:
    if not isinstance(logger, WandbLogger):
        return
    logger.log_metrics(report.scores, step)
    with _forgiving("W&B did not get a table"):
        if report.samples and with_texts:
            rows = [list(sample.values()) for sample in report.samples]
            logger.log_table(f"{part}/samples", list(report.samples[0]), rows, step=step)
        if 0 < len(report.confusion) <= MOST_TABULATED:
            counts = [[label, *row.values()] for label, row in report.confusion.items()]
            header = ["right \\ predicted", *report.confusion]
            logger.log_table(f"{part}/confusion", header, counts, step=step)
