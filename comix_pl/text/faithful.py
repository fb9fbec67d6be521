"""Translate sentences so that their literals, names and negations come through.

Of the search's candidates, the first with the fewest faults is taken. If all lack a literal or a
name, the model is asked again. Models seldom copy a placeholder or a long id, but mostly copy a
common name or a short number, and move it as grammar needs. So such stand-ins take their places,
and are swapped back afterwards. What is lacking even then is put in, and flagged.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple, Protocol

import regex

from comix_pl.text.literals import (
    LiteralMatch,
    find_literals,
    lost_literals,
    replace_literals,
    without_literals,
)
from comix_pl.text.markup import Markup, place_like
from comix_pl.text.meaning import Meaning, is_shouted
from comix_pl.text.preparation import plain_letters

_NAMES = ("John", "David", "Sarah", "Peter", "Alex", "Maria", "James", "Linda", "Robert", "Anna")
_STANDS_FOR_WORDS = ("placeholder", "code", "script", "address", "name")  # which names replace
_UNFAMILIAR = ("placeholder", "code", "script")  # a model has seen the like of the other kinds
_MOST_PLACES = 60  # at which a negation is tried; a longer output is only flagged


class SentenceModel(Protocol):
    """A model, as far as translating sentences needs it."""

    def candidates(self, sentences: Sequence[str]) -> list[list[str]]:
        """Each sentence's translations, best first."""

    def likeliest(self, sentence: str, outputs: Sequence[str]) -> str | None:
        """The output that the model would soonest write; None if they are too long for it."""


@dataclass
class Translated:
    """A translation, with what is or may be wrong with it.

    Attributes:
        lost: The literals, names and negations that it lacks.
        placed: Those that the model did not write, and whose place is therefore a guess.
        added: The negations and names that its source lacks.
        untranslated: Whether any sentence came back as it went in.
    """

    text: str = ""
    lost: list[str] = field(default_factory=list)
    placed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    untranslated: bool = False

    @classmethod
    def checked(cls, sentence: str, text: str, meaning: Meaning) -> "Translated":
        return cls(
            text,
            lost=meaning.lost(sentence, text),
            added=meaning.added(sentence, text),
            untranslated=meaning.is_untranslated(sentence, text),
        )

    @property
    def flags(self) -> dict[str, list[str] | bool]:
        """The attributes that say that something is wrong."""
        return {name: flag for name, flag in vars(self).items() if flag and name != "text"}


def translate_sentences(
    sentences: Sequence[str], model: SentenceModel, meaning: Meaning
) -> dict[str, Translated]:
    """Translate each sentence without its tags, and put them back afterwards."""
    markups = {sentence: Markup.of(sentence) for sentence in sentences}
    plain_texts = []
    for markup in markups.values():
        plain_texts += [markup.plain.strip(), *markup.fragments]
    answers = _best_answers(list(dict.fromkeys(plain_texts)), model, meaning)
    results = {}
    for sentence, markup in markups.items():
        plain = markup.plain.strip()
        result = _completed(plain, answers[plain], model, meaning)
        text, guessed = markup.restore(result.text, answers)
        results[sentence] = replace(result, text=text, placed=result.placed + guessed)
    return results


@dataclass(frozen=True)
class _Attempt:
    """A way to ask the model for a sentence's translation.

    Attributes:
        question: What the model reads.
        stand_ins: The literals to put back, by the names or numbers that stand in for them.
    """

    question: str
    stand_ins: dict[str, str] = field(default_factory=dict)

    def answer(self, output: str) -> str:
        """The model's output with its literals back. A stand-in's repeats are dropped."""
        if not self.stand_ins:
            return output
        pattern = rf"(?i)(?<![\p{{L}}\d])(?:{'|'.join(self.stand_ins)})(?!\d|\p{{L}}{{3}})"
        unused = {stand_in.lower(): literal for stand_in, literal in self.stand_ins.items()}
        return regex.sub(pattern, lambda match: unused.pop(match[0].lower(), ""), output).strip()


class _Faults(NamedTuple):
    """What is wrong with an answer. Of two answers, the better sorts first."""

    is_untranslated: bool
    lost_copies: int  # literals and names
    lost_negations: int
    added: int
    lost_content: int

    @classmethod
    def of(cls, sentence: str, answer: str, meaning: Meaning) -> "_Faults":
        # Without a dictionary, a word that is rightly translated would count as lost.
        knows_words = meaning.dictionary.has_translations
        return cls(
            meaning.is_untranslated(sentence, answer),
            lost_copies=len(lost_literals(sentence, answer) + meaning.lost_names(sentence, answer)),
            lost_negations=len(meaning.negations.lost(sentence, answer)),
            added=len(meaning.added(sentence, answer)),
            lost_content=len(meaning.lost_content(sentence, answer)) if knows_words else 0,
        )


def _best_answers(
    sentences: Sequence[str], model: SentenceModel, meaning: Meaning
) -> dict[str, str]:
    """Ask for each sentence in way after way, until an answer is translated and has its copies."""
    faults: dict[str, dict[str, _Faults]] = {sentence: {} for sentence in sentences}  # by answer
    pending = {sentence: _attempts(sentence, meaning.names(sentence)) for sentence in sentences}
    while asked := _next_attempts(pending):
        candidates = model.candidates([attempt.question for attempt in asked.values()])
        for (sentence, attempt), outputs in zip(asked.items(), candidates, strict=True):
            for output in outputs:
                answer = meaning.without_miscopies(sentence, attempt.answer(output))
                faults[sentence][answer] = _Faults.of(sentence, answer, meaning)
                if not any(faults[sentence][answer]):
                    break
            fewest = min(faults[sentence].values())
            if not (fewest.is_untranslated or fewest.lost_copies):
                del pending[sentence]
    return {sentence: min(found, key=found.__getitem__) for sentence, found in faults.items()}


def _next_attempts(pending: Mapping[str, Iterator[_Attempt]]) -> dict[str, _Attempt]:
    """Take the next attempt of each sentence that has any left."""
    upcoming = {sentence: next(attempts, None) for sentence, attempts in pending.items()}
    return {sentence: attempt for sentence, attempt in upcoming.items() if attempt}


def _attempts(sentence: str, names: Sequence[LiteralMatch]) -> Iterator[_Attempt]:
    """The ways to ask for a sentence with these names, the most promising first."""
    literals = find_literals(sentence)
    kinds = {literal.lastgroup for literal in literals}
    if kinds.isdisjoint(_UNFAMILIAR):
        yield _Attempt(sentence if literals else plain_letters(sentence))
    if not kinds.isdisjoint(_STANDS_FOR_WORDS):
        yield _with_stand_ins(sentence, literals, names=_NAMES, first_number=21)
        yield _with_stand_ins(sentence, literals, names=_NAMES[::-1], first_number=12)
    if literals:
        yield _with_stand_ins(sentence, literals, names=(), first_number=21)
    if names:
        copies = sorted([*literals, *names], key=lambda copy: copy.start())
        yield _with_stand_ins(sentence, copies, names=_NAMES, first_number=21)
    if literals:
        yield _with_stand_ins(sentence, literals, names=(), first_number=3)
        yield _Attempt(plain_letters(" ".join(without_literals(sentence).split())))


def _with_stand_ins(
    sentence: str, literals: Sequence[LiteralMatch], names: Sequence[str], first_number: int
) -> _Attempt:
    """Replace literals that may be words by names, while names last, and the rest by numbers."""
    if is_shouted(sentence):
        names = [name.upper() for name in names]
    free_names = (name for name in names if name.lower() not in sentence.lower())
    numbers = map(str, count(first_number))
    literal_ends = {literal.end() for literal in literals}
    stand_ins = {}

    def choose_stand_in(literal: LiteralMatch) -> str:
        is_count = regex.fullmatch(r"%.*[difu]", literal[0])
        may_be_words = literal.lastgroup in _STANDS_FOR_WORDS and not is_count
        name = next(free_names, None) if may_be_words else None
        stand_in = name or next(numbers)
        stand_ins[stand_in] = literal[0]
        # Add a space where it would run into a word, or into another stand-in.
        if sentence[: literal.start()][-1:].isalnum() or literal.start() in literal_ends:
            stand_in = " " + stand_in
        if sentence[literal.end() :][:1].isalnum():
            stand_in += " "
        return stand_in

    question = plain_letters(replace_literals(sentence, literals, choose_stand_in))
    return _Attempt(question, stand_ins)


def _completed(sentence: str, answer: str, model: SentenceModel, meaning: Meaning) -> Translated:
    """The answer with the negations, names and literals that it lacks put in."""
    if not answer.strip():
        return Translated(sentence, untranslated=True)
    untranslated = meaning.is_untranslated(sentence, answer)
    placed = []
    for _ in meaning.negations.lost(sentence, answer):
        word_by_output = _with_negation(answer, meaning.negations.to_insert)
        if word_by_output and (negated := model.likeliest(sentence, list(word_by_output))):
            answer = negated
            placed.append(word_by_output[negated])
    if names := meaning.lost_names(sentence, answer):
        answer = _add_names(sentence, answer, names, meaning)
    if literals := lost_literals(sentence, answer):
        answer = _add_literals(sentence, answer, literals)
    if lost_literals(sentence, answer):  # two literals have run together
        return Translated(sentence, untranslated=True)
    result = Translated.checked(sentence, answer, meaning)
    return replace(result, placed=placed + names + literals, untranslated=untranslated)


def _with_negation(answer: str, words: Sequence[str]) -> dict[str, str]:
    """Every way to put one of the words between the answer's, each with the word that it has."""
    spans = [literal.span() for literal in find_literals(answer)]
    ends = [word.end() for word in regex.finditer(r"\S+?(?=[.,!?:;]*(?:\s|$))", answer)]
    places = [end for end in ends if not any(start < end < stop for start, stop in spans)]
    if len(places) > _MOST_PLACES:
        return {}
    outputs = {f"{answer[:end]} {word}{answer[end:]}": word for end in places for word in words}
    return outputs | {f"{word.capitalize()} {answer}": word for word in words}


def _add_names(sentence: str, answer: str, missing: Sequence[str], meaning: Meaning) -> str:
    """Put each name in the place of one that the model made up, or else as `_insert` does."""
    by_text = {name[0]: name for name in meaning.names(sentence)}
    for name in missing:
        if invented := meaning.invented_names(sentence, answer):
            answer = answer[: invented[0].start()] + name + answer[invented[0].end() :]
        else:
            answer = _insert(by_text[name], sentence, answer)
    return answer


def _add_literals(sentence: str, answer: str, missing: Sequence[str]) -> str:
    """Put the sentence's missing literals into the answer.

    A literal that the model made up is taken for a miscopy, so a missing literal replaces it. The
    rest go to the places that are most like theirs in the sentence.
    """
    unplaced = list(missing)
    uses_left = Counter(literal[0] for literal in find_literals(sentence))

    def correct(literal: LiteralMatch) -> str:
        uses_left[literal[0]] -= 1
        if uses_left[literal[0]] >= 0:
            return literal[0]
        return unplaced.pop(0) if unplaced else ""

    answer = replace_literals(answer, find_literals(answer), correct)
    for literal in find_literals(sentence):
        if literal[0] in unplaced:
            unplaced.remove(literal[0])
            answer = _insert(literal, sentence, answer)
    return answer


def _insert(literal: LiteralMatch, sentence: str, text: str) -> str:
    """Put a literal or a name of the sentence where in the text it is most likely to belong.

    If that is within another literal, it goes right after that.
    """
    rest = sentence[: literal.start()] + " " + without_literals(sentence[literal.end() :])
    place = place_like(literal.start(), rest, text)
    for other in find_literals(text):
        if other.start() < place < other.end():
            place = other.end()
    before = text[:place].rstrip()
    after = text[place:].lstrip()
    start = f"{before} {literal[0]}" if before else literal[0]
    only_marks_follow = not after.strip(".,!?:;")
    return start + after if only_marks_follow else f"{start} {after}"
