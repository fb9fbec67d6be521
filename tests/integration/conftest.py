from pathlib import Path

import pytest

from comix_pl.training.module import StageModule
from comix_pl.training.scoring import Report
from comix_pl.training.trainers import Progress


@pytest.fixture
def chain(comix, backbone):
    """Run a chain from a tiny backbone, and return the folder that it leaves; or its failure."""

    def chain(steps, *options, kind="bart", status=0):
        given = {"--from", "--backbone"} & set(options)
        start = [] if given else ["--backbone", backbone(kind)]
        result = comix("chain", steps, "--profile=sample", *start, *options)
        assert result.status == status, result.err
        chain.log = result.err
        return result if status else Path(result.out.rsplit("model: ")[-1].strip())

    return chain


@pytest.fixture
def logged(monkeypatch):
    """What each training batch logs."""
    rows = []

    def note(_, trainer, *__):
        rows.append({name: float(value) for name, value in trainer.callback_metrics.items()})

    monkeypatch.setattr(Progress, "on_train_batch_end", note)
    return rows


@pytest.fixture
def stop_at(monkeypatch):
    """Make the nth training batch fail. Returns the global step after each batch."""

    def stop_at(nth):
        steps = []

        def fail_once(_, trainer, *__):
            steps.append(trainer.global_step)
            if len(steps) == nth:
                raise OSError("stopped")

        monkeypatch.setattr(Progress, "on_train_batch_end", fail_once)
        return steps

    return stop_at


@pytest.fixture
def validating(monkeypatch):
    """Make validations find the given scores. Returns the embeddings that each was made with."""

    def validating(*scores):
        left, weights, end = iter(scores), [], StageModule.on_validation_epoch_end

        def rigged(module):
            end(module)
            weights.append(module.model.net.get_input_embeddings().weight.clone())
            module.report |= Report(next(left))

        monkeypatch.setattr(StageModule, "on_validation_epoch_end", rigged)
        return weights

    return validating
