"""Train on the task, and score the test part. `method/losses.py` has the losses."""

from lightning import Callback
from lightning.pytorch.callbacks import EarlyStopping
from torch import Tensor
from torch.nn import Parameter

from comix_pl.examples import Example
from comix_pl.method.losses import Batch, LossOutput, task_loss
from comix_pl.models.encoder import Encoder
from comix_pl.models.generator import Generator
from comix_pl.models.model import Model
from comix_pl.prediction.model import Floats
from comix_pl.prediction.tasks.classification import Classifier
from comix_pl.prediction.tasks.labelling import Labelling
from comix_pl.prediction.tasks.task import Prediction
from comix_pl.text.pairs import Pair
from comix_pl.training import blending, continuing
from comix_pl.training.callbacks import StopRule
from comix_pl.training.loaders import Chunk
from comix_pl.training.module import SupervisedModule
from comix_pl.training.probing import fit_probe
from comix_pl.training.processes import all_gather
from comix_pl.training.scoring import score_test_part

from . import FinetuneOptions
from .datamodule import FinetuneData

# An early lead on few examples is mostly noise. Divided by the root of their number, this is about
# half a standard error of accuracy or F1, and about one of BLEU.
_SCORE_NOISE = 20


class FinetuneModule(SupervisedModule):
    """Train on the task, and score the model on its test part."""

    data: FinetuneData
    options: FinetuneOptions

    def __init__(self, model: Model, pair: Pair, options: FinetuneOptions) -> None:
        super().__init__(model, pair, options)
        self.crf = options.crf
        self.validation_beams = options.validation_beams
        self._old_weights: dict[str, Tensor] = {}  # of a model that must not forget
        if isinstance(model, Generator):
            model.net.config.copy_literals = options.copy_literals
            searching = {"length_penalty": options.length_penalty} if options.beams > 1 else {}
            repeats = options.no_repeat_ngram_size
            model.set_decoding(num_beams=options.beams, no_repeat_ngram_size=repeats, **searching)

    def compute_loss(self, batch: Batch) -> LossOutput:
        return task_loss(self.model, batch, self.vocabulary, self.smoothing)

    def setup(self, stage: str) -> None:
        super().setup(stage)
        self.generated = []  # they are used up here
        criterion = self.options.criterion(self.data.inputs)
        self.monitors = {} if criterion == "last" else {"model": f"val/{criterion}"}
        if criterion != "loss" and self.data.has_validation:
            self.tolerance = _SCORE_NOISE / len(self.data.inputs.splits.validation) ** 0.5

    def set_heads(self, model: Encoder) -> None:
        has_earlier_head = bool(model.main)
        super().set_heads(model)
        task = self.data.task
        if self.options.probe and isinstance(task, Classifier) and not has_earlier_head:
            model.to(self.trainer.strategy.root_device)
            fit_probe(model, task, self.data.train.collection)
        if self.data.inputs.remembered:
            self._old_weights = continuing.copy_weights(model)

    def teardown(self, stage: str) -> None:
        super().teardown(stage)
        if stage == "fit" and self._old_weights:
            continuing.average_weights(self.model, self._old_weights, self.data.inputs)
            self._old_weights = {}

    def configure_callbacks(self) -> list[Callback]:
        callbacks = super().configure_callbacks()
        options = self.options
        if options.stop_accuracy or options.stop_loss:
            callbacks.append(StopRule(options.stop_accuracy, options.stop_loss))
        criterion = options.criterion(self.data.inputs)
        if options.patience and self.data.validations and criterion != "last":
            mode = "min" if criterion == "loss" else "max"
            callbacks.append(
                EarlyStopping(f"val/{criterion}", patience=options.patience, mode=mode)
            )
        return callbacks

    def learning_rates(self) -> dict[Parameter, float]:
        rates = super().learning_rates()
        if isinstance(self.model, Encoder):
            head = self.model.heads[self.data.task_name]
            if head.output_layer and self.options.head_lr:
                rates |= dict.fromkeys(head.output_layer.parameters(), self.options.head_lr)
            if head.crf and self.options.crf_lr:
                rates |= dict.fromkeys(head.crf.parameters(), self.options.crf_lr)
        return rates

    def on_test_epoch_start(self) -> None:
        """The weights are final now, so a classifier or a tagger gets its linear model."""
        self._examples: list[Example] = []
        self._evidence: list[Floats] = []  # of a classifier or a tagger, by example
        self._outputs: list[Prediction] = []  # of any other task
        task = self.data.task
        if isinstance(task, Labelling):
            # With no validations, the transformer has trained on the examples that would choose.
            predictor = self.options.predictor if self.data.options.validations else None
            self.report |= blending.fit_blend(task, self.data.inputs, predictor)

    def test_step(self, batch: Chunk[Example]) -> None:
        self._examples += batch.items
        task = self.data.task
        if isinstance(task, Labelling):
            self._evidence += blending.evidence(task, batch.items)
        else:
            self._outputs += all_gather(self.predict_share(batch))

    def on_test_epoch_end(self) -> None:
        task = self.data.task
        examples = self._examples
        if not examples:
            return
        if isinstance(task, Labelling):
            report = blending.score_test_evidence(task, examples, self._evidence)
        else:
            report = score_test_part(task, examples, self._outputs, task.baselines(examples))
        self.log_dict(report.scores)
        self.report |= report
