from collections.abc import Sequence
from typing import Any

from comix_pl.errors import ComixError
from comix_pl.examples import Parallel
from comix_pl.metrics import cmi
from comix_pl.objectives.batches import Batch, moved
from comix_pl.objectives.guides import Guide
from comix_pl.objectives.switches import Switches
from comix_pl.objectives.wsg import build_targets, lesson
from comix_pl.pairs import Pair
from comix_pl.text.mixing.mixers import Mixed
from comix_pl.training.distributed.processes import all_gather
from comix_pl.training.module import Report, StageModule

from .options import WSGOptions

_SAMPLES = 12


class WSGModule(StageModule):
    """Train on code-mixed targets that the model builds from parallel text."""

    select_by = "last"  # the targets change with the model, so a lower loss can mean collapse

    def __init__(self, model: Any, pair: Pair, options: WSGOptions) -> None:
        super().__init__(model, pair, options)
        if not self.model.predicts_words:
            raise ComixError("WSG ranks words with the MLM head, which this backbone came without")
        self.guide, self.use_once = Guide(pair, options.guide, options.mode), options.use_once
        self._built: list[list[tuple[Parallel, Mixed]]] = []  # by batch

    def begin(self, data: Any) -> None:
        super().begin(data)
        if self.guide.learns:
            self.guide.learn(data.resources.alignment)

    def objective(self, batch: Switches) -> Batch:
        guidance = self.guide(batch.text)
        targets = build_targets(self.model, batch, guidance, self.vocabulary, self.use_once)
        if not self.idle:
            self._built.append(list(zip(batch.examples, targets, strict=True)))
        text, target = moved(lesson(self.model.codec, batch, targets), self.device)
        return Batch(text.source, target, self.guide(text))

    def training_step(self, collated: Switches, index: int) -> dict[str, Any]:
        outputs = super().training_step(collated, index)
        outputs["scores"] |= {f"train/{k}": v for k, v in self.assess().scores.items()}
        return outputs

    def assess(self) -> Report:
        """Describe the targets that were built since the last call."""
        built, self._built = [pair for batch in all_gather(self._built) for pair in batch], []
        samples = [
            {
                "matrix": " ".join(example.matrix.words),
                "english": " ".join(example.english.words),
                "target": " ".join(mixed.words),
            }
            for example, mixed in built[:: max(len(built) // _SAMPLES, 1)][:_SAMPLES]
        ]
        return Report(self._mixing([mixed for _, mixed in built]), samples=samples)

    def _mixing(self, targets: Sequence[Mixed]) -> dict[str, float]:
        """Percentages. Few distinct replacements mean a collapse onto words such as "it"."""
        pairs = [list(zip(mixed.words, mixed.switched, strict=True)) for mixed in targets]
        replacements = [word.lower() for words in pairs for word, switched in words if switched]
        languages = [
            [
                "en" if switched else self.pair.matrix
                for word, switched in words
                if any(map(str.isalpha, word))
            ]
            for words in pairs
        ]
        return {
            "switched": 100 * len(replacements) / sum(map(len, pairs)),
            "distinct_replacements": 100 * len(set(replacements)) / max(len(replacements), 1),
            "cmi": float(cmi(languages)),
        }
