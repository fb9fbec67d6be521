from lightning import Callback
from torch.nn import Parameter

from comix_pl.examples import Example
from comix_pl.models.model import Model
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.pairs import Pair
from comix_pl.tasks.task import Prediction
from comix_pl.training.callbacks.stopping import StopRule
from comix_pl.training.data.loaders import Chunk
from comix_pl.training.scoring import Report, scored
from comix_pl.training.supervised import SupervisedModule

from .datamodule import FinetuneData
from .options import FinetuneOptions


class FinetuneModule(SupervisedModule):
    """Train on the task, and score the model on its test part."""

    data: FinetuneData
    options: FinetuneOptions

    def __init__(self, model: Model, pair: Pair, options: FinetuneOptions) -> None:
        super().__init__(model, pair, options)
        self.crf, self.validation_beams = options.crf, options.validation_beams
        if isinstance(model, Seq2Seq):
            searching = {"length_penalty": options.length_penalty} if options.beams > 1 else {}
            repeats = options.no_repeat_ngram_size
            model.set_decoding(num_beams=options.beams, no_repeat_ngram_size=repeats, **searching)

    def setup(self, stage: str) -> None:
        super().setup(stage)
        self.generated = []  # they are used up here
        criterion = self.options.criterion(self.data.inputs)
        self.monitors = {} if criterion == "last" else {"model": f"val/{criterion}"}

    def configure_callbacks(self) -> list[Callback]:
        limits = self.options.stop_accuracy, self.options.stop_loss
        return [*super().configure_callbacks(), *([StopRule(*limits)] if any(limits) else [])]

    def learning_rates(self) -> dict[Parameter, float]:
        crf = {p: self.options.crf_lr for name, p in self.named_parameters() if ".crf." in name}
        return super().learning_rates() | crf

    def on_test_epoch_start(self) -> None:
        self._tested: list[tuple[Example, Prediction]] = []

    def test_step(self, batch: Chunk[Example]) -> None:
        self._tested += self.predict_chunk(batch)

    def on_test_epoch_end(self) -> None:
        task, (examples, outputs) = self.data.task, zip(*self._tested, strict=True)
        report = scored(task, self._tested, "test") | Report(outputs=list(outputs))
        for name, own in task.baselines(examples).items():
            report |= Report(scored(task, list(zip(examples, own, strict=True)), name).scores)
        self.log_dict(report.scores)
        self.report |= report
