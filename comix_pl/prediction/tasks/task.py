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
from comix_pl.text.pairs import Pair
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
        prediction: The task's output.
        confidence: The probability that all of it is right.
        probabilities: [labels], or for a tagger [words, labels].
        top_logit: For a classifier with one label for a text, how well the text fits that label,
            whatever the others. It is not lowered for an unfamiliar text, as the confidence is.
        by_token: For a tagger's raw text, the outcome of the tokens that it was cut into.
        flags: What is or may be wrong with a translation, as `predict --json` has it.
    """

    prediction: Any
    confidence: float | None = None
    probabilities: Floats | None = None
    by_token: Outcome | None = None
    flags: JsonObject = field(default_factory=dict)
    top_logit: float | None = None


class Task(ABC, Generic[Example, Input, Output]):
    """A model at work on a task.

    A task has three types. An `Example` is what is trained on and scored against, an `Input` is
    what a user asks about, and an `Output` is what the model answers.

    Args:
        model: The model that reads the inputs.
        *others: The further members of an ensemble, which predicts from averaged logits.
        limit: The most pieces to read at once, in place of the model's limit.
        pair: The model's languages, by which a translator checks its outputs. By default, hi-en.

    Attributes:
        name: Its key in `TASKS`.
        fields: The names of an input's parts.
        if_long: What training does with examples that do not fit, as the end of a sentence.
        takes_tokens: Whether an input may be a list of tokens.
        separator: What `as_text` puts between the items of a prediction that is a list.
    """

    name: ClassVar[str]
    fields: ClassVar[tuple[str, ...]]
    if_long: ClassVar[str] = "are cut"
    takes_tokens: ClassVar[bool] = False
    separator: ClassVar[str] = " "

    def __init__(
        self,
        model: TaskModel,
        *others: TaskModel,
        limit: int | None = None,
        pair: Pair | None = None,
    ) -> None:
        self.model = model
        self._pair = pair
        self._limit = limit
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
        """Cut an example into rows to train on, each with its target."""

    def fits(self, example: Example) -> bool:
        """Whether the model reads, and writes, the whole example at once."""
        first, *others = self.windows(example)
        if others or first.cut:
            return False
        if self.tokenizer.generative and len(self.tokenizer.target(first.target)) > self.limit:
            return False
        return self.tokenizer.source_length(first.words) <= self.limit

    def cuts(self, text: Input) -> bool:
        """Whether predicting leaves part of this input unread."""
        return False

    def encode(self, texts: Iterable[Input | None]) -> dict[str, Tensor]:
        """Input for the folder's `transformers` model, phonetic pieces included."""
        sentences = self._sentences(as_inputs(texts, self.fields, self.takes_tokens))
        return self.model.inputs(sentences)

    @abstractmethod
    def _sentences(self, texts: Sequence[Input]) -> list[list[Word]]:
        """The words that the model reads of each input, as a single row."""

    def predict(
        self, texts: Iterable[Input | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Output]:
        """Predict an output for each input, in order.

        Args:
            texts: The inputs. A blank one, None or NaN gives a blank output.
            beams: For a model that writes text, the width of the search. By default, the model's.
            batch_size: The most rows that the model reads at once.
        """
        self.check_decoding(beams, batch_size)
        return self._predict(as_inputs(texts, self.fields, self.takes_tokens), beams, batch_size)

    def explain(
        self, texts: Iterable[Input | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Outcome]:
        """As `predict`, with probabilities or flags if the task has them."""
        return list(map(Outcome, self.predict(texts, beams=beams, batch_size=batch_size)))

    def check_decoding(self, beams: int | None, batch_size: int) -> None:
        """Refuse values of these two arguments that `predict` cannot use."""
        if batch_size < 1 or (beams is not None and beams < 1):
            raise ComixError("the beams and the batch size must be at least 1")
        if beams and not TASKS[self.name].writes:
            raise ComixError(f"beams are for generation, and this is a {self.name} model")

    def as_text(self, output: Prediction) -> str:
        return output if isinstance(output, str) else self.separator.join(output)

    @abstractmethod
    def _predict(self, texts: Sequence[Input], beams: int | None, batch_size: int) -> list[Output]:
        """Do the work of `predict`, whose arguments have been checked."""

    @staticmethod
    @abstractmethod
    def input_of(example: Example) -> Input: ...

    @staticmethod
    @abstractmethod
    def reference(example: Example) -> Output:
        """The output that the example counts as right, or the first if it has several."""

    @abstractmethod
    def score(self, outputs: Sequence[Output], examples: Sequence[Example]) -> dict[str, Score]: ...

    def main_score(self, outputs: Sequence[Output], examples: Sequence[Example]) -> float:
        """The score by which models for this task are chosen."""
        scores = self.score(outputs, examples)
        return next(float(scores[name]) for name in TASKS[self.name].main_scores if name in scores)

    def every_score(
        self, outputs: Sequence[Output], examples: Sequence[Example], scheme: str
    ) -> dict[str, Score]:
        """The scores for `evaluate`, including any that are too slow for training.

        `scheme` is the phonetic scheme of the scores that compare words by sound.
        """
        return self.score(outputs, examples)

    def with_model_labels(self, examples: list[Example]) -> list[Example]:
        """Return a test file's examples with their labels read as the model's training data was."""
        return examples

    def baselines(self, examples: Sequence[Example]) -> dict[str, list[Output]]:
        """By name, outputs that need no transformer, to be scored beside the model's."""
        return {}

    def worst(self, outputs: Sequence[Output], examples: Sequence[Example]) -> list[JsonObject]:
        """For a translator, the outputs that keep least of their sources' meaning."""
        return []

    def confusion(
        self, outputs: Sequence[Output], examples: Sequence[Example]
    ) -> dict[str, dict[str, int]]:
        """Counts by right label and then by predicted label, for a classifier."""
        return {}


AnyTask = Task[Any, Any, Any]
