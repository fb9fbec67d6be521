"""The base of the tasks that choose among labels, with a transformer, a linear model or both."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal

import numpy

from comix_pl.formats.inputs import as_inputs
from comix_pl.prediction.linear import Blend, Hashes, LinearModel, LinearOnly, Uses
from comix_pl.prediction.model import Floats, HeadConfig
from comix_pl.prediction.tasks.encoder_task import Understanding
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tasks.task import Example, Input, Outcome, Output
from comix_pl.text.punctuation import Punctuation

Scales = Sequence[float]
TRANSFORMER, LINEAR, EVEN = (1.0, 0.0), (0.0, 1.0), (0.5, 0.5)
UNCALIBRATED: dict[Uses, tuple[float, float]] = {
    "blend": EVEN,
    "transformer": TRANSFORMER,
    "linear": LINEAR,
}
# With few validation examples, these hold the scales' sum near one, and a blend near to even.
_SUM_PRIOR, _EVEN_PRIOR = 1.0, 25.0
_NEGLIGIBLE = 0.05  # of the two scales' sum


class Labelling(Understanding[Example, Input, Output]):
    """An input's *evidence* is [..., labels, 2]: the transformer's logits and the linear model's.

    An ensemble's has two such columns for each member.
    """

    members: list["Labelling[Example, Input, Output]"]
    strengths: ClassVar[Sequence[float]]  # of the linear model's regularization

    @property
    def blend(self) -> Blend | None:
        return self.model.blend

    @property
    def labels(self) -> tuple[str, ...]:
        return self.head.labels if self.has_transformer else self.model.blend.labels

    @property
    def has_transformer(self) -> bool:
        return not isinstance(self.model, LinearOnly)

    @property
    def scales(self) -> Scales:
        return self.blend.scales if self.blend else TRANSFORMER

    @abstractmethod
    def head_config(self, examples: Sequence[Example], known: Sequence[str] = ()) -> HeadConfig:
        """The head for these examples' labels and for the `known` ones."""

    @abstractmethod
    def _linear_models(
        self,
        train: Sequence[Example],
        labels: Sequence[str],
        steps: Sequence[str],
        strengths: Sequence[float],
    ) -> Iterable[LinearModel]:
        """One for each of the `strengths`, on text that the `steps` have prepared."""

    @abstractmethod
    def _linear_logits(self, blend: Blend, texts: Sequence[Input]) -> list[Floats]: ...

    @abstractmethod
    def linear_rows(
        self, examples: Sequence[Example], steps: Sequence[str]
    ) -> list[tuple[list[Hashes], Sequence[str]]]:
        """The features and the labels of each text, or for a tagger of each word."""

    def punctuation(self, examples: Sequence[Example]) -> Punctuation:
        """How these examples were cut into tokens, if they were."""
        return Punctuation()

    @abstractmethod
    def outcomes(
        self, texts: Sequence[Input], evidence: Sequence[Floats], scales: Scales
    ) -> list[Outcome]: ...

    @abstractmethod
    def _loss(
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

    def fit_linear(
        self,
        train: Sequence[Example],
        validation: Sequence[Example],
        steps: Sequence[str],
        known: Sequence[str] = (),
        strength: float | None = None,
    ) -> None:
        """Give the model a new linear model, which then predicts alone.

        Args:
            train: The examples to fit.
            validation: Those that choose the strength of regularization. There may be none.
            steps: What is done to text first, by the names in `text.preparation`.
            known: Labels that it must have, besides those of the examples.
            strength: The strength of regularization, if that has been chosen already.
        """
        config = self.head_config([*train, *validation], known)
        strengths = self.strengths if validation else [strength or self.strengths[0]]
        models = self._linear_models(train, config.labels, steps, strengths)
        blend_of = partial(
            Blend,
            labels=config.labels,
            multi_label=config.multi_label,
            punctuation=self.punctuation(train),
            preparation=tuple(steps),
        )

        def validated(blend: Blend) -> float:
            if not validation:
                return 0
            self.model.blend = blend
            return self._main_score(self.baselines(validation)["baseline"], validation)

        fitted = zip(models, strengths, strict=True)
        blends = (blend_of(linear, strength=value) for linear, value in fitted)
        self.model.blend = max(blends, key=validated)

    def choose(
        self,
        validation: Sequence[Example],
        evidence: Sequence[Floats],
        uses: Uses | Literal["auto"],
    ) -> dict[Uses, float]:
        """Fit the scales, and settle what predicts. Returns each candidate's main score.

        A blend is nearly always as good as its better part, and a small validation set is noisy.
        So one model predicts alone only if it leads by more than a standard error, or if the
        other has next to no weight.
        """
        loss = self._loss(validation, evidence)
        starts: Mapping[Uses, Scales] = UNCALIBRATED if self.has_transformer else {"linear": LINEAR}
        scales = {name: _fitted(loss, start) for name, start in starts.items()}
        outputs = {name: self.outputs(validation, evidence, own) for name, own in scales.items()}
        scores = {name: self._main_score(own, validation) for name, own in outputs.items()}
        if uses == "auto":
            uses = "linear" if scores["linear"] >= scores["transformer"] else "transformer"
            differing = sum(a != b for a, b in zip(outputs[uses], outputs["blend"], strict=True))
            leads = scores[uses] - scores["blend"] > 100 * math.sqrt(differing) / len(validation)
            other = scales["blend"][uses == "transformer"] / sum(scales["blend"])
            uses = uses if leads or other < _NEGLIGIBLE else "blend"
        self.model.blend = replace(self.model.blend, scales=scales[uses])
        return scores

    def _main_score(self, outputs: Sequence[Output], examples: Sequence[Example]) -> float:
        scores = self.score(outputs, examples)
        return next(float(scores[name]) for name in TASKS[self.name].main_scores if name in scores)


AnyLabelling = Labelling[Any, Any, Any]


def _fitted(loss: Callable[[Scales], float], start: Scales) -> tuple[float, float]:
    """The scales of least loss. One that starts at zero stays there, and no other gets there."""
    from scipy.optimize import minimize

    def penalized(scales: Scales) -> float:
        uneven = (scales[0] - scales[1]) ** 2 if all(start) else 0
        return loss(scales) + _SUM_PRIOR * (sum(scales) - 1) ** 2 + _EVEN_PRIOR * uneven

    bounds = [(0.01, None) if scale else (0, 0) for scale in start]
    first, second = minimize(penalized, start, bounds=bounds, tol=1e-7).x.round(3).tolist()
    return first, second
