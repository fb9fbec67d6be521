"""The kinds of example that readers produce and tasks consume."""

from dataclasses import dataclass

# The Universal POS tags.
UPOS = (
    "X", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN",
    "NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB",
)  # fmt: skip


@dataclass(frozen=True)
class Translation:
    """A text and what to write for it: its code-mixed rendering, or a dialogue's summary."""

    source: str
    target: str


@dataclass(frozen=True)
class Synthetic(Translation):
    """Code-mixed text that was made from parallel text, with the language of each word."""

    tokens: tuple[str, ...]
    tags: tuple[str, ...]


@dataclass(frozen=True)
class Labelled:
    """A text and its class."""

    text: str
    label: str


@dataclass(frozen=True)
class MultiLabelled(Labelled):
    """A text with any number of classes. `label` has them all, as one string."""

    labels: tuple[str, ...]


@dataclass(frozen=True)
class Inference:
    """A hypothesis, and how the premise bears on it."""

    premise: str
    hypothesis: str
    label: str


@dataclass(frozen=True)
class Tokens:
    """A sentence with a label for each token, such as its entity type or its language."""

    tokens: tuple[str, ...]
    tags: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.tokens)


@dataclass(frozen=True)
class Answer:
    """A span of a context. `start` counts characters."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Question:
    """A question about a context. It has no answers if the context holds none."""

    id: str
    question: str
    context: str
    answers: tuple[Answer, ...]


@dataclass(frozen=True)
class Tagged:
    """Words, each with its Universal POS tag."""

    words: tuple[str, ...]
    tags: tuple[str, ...]


@dataclass(frozen=True)
class Parallel:
    """A sentence in the matrix language, whose grammar mixed text follows, and in English."""

    matrix: Tagged
    english: Tagged


Example = Translation | Labelled | Inference | Tokens | Question


def classes_of(example: Labelled | Inference) -> tuple[str, ...]:
    return example.labels if isinstance(example, MultiLabelled) else (example.label,)


def texts_of(example: Example) -> tuple[str, ...]:
    """All the running text in an example."""
    match example:
        case Translation():
            return example.source, example.target
        case Inference():
            return example.premise, example.hypothesis
        case Question():
            return example.question, example.context
    return (example.text,)
