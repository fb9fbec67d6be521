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

    An answer that splits a word is first widened to hold it. With `cut_words`, that happens
    only where the split falls inside a syllable or inside another answer.
    """
    questions = [example for example in examples if isinstance(example, Question)]
    contexts, spans = _place_answers(questions, cut_words)

    texts = [text for example in examples for text in _whole_texts(example, name)]
    for context, answers in contexts.items():
        texts += (piece for _, piece in _cut(context, answers))
        texts += (answer.text for answer in answers)
    distinct = list(dict.fromkeys(texts))
    new = dict(zip(distinct, rewrite(distinct), strict=True))

    joined = {context: _join(context, answers, new) for context, answers in contexts.items()}
    kept = {question: joined[question.context].find(spans[question], new) for question in spans}
    _report(name, questions, spans, kept)

    carried: list[Example] = []
    for example in examples:
        match example:
            case Labelled(text):
                carried.append(replace(example, text=new[text]))
            case Inference(premise, hypothesis):
                carried.append(replace(example, premise=new[premise], hypothesis=new[hypothesis]))
            case Question(id, asked, context) if kept[example] or not example.answers:
                carried.append(Question(id, new[asked], joined[context].text, kept[example]))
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
    given: defaultdict[str, list[Answer]] = defaultdict(list)
    for question in questions:
        given[question.context] += (
            answer
            for answer in question.answers
            if answer.start >= 0 and question.context.startswith(answer.text, answer.start)
        )
    spans = {context: _widen(context, answers, cut_words) for context, answers in given.items()}
    return (
        {context: list(spans[context].values()) for context in spans},
        {q: [span for a in q.answers if (span := spans[q.context].get(a))] for q in questions},
    )


def _widen(context: str, answers: Sequence[Answer], cut_words: bool) -> dict[Answer, Answer]:
    """Map each answer to a span at whose edges the context can be cut."""
    split_words = {
        edge: range(word.start("left"), word.end())
        for edge in _edges(answers)
        if (word := _INSIDE_WORD.match(context, edge))
    }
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

    def find(self, answers: Iterable[Answer], new: Mapping[str, str]) -> tuple[Answer, ...]:
        """The answers whose new spans agree with their own rewritten texts."""
        return tuple(
            Answer(text, self.starts[answer.start])
            for answer in answers
            if (text := new[answer.text]).strip()
            and text == self.text[self.starts[answer.start] : self.ends[answer.end]]
        )


def _join(context: str, answers: Iterable[Answer], new: Mapping[str, str]) -> _Joined:
    text, starts, ends = "", {}, {}
    for start, piece in _cut(context, answers):
        # A translator may drop the comma or bracket that kept two words apart.
        words_touch = _INSIDE_WORD.match(text[-1:] + new[piece][:1], 1)
        if words_touch and not _INSIDE_WORD.match(context, start):
            text += " "
        starts[start] = len(text)
        text += new[piece]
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
    widened = [q.id for q in questions for span in spans[q] if span not in q.answers]
    failed = [q.id for q in questions for _ in range(len(q.answers) - len(kept[q]))]
    left_out = [q.id for q in questions if q.answers and not kept[q]]
    for mishap, ids in (
        ("answers widened to whole words", widened),
        ("spans dropped because they do not match their answer text", failed),
        ("questions left out because no answer survived", left_out),
    ):
        if ids:
            log.warning("%s: %s: %d (%s)", name, mishap, len(ids), ", ".join(dict.fromkeys(ids)))
