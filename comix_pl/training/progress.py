"""The progress bar, and the loss and throughput that go to the logger."""

import time
from typing import Any

from lightning import Callback, Trainer
from tqdm import tqdm

from comix_pl.training.tracking import log_report, log_scores


class Progress(Callback):
    """Counts real tokens, and the time of training steps alone."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.tokens, self.seconds = 0, 0.0

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        self._bar = tqdm(
            desc=self.title,
            total=trainer.max_steps,
            initial=trainer.global_step,
            unit="step",
            disable=not trainer.is_global_zero,
        )

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        self._began = time.perf_counter()
        self._rate = trainer.optimizers[0].param_groups[0]["lr"]

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, *_: Any) -> None:
        loss, seconds = outputs["scores"]["train/loss"], time.perf_counter() - self._began
        self.tokens += outputs["tokens"]
        self.seconds += seconds
        scores = {
            "train/lr": self._rate,
            "train/tokens": self.tokens,
            "train/tokens_per_second": outputs["tokens"] / seconds,
        }
        log_scores(trainer, scores | outputs["scores"])
        self._bar.set_postfix_str(
            f"loss {loss:.2f}, {self.tokens / self.seconds:.0f} tokens/s", refresh=False
        )
        self._bar.update()

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        log_report(trainer, "val", module.report)
        scores = "  ".join(f"{name} {value:.2f}" for name, value in module.report.scores.items())
        if trainer.is_global_zero:
            tqdm.write(f"{self.title}, step {trainer.global_step}: {scores}")

    def on_train_end(self, *_: Any) -> None:
        self._bar.close()

    def state_dict(self) -> dict[str, Any]:
        return {"tokens": self.tokens, "seconds": self.seconds}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.tokens, self.seconds = state["tokens"], state["seconds"]
