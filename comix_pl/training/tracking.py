"""Log to Weights & Biases: a run for each step, online only for users who are logged in."""

import logging
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from shlex import quote
from typing import Literal

import wandb
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import Logger, WandbLogger

from comix_pl.logs import ONCE
from comix_pl.metrics.labels import MOST_TABULATED
from comix_pl.training.module import StageModule
from comix_pl.training.scoring import Report

log = logging.getLogger(__name__)

Mode = Literal["online", "offline", "disabled"]

_ID_FILE = "wandb-id"  # in a step's work folder
_PATIENCE_SECONDS = 30.0
_SYNC_COMMAND = "wandb login && wandb sync"


@contextmanager
def tracked(
    folder: Path, work: Path, group: str, config: Mapping[str, object]
) -> Iterator[WandbLogger | None]:
    """Yield a logger for a step's W&B run, and finish the run when the block ends.

    No fault of W&B's ends training: the run goes offline, or else None is yielded.

    Args:
        folder: Where W&B keeps its files.
        work: The step's work folder, which names the run and keeps its id.
        group: What W&B groups the runs of a chain under.
        config: The step's settings, with its `stage`.
    """
    wanted: Mode = "offline"
    with _warning_on_failure("W&B could not read its settings"):
        wanted = mode()
    attempts: list[Mode] = ["online", "offline"] if wanted == "online" else [wanted]
    logger = None
    for run_mode in attempts:
        with _warning_on_failure(f"W&B failed to start {run_mode}"):
            if run_mode != wanted:  # the failed attempt keeps its id
                (work / _ID_FILE).unlink(missing_ok=True)
            logger = _start(run_mode, folder, work, group, config)
            break
    if not logger:
        yield None
        return
    run = logger.experiment
    has_failed = True
    try:
        yield logger
        has_failed = False
    finally:
        _finish(run, run_mode, has_failed)


def mode() -> Mode:
    """What the user has told W&B, by WANDB_MODE or `wandb offline`; online only with a login."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # crash reports to W&B's makers
    settings = wandb.setup().settings
    if settings.mode == "disabled":
        return "disabled"
    if settings.mode in ("offline", "dryrun"):
        return "offline"
    return "online" if wandb.login(prompt=False, verify=False) else "offline"


class _Logger(WandbLogger):
    """A logger that warns of its first fault, and then logs no more metrics."""

    _has_failed = False

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        try:
            if not self._has_failed:
                super().log_metrics(metrics, step)
        except Exception as error:
            self._has_failed = True
            log.warning("W&B failed, and training goes on without it (%s)", error)


def _start(
    run_mode: Mode, folder: Path, work: Path, group: str, config: Mapping[str, object]
) -> WandbLogger:
    is_online = run_mode == "online"
    online_patience = float(os.environ.get("WANDB_INIT_TIMEOUT", _PATIENCE_SECONDS))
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
        mode=run_mode,
        resume="allow" if is_online else None,
        settings=wandb.Settings(
            silent=True,
            console="off",
            init_timeout=online_patience if is_online else _PATIENCE_SECONDS,
            finish_timeout=2 * _PATIENCE_SECONDS,
            finish_timeout_raises=True,
        ),
    )
    run.define_metric("trainer/global_step")
    run.define_metric("*", step_metric="trainer/global_step", step_sync=True)
    return _Logger(experiment=run, save_dir=folder)


def _run_id(work: Path) -> str:
    """The id kept in the work folder, so that a resumed step goes on with its run.

    A step that is trained again gets a new id, because W&B never takes an id twice.
    """
    file = work / _ID_FILE
    if not file.exists():
        file.write_text(f"{work.name}-{secrets.token_hex(4)}")
    return file.read_text()


def _finish(run: "wandb.Run", run_mode: Mode, has_failed: bool) -> None:
    """End the run, and tell the user where it is or how to upload it."""
    run_folder = Path(run.dir).parent
    upload = f"{_SYNC_COMMAND} {quote(str(run_folder))}"
    with _warning_on_failure(f"W&B did not get all of the run. To upload the rest: {upload}"):
        url = run.url if run_mode == "online" else None
        run.finish(exit_code=int(has_failed))
        if run_mode == "offline":
            every_run = f"{quote(str(run_folder.parent))}/offline-run-*"
            message = "W&B logs offline. To upload every run: %s %s"
            log.info(message, _SYNC_COMMAND, every_run, extra=ONCE)
        elif url:
            log.info("W&B run: %s", url)


@contextmanager
def _warning_on_failure(warning: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("%s (%s)", warning, str(error).partition("\n")[0])


def log_trial(folder: Path, agent: Mapping[str, str], scores: Mapping[str, float]) -> None:
    """Give a W&B sweep the scores of a trial.

    Args:
        folder: Where W&B keeps its files.
        agent: The environment variables that the sweep's agent set, which name the trial's run.
        scores: The trial's result.
    """
    wandb.teardown()  # W&B has read the environment already, without the agent's variables
    os.environ.update(agent)
    with (
        _warning_on_failure("W&B did not get the trial's score"),
        wandb.init(
            dir=folder, mode=mode(), settings=wandb.Settings(silent=True, console="off")
        ) as run,
    ):
        run.log(dict(scores))


class Dashboard(Callback):
    """Logs what the workspace shows besides scores: tables, and losses under the stage's name."""

    def __init__(self, stage: str, module: StageModule, shares_texts: bool) -> None:
        self._stage = stage
        self._module = module
        self._shares_texts = shares_texts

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
    """Log a report's scores, and its samples and confusions as tables.

    Args:
        logger: Any but W&B's gets nothing.
        part: What the tables' names begin with.
        report: What a validation or a test has shown.
        with_texts: Whether the samples may be logged.
        step: The Trainer's step to log them at.
    """
    if not isinstance(logger, WandbLogger):
        return
    logger.log_metrics(report.scores, step)
    with _warning_on_failure("W&B did not get a table"):
        for name, texts in {"samples": report.samples, "worst": report.worst}.items():
            if texts and with_texts:
                rows = [list(row.values()) for row in texts]
                logger.log_table(f"{part}/{name}", list(texts[0]), rows, step=step)
        if 0 < len(report.confusion) <= MOST_TABULATED:
            counts = [[label, *row.values()] for label, row in report.confusion.items()]
            header = ["right \\ predicted", *report.confusion]
            logger.log_table(f"{part}/confusion", header, counts, step=step)
