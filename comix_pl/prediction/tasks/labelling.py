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

Scales = Sequence[float]
TRANSFORMER, LINEAR, EVEN = (1.0, 0.0), (0.0, 1.0), (0.5, 0.5)
UNCALIBRATED: dict[Uses, tuple[float, float]] = {
    "blend": EVEN,
    "transformer": TRANSFORMER,
    "linear": LINEAR,
}


class Labelling(EncoderTask[Example, Input, Output]):
    """An input's *evidence* is [..., labels, 2]: the transformer's logits and the linear model's.

    An ensemble's has two such columns for each member.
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
        """An input's fields, or a tagger's tokens, once the preparation `steps` are done."""

    @abstractmethod
    def _linear_logits(self, blend: Blend, texts: Sequence[Input]) -> list[Floats]: ...

    @abstractmethod
    def linear_rows(
        self, examples: Sequence[Example], steps: Sequence[str]
    ) -> list[tuple[list[Hashes], Sequence[str]]]:
        """The features and the labels of each text, or for a tagger of each word."""

    @abstractmethod
    def outcomes(
        self, texts: Sequence[Input], evidence: Sequence[Floats], scales: Scales
    ) -> list[Outcome]: ...

    @abstractmethod
    def scale_loss(
        self, examples: Sequence[Example], evidence: Sequence[Floats]
    ) -> Callable[[Scales], float]:
        """Given scales, the negative log-likelihood of the examples' labels."""

    def cuts(self, text: Input) -> bool:
        return bool(self.scales[0]) and super().cuts(text)

    def evidence(
        self, texts: Sequence[Input], batch_size: int = 32, needed: Scales = (1, 1)
    ) -> list[Floats]:
        """This member's. A model that is absent or not `needed` gives zeros."""
        net = self.logits(texts, batch_size) if needed[0] and self.has_transformer else None
        linear = self._linear_logits(self.blend, texts) if needed[1] and self.blend else None
        zeros = [numpy.zeros_like(logits) for logits in net or linear or ()]
        return [numpy.stack(pair, -1) for pair in zip(net or zeros, linear or zeros, strict=True)]

    def explain(
        self, texts: Iterable[Input | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Outcome]:
        self.check_decoding(beams, batch_size)
        if not (inputs := as_inputs(texts, self.fields, self.takes_tokens)):
            return []
        each = (member.evidence(inputs, batch_size, member.scales) for member in self.members)
        evidence = [numpy.concatenate(own, -1) for own in zip(*each, strict=True)]
        scales = [scale / len(self.members) for member in self.members for scale in member.scales]
        return self.outcomes(inputs, evidence, scales)

    def _predict(self, texts: Sequence[Input], beams: int | None, batch_size: int) -> list[Output]:
        return [outcome.prediction for outcome in self.explain(texts, batch_size=batch_size)]

    def baselines(self, examples: Sequence[Example]) -> dict[str, list[Output]]:
        if not self.blend:
            return {}
        texts = list(map(self.input_of, examples))
        alone = type(self)(self.model)
        return {"baseline": alone.outputs(examples, alone.evidence(texts, needed=LINEAR), LINEAR)}

    def outputs(
        self, examples: Sequence[Example], evidence: Sequence[Floats], scales: Scales
    ) -> list[Output]:
        outcomes = self.outcomes(list(map(self.input_of, examples)), evidence, scales)
        return [outcome.prediction for outcome in outcomes]


AnyLabelling = Labelling[Any, Any, Any]
