"""The base of the tasks that choose among labels, with a transformer, a linear model or both."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy

from comix_pl.formats.inputs import as_inputs
from comix_pl.prediction.linear import Blend, Hashes, Uses
from comix_pl.prediction.model import Floats, HeadConfig, LinearOnly
from comix_pl.prediction.tasks.encoder_task import EncoderTask
from comix_pl.prediction.tasks.task import Example, Input, Outcome, Output

# The factors of the transformer's logits and of the linear model's, for each member in turn.
Scales = Sequence[float]
TRANSFORMER = (1.0, 0.0)
LINEAR = (0.0, 1.0)
EVEN = (0.5, 0.5)
UNCALIBRATED: dict[Uses, tuple[float, float]] = {
    "blend": EVEN,
    "transformer": TRANSFORMER,
    "linear": LINEAR,
}


class Labelling(EncoderTask[Example, Input, Output]):
    """A task that blends a transformer's logits with a linear model's.

    An input's *evidence* is [..., labels, 2]: the transformer's logits and the linear model's. An
    ensemble's has two such columns for each member. The blended logits are `evidence @ scales`.
    """

    @property
    def blend(self) -> Blend | None:
        return self.model.blend

    @property
    def has_transformer(self) -> bool:
        return not isinstance(self.model, LinearOnly)

    @property
    def scales(self) -> Scales:
        return self.blend.scales if self.blend else TRANSFORMER

    @abstractmethod
    def head_config(self, examples: Sequence[Example], known: Sequence[str] = ()) -> HeadConfig:
        """The head for these examples' labels and for the `known` ones."""

    @staticmethod
    @abstractmethod
    def linear_input(text: Input, steps: Sequence[str]) -> Sequence[str]:
        """What the linear model reads: an input's fields or tokens, prepared by the `steps`."""

    @abstractmethod
    def _linear_logits(self, blend: Blend, texts: Sequence[Input]) -> list[Floats]:
        """The linear model's logits for each input, in the shape of the transformer's."""

    @abstractmethod
    def linear_rows(
        self, examples: Sequence[Example], steps: Sequence[str]
    ) -> list[tuple[list[Hashes], Sequence[str]]]:
        """The features and the labels of each text, or for a tagger of each word."""

    @abstractmethod
    def outcomes(
        self, texts: Sequence[Input], evidence: Sequence[Floats], scales: Scales
    ) -> list[Outcome]:
        """Decide each input's labels from its evidence, blended by the scales."""

    @abstractmethod
    def scale_loss(
        self, examples: Sequence[Example], evidence: Sequence[Floats]
    ) -> Callable[[Scales], float]:
        """A function from scales to the negative log-likelihood of the examples' labels."""

    def cuts(self, text: Input) -> bool:
        uses_transformer = bool(self.scales[0])  # the linear model reads any length
        return uses_transformer and super().cuts(text)

    def evidence(
        self, texts: Sequence[Input], batch_size: int = 32, needed: Scales = (1, 1)
    ) -> list[Floats]:
        """Compute evidence with this member of an ensemble alone.

        Args:
            texts: The inputs.
            batch_size: The most rows that the transformer reads at once.
            needed: A model whose scale is zero here is not run.

        Returns:
            For each input, [..., labels, 2]. A model that is absent or not run has zeros.
        """
        transformer: list[Floats] = []
        linear: list[Floats] = []
        if needed[0] and self.has_transformer:
            transformer = self.logits(texts, batch_size)
        if needed[1] and self.blend:
            linear = self._linear_logits(self.blend, texts)
        if not transformer:
            transformer = [numpy.zeros_like(logits) for logits in linear]
        if not linear:
            linear = [numpy.zeros_like(logits) for logits in transformer]
        return [numpy.stack(pair, -1) for pair in zip(transformer, linear, strict=True)]

    def explain(
        self, texts: Iterable[Input | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Outcome]:
        self.check_decoding(beams, batch_size)
        inputs = as_inputs(texts, self.fields, self.takes_tokens)
        if not inputs:
            return []
        by_member = [member.evidence(inputs, batch_size, member.scales) for member in self.members]
        evidence = [numpy.concatenate(columns, -1) for columns in zip(*by_member, strict=True)]
        scales = [scale / len(self.members) for member in self.members for scale in member.scales]
        return self.outcomes(inputs, evidence, scales)

    def _predict(self, texts: Sequence[Input], beams: int | None, batch_size: int) -> list[Output]:
        return [outcome.prediction for outcome in self.explain(texts, batch_size=batch_size)]

    def baselines(self, examples: Sequence[Example]) -> dict[str, list[Output]]:
        """The outputs of the first member's linear model by itself, if it has one."""
        if not self.blend:
            return {}
        texts = list(map(self.input_of, examples))
        first_member = type(self)(self.model)
        evidence = first_member.evidence(texts, needed=LINEAR)
        return {"baseline": first_member.outputs(examples, evidence, LINEAR)}

    def outputs(
        self, examples: Sequence[Example], evidence: Sequence[Floats], scales: Scales
    ) -> list[Output]:
        """The predictions for examples whose evidence has been computed already."""
        outcomes = self.outcomes(list(map(self.input_of, examples)), evidence, scales)
        return [outcome.prediction for outcome in outcomes]


AnyLabelling = Labelling[Any, Any, Any]
