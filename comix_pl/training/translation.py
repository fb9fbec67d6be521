"""Translation data and scoring, for the stages that train or validate on the task."""

from collections.abc import Sequence
from random import Random
from typing import Any

from comix_pl.examples import Translation
from comix_pl.metrics.torch import CorpusScores
from comix_pl.models.codec import Word
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.tasks.translation import Translator, translation_batch
from comix_pl.training.datamodule import Part, StageData
from comix_pl.training.module import Report

_SAMPLES = 12


class TranslationData(StageData[Translation]):
    """The task's sentence pairs."""

    def parts(self) -> tuple[Part[Translation], Part[Translation]]:
        splits = self.inputs.splits
        return Part.whole(splits.train), Part.whole(splits.validation)

    def sides(self, example: Translation) -> tuple[list[Word], list[Word]]:
        return self.codec.words(example.source.split()), self.codec.words(example.target.split())

    def collate(self, examples: list[Translation], random: Random) -> Any:
        return translation_batch(self.codec, examples)


def score_outputs(outputs: Sequence[str], examples: Sequence[Translation]) -> Report:
    metric = CorpusScores()
    metric.update(outputs, [example.target for example in examples])
    scores = metric.scores()
    shown = range(0, len(examples), max(len(examples) // _SAMPLES, 1))[:_SAMPLES]
    return Report(
        {name: float(score) for name, score in scores.items()},
        {name: score.signature for name, score in scores.items()},
        [
            {"source": examples[n].source, "output": outputs[n], "reference": examples[n].target}
            for n in shown
        ],
    )


def score_model(
    model: Seq2Seq, examples: Sequence[Translation], beams: int | None = None
) -> Report:
    sources = [example.source for example in examples]
    return score_outputs(Translator(model).predict(sources, beams=beams), examples)
