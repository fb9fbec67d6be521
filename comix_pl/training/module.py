"""The bases of the stages' LightningModules.

A stage that trains a transformer subclasses `StageModule` and writes `compute_loss`. The base
class has the rest: the optimizer, sharing a batch between processes, and validation.
"""

import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import torch
from lightning import Callback, LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor
from torch.nn import Parameter
from torch.optim import Optimizer

from comix_pl.devices import is_out_of_memory
from comix_pl.errors import ComixError
from comix_pl.examples import Example, Translation
from comix_pl.method.losses import Batch, LossOutput, loss_in_parts
from comix_pl.models.encoder import Encoder
from comix_pl.models.internals import checkpoint_options
from comix_pl.models.model import Model
from comix_pl.models.vocabulary import RowsInUse, Vocabulary, WholeVocabulary
from comix_pl.prediction.model import LinearOnly
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import Prediction
from comix_pl.text.pairs import Pair
from comix_pl.training import processes
from comix_pl.training.callbacks import Averaging, Meter
from comix_pl.training.chain.options import GRADIENT_CLIP, ModelOptions, Options
from comix_pl.training.datamodule import StageData
from comix_pl.training.hardware import quick_kernels
from comix_pl.training.loaders import Chunk
from comix_pl.training.optimizer import adamw, usual_rate, warm_up_and_decay
from comix_pl.training.scoring import Report
from comix_pl.training.validation import Validation, score_prefix

if TYPE_CHECKING:
    from comix_pl.models.adapters import Adapters

log = logging.getLogger(__name__)

_ADAPTER_MARK = ".lora_"  # the name of an adapter's weight has this in it
# A Mac's GPU keeps memory for each shape of batch that it has seen, so its cache is cleared often.
_BATCHES_PER_MPS_CLEARING = 20
_SEED_STRIDE = 1_000_003  # it keeps the dropout seeds of runs with neighbouring seeds apart


class BaseModule(LightningModule):
    """What the runner asks of any stage's module.

    Attributes:
        model: What the stage leaves in its folder.
        pair: The job's languages.
        options: The stage's `--model.*` options.
        report: What the latest validation found, and then any test.
        generated: Examples that the stage hands on to the next fine-tuning.
        meter: What the stage has cost.
    """

    def __init__(self, model: Model | LinearOnly, pair: Pair, options: Options) -> None:
        super().__init__()
        self.model = model
        self.pair = pair
        self.options = options
        self.report = Report()
        self.generated: list[Translation] = []
        self.meter = Meter()


class StageModule(BaseModule, ABC):
    """Trains a transformer on its DataModule's batches, for as long as that has any.

    Attributes:
        monitors: By the name of each model to keep, the validation score that chooses its
            weights. The first model is passed on. With no monitors, the last weights are.
        tolerance: Later weights are kept even if they score so much less than the best.
        decodes: Whether a training step decodes, for as many steps as its batch needs.
        rows: The embedding rows that are trained in place of the whole table, if any are.
        adapters: The LoRA adapters, while they are being trained.
        batch_parts: How many parts a batch is taken in. It doubles when memory runs out.
        validation_beams: The width of the beam search in validation.
    """

    model: Model
    options: ModelOptions
    decodes = False

    def __init__(self, model: Model, pair: Pair, options: ModelOptions) -> None:
        super().__init__(model, pair, options)
        if options.gradient_checkpointing and not model.net.supports_gradient_checkpointing:
            name = model.net.config.model_type
            raise ComixError(
                f"a {name} model has no gradient checkpointing; use --model.batch_parts"
            )
        self.monitors = {"model": "val/loss"}
        self.tolerance = 0.0
        self.rows: RowsInUse | None = None
        self.adapters: Adapters | None = None
        self.batch_parts = options.batch_parts
        self.validation_beams = 1
        self._batch_number = 0

    @abstractmethod
    def compute_loss(self, batch: Batch) -> LossOutput:
        """The stage's loss, for training and for validation. `method/losses.py` has the usual."""

    def prepare_batch(self, collated: Any) -> Batch:
        """Make a `Batch` of what the DataModule collated, if that is not one yet."""
        return collated

    @property
    def smoothing(self) -> float:
        """Label smoothing, which validation never has."""
        return self.options.label_smoothing if self.training else 0.0

    @property
    def data(self) -> StageData:
        return cast(StageData, self.trainer.datamodule)  # type: ignore[attr-defined]

    @property
    def vocabulary(self) -> Vocabulary:
        """The tokens that a softmax is over. In validation, it is always all of them."""
        return self.rows if self.rows and self.training else WholeVocabulary(self.model.net)

    @property
    def idle(self) -> bool:
        """Whether the training batch is too small to give this process an example."""
        return self.training and self.data.idle(self._batch_number)

    def setup(self, stage: str) -> None:
        if stage == "fit" and self.data.batches:
            self.model.blend = None
            self.model.task = None  # training on anything but the task unfits a model for it
            self.model.set_dropout(self.options.dropout, self.options.inner_dropout)
            self._choose_trained_weights()
            if self.options.gradient_checkpointing:
                device = self.trainer.strategy.root_device
                self.model.net.activation_checkpointing_enable(checkpoint_options(device))
            # cuDNN's attention plans anew for each shape of batch, and there are hundreds.
            torch.backends.cuda.enable_cudnn_sdp(False)
            self.train()

    def _choose_trained_weights(self) -> None:
        """Train adapters alone, or only the embedding rows in use, if the options say so."""
        model = self.model
        data = self.data
        # The output layer of a model of no known family always reads the whole table.
        can_spare_rows = model.family or not (model.tokenizer.generative or data.masks_words)
        if self.options.lora:
            self._add_adapters()
        elif self.options.rows_in_use and can_spare_rows:
            self.rows = RowsInUse(model.net, data.ids_in_use, self.options.other_rows)

    def _add_adapters(self) -> None:
        from comix_pl.models.adapters import Adapters  # peft takes a second to import

        self.adapters = self.adapters or Adapters(self.model, self.options.lora)

    def teardown(self, stage: str) -> None:
        """Leave a plain model, in evaluation mode."""
        if self.rows:
            self.rows.release()
        if self.adapters:
            self.adapters.merge(self.model)
        if self.model.net.is_activation_checkpointing:
            self.model.net.activation_checkpointing_disable()
        self.rows = None
        self.adapters = None
        self.eval()

    def on_train_batch_start(self, batch: object, batch_idx: int) -> None:
        accumulated = batch_idx % self.trainer.accumulate_grad_batches
        number = self.data.batches_done + accumulated
        self._batch_number = number
        # Dropout depends on the batch and the process, and so not on where a run was resumed.
        seed_offset = number * processes.count() + processes.rank()
        torch.manual_seed(self.data.seed * _SEED_STRIDE + seed_offset)
        self.report = Report()  # the weights are about to change
        if self.rows:
            self.rows.turn = number
        if self.device.type == "mps" and number % _BATCHES_PER_MPS_CLEARING == 0:
            torch.mps.empty_cache()
        if not accumulated:
            self.zero_grad()  # Lightning would keep the last step's through the forward pass

    def training_step(self, batch: object, batch_idx: int) -> dict[str, Tensor | int]:
        # What the backward pass computes again must go through the same kernels.
        recomputes = self.options.gradient_checkpointing or self.batch_parts > 1
        with nullcontext() if recomputes else quick_kernels(self.device):
            prepared = self.prepare_batch(batch)
            output = loss_in_parts(self.compute_loss, prepared, self.batch_parts)

        # What is logged is of the whole batch, so each process's sums are added up.
        local_count = 0 if self.idle else output.count
        local_tokens = 0 if self.idle else prepared.source.tokens + output.written
        accuracy = 0 if output.accuracy is None else output.accuracy.item()
        count, total_loss, correct, tokens = processes.all_reduce(
            [local_count, local_count * output.loss.item(), local_count * accuracy, local_tokens]
        )
        count = max(count, 1)
        if not math.isfinite(total_loss):
            raise self._divergence()
        self.log("train/loss", total_loss / count, prog_bar=True)
        if prepared.task:
            self.log(f"train/{prepared.task}_loss", total_loss / count)
        if output.accuracy is not None:
            self.log("train/accuracy", 100 * correct / count)

        # Gradients are averaged over processes, so this makes them those of the whole batch's mean.
        weight = processes.count() * local_count / count
        return {"loss": weight * output.loss, "tokens": int(tokens)}

    def optimizer_step(
        self, epoch: int, batch_idx: int, optimizer: Any, optimizer_closure: Any = None
    ) -> None:
        optimizer.step(closure=partial(self._run_within_memory, optimizer_closure))

    def _run_within_memory(self, forward_and_backward: Callable[[], object]) -> object:
        """Run both passes. If memory runs out, try again with the batch in twice as many parts.

        That cannot be done if other processes or batches have a share in the update.
        """
        is_alone = processes.count() == 1 and self.trainer.accumulate_grad_batches == 1
        while True:
            try:
                return forward_and_backward()
            except (RuntimeError, MemoryError) as error:
                examples = len(self.data.batches[self._batch_number].numbers)
                if not (is_out_of_memory(error) and is_alone and self.batch_parts < examples):
                    raise
            self.zero_grad()
            self.batch_parts *= 2
            log.warning("out of memory: each batch is now taken in %d parts", self.batch_parts)

    def on_train_epoch_end(self) -> None:
        if self.current_epoch + 1 >= self.data.epochs:
            self.trainer.should_stop = True

    def on_validation_epoch_start(self) -> None:
        if self.rows:
            self.rows.write_back()
        self._validation = Validation(self.data.objectives, self.data.tasks)

    def validation_step(self, batch: object, batch_idx: int, dataloader_idx: int = 0) -> None:
        if isinstance(batch, Chunk):
            outputs = self.predict_share(batch, self.validation_beams)
            self._validation.scores[batch.task].update(batch.items, outputs)
        else:
            prepared = self.prepare_batch(batch)
            output = self.compute_loss(prepared)
            self._validation.losses.update(prepared.task, output.loss.item(), output.count)

    def on_validation_epoch_end(self) -> None:
        self.report = self._validation.report(self.model.task)
        self.log_dict(self.report.scores)

    def predict_share(self, chunk: Chunk[Example], beams: int | None = None) -> list[Prediction]:
        """The outputs for this process's share of the examples."""
        task = self.data.tasks[chunk.task]
        predict = partial(task.predict, beams=beams if task.tokenizer.generative else None)
        return processes.work_on_share(predict, list(map(task.input_of, chunk.items)))

    def configure_callbacks(self) -> list[Callback]:
        return [self.meter, Averaging()] if self.options.average_weights else [self.meter]

    def configure_model(self) -> None:
        """Lightning's sharding strategy insists on this hook. `Sharding` does the work."""

    def learning_rates(self) -> dict[Parameter, float]:
        """Each weight's peak rate."""
        options = self.options
        phonetic_weights = set(self.model.phonetic.parameters()) if self.model.phonetic else set()
        lr = usual_rate(self.model.net.config) if options.lr == "auto" else options.lr
        rates: dict[Parameter, float] = {}
        for name, weight in self.named_parameters():
            if _ADAPTER_MARK in name:
                rates[weight] = options.lora_lr
            elif weight in phonetic_weights:
                rates[weight] = options.phonetic_lr or lr
            else:
                rates[weight] = lr
        embeddings = self.rows or self.model.net.get_input_embeddings()
        return rates | {embeddings.weight: options.embedding_lr or lr}

    def configure_optimizers(self) -> OptimizerLRScheduler:
        # Lightning would not unscale a fused optimizer's gradients before they are clipped.
        optimizer = adamw(self.learning_rates(), self.options, fused=not self._scales_loss)
        scheduler = warm_up_and_decay(optimizer, max(self.data.steps, 1), self.options.warmup)
        return {
            "optimizer": optimizer,
            "lr_scheduler": {"scheduler": scheduler, "interval": "step"},
        }

    def configure_gradient_clipping(
        self,
        optimizer: Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        """Clip as Lightning would, which declines to for a fused optimizer in mixed precision."""
        limit = GRADIENT_CLIP if gradient_clip_val is None else gradient_clip_val
        if limit == 0:
            limit = math.inf
        if gradient_clip_algorithm == "value":
            torch.nn.utils.clip_grad_value_(self.parameters(), limit)
            return
        norm = torch.nn.utils.clip_grad_norm_(self.parameters(), limit)
        if not (self._scales_loss or norm.isfinite()):  # a scaler skips the steps that overflow
            raise self._divergence()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # The report and the blend belong to the weights that are being replaced.
        self.report = Report()
        self.model.blend = None
        weights = checkpoint.get("state_dict", {})  # FSDP has taken them by now
        if any(_ADAPTER_MARK in name for name in weights):
            self._add_adapters()
        if not self.rows:  # as when a checkpoint from `fit` is tested
            RowsInUse.merge(weights, "rows.", self.model.net, "model.net.")

    @property
    def _scales_loss(self) -> bool:
        """Whether a gradient scaler is in use, as in fp16."""
        return getattr(self.trainer.precision_plugin, "scaler", None) is not None

    def _divergence(self) -> ComixError:
        return ComixError(f"training diverged at step {self.global_step + 1}; lower --model.lr")


class SupervisedModule(StageModule, ABC):
    """Trains on the DataModule's `tasks`, with a head for each. The first task is passed on.

    Attributes:
        crf: Whether a tagger's head may have a CRF.
    """

    crf = True
    _has_heads = False

    def setup(self, stage: str) -> None:
        tasks = self.data.tasks
        if isinstance(self.model, Encoder) and not self._has_heads:
            self.set_heads(self.model)
            self._has_heads = True
        super().setup(stage)
        main_task = next(iter(tasks.values()))
        self.model.attach(main_task.name, main_task.limit)
        self.monitors = {
            name: f"val/{score_prefix(name, self.data.objectives)}{TASKS[name].main_scores[0]}"
            for name in tasks
        }

    def set_heads(self, model: Encoder) -> None:
        """Give an encoder the tasks' heads. It is called once, before any weight is trained."""
        # A model of no known family could not be saved with a CRF.
        may_have_crf = self.crf and bool(model.family)
        heads = {
            name: replace(head, crf=head.crf and may_have_crf)
            for name, head in self.data.heads().items()
        }
        model.set_heads(heads, next(iter(self.data.tasks)))
