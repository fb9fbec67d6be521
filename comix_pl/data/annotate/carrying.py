"""Carry examples into another script or language, with their labels and answer spans."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from comix_pl.errors import ComixError
from comix_pl.examples import Answer, Example, Inference, Labelled, Question

log = logging.getLogger(__name__)

#: Rewrites distinct texts, in order, keeping the whitespace at either end of each.
Rewrite = Callable[[Sequence[str]], Iterable[str]]

_LETTERS = r"[\p{L}\p{M}\p{N}\p{Cf}]+"
_INSIDE_WORD = regex.compile(f"(?<=(?P<left>{_LETTERS}))(?P<right>{_LETTERS})")
_INSIDE_SYLLABLE = regex.compile(r"[\p{M}\p{Cf}]")


def romanize_examples(
    examples: Sequence[Example], romanize: Callable[[str], str], name: str
) -> list[Example]:
    """Romanize the set called `name`, as `carry` describes."""
    return carry(examples, lambda texts: map(romanize, texts), name, cut_words=True)


def carry(
    examples: Sequence[Example], rewrite: Rewrite, name: str, cut_words: bool = False
) -> list[Example]:
    """Rewrite the text of each example, and leave its label and id as they are.

    A context is cut at the edges of the answers to all its questions, and rewritten piece by
    piece. An answer survives if its new span reads the same as its text rewritten on its own,
    and a question is left out if it loses every answer. The log tells of both under `name`.

    Args:
        examples: Examples of classification, NLI or QA.
        rewrite: What translates or romanizes the texts.
        name: The set's name, for messages.
        cut_words: An answer that splits a word is first widened to hold it. With this, that happens
            only where the split falls inside a syllable or inside another answer.
    """
    questions = [example for example in examples if isinstance(example, Question)]
    spans_by_context, spans_by_question = _place_answers(questions, cut_words)

    texts = [text for example in examples for text in _whole_texts(example, name)]
    for context, spans in spans_by_context.items():
        texts += (piece for _, piece in _cut(context, spans))
        texts += (span.text for span in spans)
    distinct = list(dict.fromkeys(texts))
    rewritten = dict(zip(distinct, rewrite(distinct), strict=True))

    joined = {
        context: _join(context, spans, rewritten) for context, spans in spans_by_context.items()
    }
    kept = {
        question: joined[question.context].find(spans, rewritten)
        for question, spans in spans_by_question.items()
    }
    _report(name, questions, spans_by_question, kept)

    carried: list[Example] = []
    for example in examples:
        match example:
            case Labelled(text):
                carried.append(replace(example, text=rewritten[text]))
            case Inference(premise, hypothesis):
                carried.append(
                    replace(example, premise=rewritten[premise], hypothesis=rewritten[hypothesis])
                )
            case Question(id, asked, context) if kept[example] or not example.answers:
                carried.append(Question(id, rewritten[asked], joined[context].text, kept[example]))
    return carried


def _whole_texts(example: Example, name: str) -> tuple[str, ...]:
    """The texts of an example that hold no spans."""
    match example:
        case Labelled():
            return (example.text,)
        case Inference():
            return example.premise, example.hypothesis
        case Question():
            return (example.question,)
    raise ComixError(f"{name}: only classification, NLI and QA sets can be translated or romanized")


def _place_answers(
    questions: Sequence[Question], cut_words: bool
) -> tuple[dict[str, list[Answer]], dict[Question, list[Answer]]]:
    """The spans to carry, by context and by question. An answer at a wrong offset has none."""
    placed: defaultdict[str, list[Answer]] = defaultdict(list)
    for question in questions:
        placed[question.context] += (
            answer
            for answer in question.answers
            if answer.start >= 0 and question.context.startswith(answer.text, answer.start)
        )
    widened = {context: _widen(context, answers, cut_words) for context, answers in placed.items()}
    by_context = {context: list(spans.values()) for context, spans in widened.items()}
    by_question = {}
    for question in questions:
        spans = widened[question.context]
        by_question[question] = [spans[answer] for answer in question.answers if answer in spans]
    return by_context, by_question


def _widen(context: str, answers: Sequence[Answer], cut_words: bool) -> dict[Answer, Answer]:
    """Map each answer to a span at whose edges the context can be cut."""
    split_words = {}  # by an edge that falls inside a word, the offsets of that word
    for edge in _edges(answers):
        if match := _INSIDE_WORD.match(context, edge):
            split_words[edge] = range(match.start("left"), match.end())
    indivisible = {
        word
        for edge, word in split_words.items()
        if not cut_words
        or _INSIDE_SYLLABLE.match(context, edge)
        or any(answer.start < edge < answer.end for answer in answers)
    }
    word_at = {edge: word for edge, word in split_words.items() if word in indivisible}

    def widen(answer: Answer) -> Answer:
        start = word_at[answer.start].start if answer.start in word_at else answer.start
        end = word_at[answer.end].stop if answer.end in word_at else answer.end
        return Answer(context[start:end], start)

    return {answer: widen(answer) for answer in answers if answer.text}


def _edges(answers: Iterable[Answer]) -> set[int]:
    return {edge for answer in answers for edge in (answer.start, answer.end)}


def _cut(context: str, answers: Iterable[Answer]) -> Iterator[tuple[int, str]]:
    """The pieces between the edges of the answers, each with its offset."""
    edges = sorted({0, len(context)} | _edges(answers))
    return ((start, context[start:end]) for start, end in pairwise(edges))


@dataclass(frozen=True)
class _Joined:
    """A rewritten context, and where the starts and ends of its pieces have moved to."""

    text: str
    starts: Mapping[int, int]
    ends: Mapping[int, int]

    def find(self, answers: Iterable[Answer], rewritten: Mapping[str, str]) -> tuple[Answer, ...]:
        """Move answers to their new spans, and keep those that read as their rewritten texts."""
        moved = []
        for answer in answers:
            text = rewritten[answer.text]
            start = self.starts[answer.start]
            if text.strip() and text == self.text[start : self.ends[answer.end]]:
                moved.append(Answer(text, start))
        return tuple(moved)


def _join(context: str, answers: Iterable[Answer], rewritten: Mapping[str, str]) -> _Joined:
    """Put a context together again from its rewritten pieces."""
    text = ""
    starts = {}
    ends = {}
    for start, piece in _cut(context, answers):
        # A translator may drop the comma or bracket that kept two words apart.
        words_touch = _INSIDE_WORD.match(text[-1:] + rewritten[piece][:1], 1)
        if words_touch and not _INSIDE_WORD.match(context, start):
            text += " "
        starts[start] = len(text)
        text += rewritten[piece]
        ends[start + len(piece)] = len(text)
    return _Joined(text, starts, ends)


def _report(
    name: str,
    questions: Sequence[Question],
    spans: Mapping[Question, Sequence[Answer]],
    kept: Mapping[Question, Sequence[Answer]],
) -> None:
    """Count the spans, and list the id of a question once for each mishap that it had."""
    if total := sum(len(question.answers) for question in questions):
        survivors = sum(len(kept[question]) for question in questions)
        log.info("%s: %d of %d answer spans carried and checked", name, survivors, total)
    widened = []
    failed = []
    left_out = []
    for question in questions:
        widened += [question.id for span in spans[question] if span not in question.answers]
        failed += [question.id] * (len(question.answers) - len(kept[question]))
        if question.answers and not kept[question]:
            left_out.append(question.id)
    for mishap, ids in (
        ("answers widened to whole words", widened),
        ("spans dropped because they do not match their answer text", failed),
        ("questions left out because no answer survived", left_out),
    ):
        if ids:
            log.warning("%s: %s: %d (%s)", name, mishap, len(ids), ", ".join(dict.fromkeys(ids)))
