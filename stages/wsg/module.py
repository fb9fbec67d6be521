"""Train by weakly supervised generation. `method/wsg.py` has the method and its equations."""

from collections.abc import Sequence

from torch import Tensor

from comix_pl.examples import Parallel
from comix_pl.method.dkga import Guide, dkga_loss
from comix_pl.method.losses import Batch, LossOutput
from comix_pl.method.wsg import Switches, build_targets, training_pair
from comix_pl.metrics import cmi
from comix_pl.models.model import Model, Unfit
from comix_pl.models.source import moved
from comix_pl.text.mixing.mixers import Mixed
from comix_pl.text.pairs import Pair
from comix_pl.training.module import StageModule
from comix_pl.training.processes import all_gather
from comix_pl.training.scoring import Report, evenly_spaced

from . import WSGOptions
from .datamodule import WSGData


class WSGModule(StageModule):
    """Train on code-mixed targets that the model builds from parallel text."""

    data: WSGData
    decodes = True

    def __init__(self, model: Model, pair: Pair, options: WSGOptions) -> None:
        super().__init__(model, pair, options)
        self.check_model()
        self.guide = Guide(pair, options.guide, options.mode)
        self.use_once = options.use_once
        self.monitors = {}  # the targets change with the model, so a lower loss can mean collapse
        self._built: list[list[tuple[Parallel, Mixed]]] = []  # by batch

    def check_model(self) -> None:
        """Refuse a model that cannot be guided, or cannot rank the words for a mask."""
        self.model.require("guidance", "wsg")
        if not self.model.predicts_words:
            reason = "WSG ranks words with the MLM head, which this backbone came without"
            raise Unfit(self.model.net.config.model_type, "wsg", reason)
        if not self.model.tokenizer.generative:
            self.model.require_mask("wsg")

    def setup(self, stage: str) -> None:
        if self.guide.learns:
            self.guide.learn(self.data.resources.alignment)
        super().setup(stage)

    def prepare_batch(self, batch: Switches) -> Batch:
        """Let the model build the batch's code-mixed targets."""
        guidance = self.guide(batch.text)
        targets = build_targets(self.model, batch, guidance, self.vocabulary, self.use_once)
        if not self.idle:
            self._built.append(list(zip(batch.examples, targets, strict=True)))
        text, target = moved(training_pair(self.model.tokenizer, batch, targets), self.device)
        return Batch(text.source, target, guidance=self.guide(text))

    def compute_loss(self, batch: Batch) -> LossOutput:
        """-log p(built target | matrix sentence, English): DKGA's loss, on those targets."""
        return dkga_loss(self.model, batch, self.vocabulary, self.smoothing)

    def training_step(self, batch: object, batch_idx: int) -> dict[str, Tensor | int]:
        outputs = super().training_step(batch, batch_idx)
        self._log_targets("train")
        return outputs

    def on_validation_epoch_end(self) -> None:
        super().on_validation_epoch_end()
        self.report |= self._log_targets("val")

    def _log_targets(self, part: str) -> Report:
        """Describe the targets that were built since the last call."""
        built = [pair for batch in all_gather(self._built) for pair in batch]
        self._built = []
        samples = [
            {
                "matrix": " ".join(example.matrix.words),
                "english": " ".join(example.english.words),
                "target": " ".join(mixed.words),
            }
            for example, mixed in evenly_spaced(built)
        ]
        mixing = self._measure_mixing([mixed for _, mixed in built])
        scores = {f"{part}/{name}": value for name, value in mixing.items()}
        self.log_dict(scores)
        return Report(scores, samples=samples)

    def _measure_mixing(self, targets: Sequence[Mixed]) -> dict[str, float]:
        """How mixed the targets are, in percent.

        Few distinct replacements mean a collapse onto words such as "it".
        """
        replacements = []
        languages = []  # by target, of the words that have a letter
        for target in targets:
            word_languages = []
            for word, switched in zip(target.words, target.switched, strict=True):
                if switched:
                    replacements.append(word.lower())
                if any(map(str.isalpha, word)):
                    word_languages.append(self.pair.embedded if switched else self.pair.matrix)
            languages.append(word_languages)
        word_count = sum(len(target.words) for target in targets)
        return {
            "switched": 100 * len(replacements) / word_count,
            "distinct_replacements": 100 * len(set(replacements)) / max(len(replacements), 1),
            "cmi": float(cmi(languages)),
        }
