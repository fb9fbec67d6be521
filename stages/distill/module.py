"""Distil an encoder's English embeddings. `method/distillation.py` has the method."""

import logging
import math
import time
from random import Random

import numpy
import torch
from torch import Tensor

from comix_pl.data.batching import BatchLimit, pack
from comix_pl.method.distillation import distillation_loss, teacher_embeddings
from comix_pl.method.losses import Batch, LossOutput
from comix_pl.models.encoder import Encoder
from comix_pl.models.family import is_causal
from comix_pl.models.model import Unfit
from comix_pl.text.pairs import Pair
from comix_pl.training.module import StageModule

from . import DistillOptions
from .datamodule import DistillData

log = logging.getLogger(__name__)

_TEACHER_BATCH = BatchLimit(tokens=2000)
_TIMED_BATCHES = 4  # after a first, which is slower
_TRAINING_COST = 3.5  # of a token, in forward passes


class DistillModule(StageModule):
    """Gives each sentence the embedding that its English had before training."""

    model: Encoder
    data: DistillData
    options: DistillOptions

    def __init__(self, model: Encoder, pair: Pair, options: DistillOptions) -> None:
        super().__init__(model, pair, options)
        if is_causal(model.net.config):
            reason = "its first token sees no other, so it cannot stand for a sentence"
            raise Unfit(model.net.config.model_type, "distill", reason)

    def compute_loss(self, batch: Batch) -> LossOutput:
        """|s(x) - t(e)|^2, where x is the English sentence e or its translation."""
        return distillation_loss(self.model, batch)

    def setup(self, stage: str) -> None:
        """The teacher runs first, before the model is cut, trained or loaded from a checkpoint."""
        if self.data.embeddings is None:
            self.model.eval().to(self.trainer.strategy.root_device)
            with self.trainer.precision_plugin.forward_context():
                self.data.embeddings = self._embed_english()
            self.model.keep_layers(self.options.student_layers, None)
        super().setup(stage)

    def _embed_english(self) -> Tensor:
        """[sentences, width]. Its first batches tell how long the whole stage will take."""
        sentences = self.data.english
        lengths = numpy.array([(self.model.tokenizer.source_length(e), 0) for e in sentences])
        batches = list(pack(lengths, _TEACHER_BATCH))
        Random(0).shuffle(batches)
        embeddings = torch.zeros(len(sentences), self.model.net.config.hidden_size)
        started = time.monotonic()
        for done, numbers in enumerate(batches):
            embeddings[numbers] = teacher_embeddings(self.model, [sentences[n] for n in numbers])
            if done == 0:
                started = time.monotonic()
            elif done == _TIMED_BATCHES:
                timed_tokens = sum(lengths[batch].sum() for batch in batches[1 : done + 1])
                self._announce(timed_tokens / (time.monotonic() - started), int(lengths.sum()))
        return embeddings

    def _announce(self, tokens_a_second: float, teacher_tokens: int) -> None:
        training_tokens = sum(batch.tokens for batch in self.data.batches) / self.trainer.world_size
        cost = _TRAINING_COST
        if layers := self.options.student_layers:
            cost *= min(layers / self.model.net.config.num_hidden_layers, 1)
        seconds = (teacher_tokens + cost * training_tokens) / tokens_a_second
        log.info(
            "distill teaches the encoder %s. It will take about %d minutes here, once: later jobs "
            "reuse it. If you cannot wait, CHAIN=linear answers in seconds",
            self.pair.mixed_name.title(),
            math.ceil(seconds / 60),
        )
