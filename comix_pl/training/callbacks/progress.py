"""One progress bar for a whole step, and a line for each validation."""

from lightning import Callback, Trainer

from comix_pl.logs import progress, write
from comix_pl.training.module import StageModule


class Progress(Callback):
    def __init__(self, title: str, module: StageModule) -> None:
        self.title, self._module = title, module

    def on_train_start(self, trainer: Trainer, *_: object) -> None:
        self._bar = progress(
            desc=self.title,
            total=self._module.data.steps,
            initial=trainer.global_step,
            unit="step",
            disable=not trainer.is_global_zero,
        )

    def on_train_batch_end(self, trainer: Trainer, *_: object) -> None:
        loss, meter = trainer.callback_metrics["train/loss"], self._module.meter
        speed = f", {meter.tokens / meter.seconds:.0f} tokens/s" if meter.seconds else ""
        self._bar.set_postfix_str(f"loss {loss:.2f}{speed}", refresh=False)
        self._bar.update(trainer.global_step - self._bar.n)

    def on_validation_end(self, trainer: Trainer, *_: object) -> None:
        scores = "  ".join(f"{name} {v:.2f}" for name, v in self._module.report.scores.items())
        if trainer.is_global_zero:
            write(f"{self.title}, step {trainer.global_step}: {scores}")

    def on_train_end(self, *_: object) -> None:
        self._bar.close()
