"""What every downstream task provides, for training and for prediction."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast

from comix_pl.errors import ComixError
from comix_pl.formats.inputs import as_inputs
from comix_pl.metrics import Score
from comix_pl.prediction.model import Floats, HeadConfig, TaskModel
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.prediction.windows import Window
from comix_pl.types import JsonObject

if TYPE_CHECKING:
    from torch import Tensor

Example = TypeVar("Example")
Input = TypeVar("Input")
Output = TypeVar("Output")
Prediction = str | list[str]  # a text or a label, or a tag for each word


@dataclass(frozen=True)
class Outcome:
    """A prediction, and for a classifier or a tagger, how sure it is.

    Attributes:
        confidence: The probability that all of it is right.
        probabilities: [labels], or for a tagger [words, labels].
        by_token: For a tagger's raw text, the outcome of the tokens that it was cut into.
        flags: What is or may be wrong with a translation, as `predict --json` has it.
    """

    prediction: Any
    confidence: float | None = None
    probabilities: Floats | None = None
    by_token: Outcome | None = None
    flags: JsonObject = field(default_factory=dict)


class Task(ABC, Generic[Example, Input, Output]):
    """A model at work on a task. With `others`, it predicts from the members' averaged logits.

    Attributes:
        fields: What an input consists of.
        takes_tokens: Whether an input may be a list of tokens.
        if_long: What training does with examples that do not fit, to end a sentence with.
        separator: What stands between the items of a prediction that is a list, as text.
    """

    name: ClassVar[str]
    fields: ClassVar[tuple[str, ...]]
    if_long: ClassVar[str] = "are cut"
    takes_tokens: ClassVar[bool] = False
    separator: ClassVar[str] = " "

    def __init__(self, model: TaskModel, *others: TaskModel, limit: int | None = None) -> None:
        self.model, self._limit = model, limit
        self._others = [type(self)(other) for other in others]
        for member in self._others:
            self.check_member(member)

    @property
    def members(self) -> list[Self]:
        """This task, and the same task on each of the other models."""
        return [self, *cast(list[Self], self._others)]

    @abstractmethod
    def check_member(self, member: Self) -> None:
        """Refuse a model that cannot be in an ensemble with this one."""

    @property
    def tokenizer(self) -> WordTokenizer:
        return self.model.tokenizer

    @property
    def limit(self) -> int:
        """The most pieces that the model reads at once, in either channel."""
        return self._limit or self.model.limit

    def head_config(self, examples: Sequence[Example]) -> HeadConfig | None:
        """The head that these examples need, if the task has one."""
        return None

    @abstractmethod
    def windows(self, example: Example) -> list[Window]:
        """An example as rows to train on."""

    def fits(self, example: Example) -> bool:
        """Whether the model reads, and writes, all of it at once."""
        first, *others = self.windows(example)
        written = len(self.tokenizer.target(first.target)) if self.tokenizer.generative else 0
        longest = max(self.tokenizer.source_length(first.words), written)
        return not (others or first.cut or longest > self.limit)

    def cuts(self, text: Input) -> bool:
        """Whether predicting leaves some of it unread."""
        return False

    def encode(self, texts: Iterable[Input | None]) -> dict[str, Tensor]:
        """Input for the folder's `transformers` model, phonetic pieces included."""
        sentences = self._sentences(as_inputs(texts, self.fields, self.takes_tokens))
        return self.model.inputs(sentences)

    @abstractmethod
    def _sentences(self, texts: Sequence[Input]) -> list[list[Word]]:
        """One row for each input."""

    def predict(
        self, texts: Iterable[Input | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Output]:
        """One output per input, in order. A blank input, None or NaN gives a blank output."""
        self.check_decoding(beams, batch_size)
        return self._predict(as_inputs(texts, self.fields, self.takes_tokens), beams, batch_size)

    def explain(
        self, texts: Iterable[Input | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Outcome]:
        """As `predict`, with probabilities if the task has them."""
        return list(map(Outcome, self.predict(texts, beams=beams, batch_size=batch_size)))

    def check_decoding(self, beams: int | None, batch_size: int) -> None:
        if batch_size < 1 or (beams is not None and beams < 1):
            raise ComixError("the beams and the batch size must be at least 1")
        if beams and not TASKS[self.name].writes:
            raise ComixError(f"beams are for generation, and this is a {self.name} model")

    def as_text(self, output: Prediction) -> str:
        return output if isinstance(output, str) else self.separator.join(output)

    @abstractmethod
    def _predict(
        self, texts: Sequence[Input], beams: int | None, batch_size: int
    ) -> list[Output]: ...

    @staticmethod
    @abstractmethod
    def input_of(example: Example) -> Input: ...

    @staticmethod
    @abstractmethod
    def reference(example: Example) -> Output:
        """A right output."""

    @abstractmethod
    def score(self, outputs: Sequence[Output], examples: Sequence[Example]) -> dict[str, Score]: ...

    def main_score(self, outputs: Sequence[Output], examples: Sequence[Example]) -> float:
        """The score by which models for this task are chosen."""
        scores = self.score(outputs, examples)
        return next(float(scores[name]) for name in TASKS[self.name].main_scores if name in scores)

    def every_score(
        self, outputs: Sequence[Output], examples: Sequence[Example], scheme: str
    ) -> dict[str, Score]:
        """For `evaluate`, with any that are too slow for training. `scheme` is the phonetic one."""
        return self.score(outputs, examples)

    def with_model_labels(self, examples: list[Example]) -> list[Example]:
        """Examples from another file, as the model's own would be."""
        return examples

    def baselines(self, examples: Sequence[Example]) -> dict[str, list[Output]]:
        """Outputs that need no transformer, to be scored beside the model's."""
        return {}

    def confusion(
        self, outputs: Sequence[Output], examples: Sequence[Example]
    ) -> dict[str, dict[str, int]]:
        """Counts by right label and then by predicted label, for a classifier."""
        return {}


AnyTask = Task[Any, Any, Any]
