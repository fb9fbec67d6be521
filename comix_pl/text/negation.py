"""Tell whether a translation negates as its source does, by the pair's lists of words.

Counting words cannot tell which verb is negated. It finds the commonest grave fault all the same:
a *not* that is simply gone.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import regex

from comix_pl.text.dictionary import is_verb
from comix_pl.text.literals import without_literals
from comix_pl.text.pairs import NegationList

Lists = Mapping[NegationList, Sequence[str]]  # a language's `negation`; see docs/guides/pairs.md

# After a comma, "or" gives another choice: "do not wait, or call us".
_OR_AND_WORD = regex.compile(r"(?<!, )\w+ (?P<word>\w+)")


class _Found(NamedTuple):
    """What negates in a text.

    Attributes:
        sure: Its negations.
        implied: Its words that may stand for one, as "failed" does.
        either: Each "or" that one negation reaches across, as in "do not run or push".
        second_verbs: Those that come before an English verb, each with that verb.
    """

    sure: list[str]
    implied: list[str]
    either: list[str]
    second_verbs: list[str]


class Negations:
    """Compares the negations of an English text and a mixed one, which may have either language's.

    Args:
        english: The lists of English.
        matrix: The lists of the other language. Without any, nothing is ever found.
        writes_english: Whether the English text is the translation.

    Attributes:
        to_insert: The words that may be put into a translation that lacks a negation.
    """

    def __init__(self, english: Lists, matrix: Lists, writes_english: bool) -> None:
        self._english = _Language(english if matrix else {})
        self._matrix = _Language(matrix)
        self._writes_english = writes_english
        self.to_insert = (english if writes_english else matrix).get("insert", ())

    def is_negation(self, word: str) -> bool:
        return any(language.words.fullmatch(word) for language in (self._english, self._matrix))

    def of(self, source: str, output: str) -> list[str]:
        """The source's negations. The output tells which words only look like one."""
        return self._find(source, output)[0].sure

    def lost(self, source: str, output: str) -> list[str]:
        """As many of the source's negations as the output has too few.

        "Do not run or push" needs two, unless the output too has an "or" that one reaches across.
        """
        wanted, written = self._find(source, output)
        needed = wanted.sure + wanted.second_verbs[len(written.either) :]
        stand_ins = max(len(written.implied) - len(wanted.implied), 0)
        if self._writes_english:
            stand_ins += max(len(written.either) - len(wanted.either), 0)
        return needed[len(written.sure) + stand_ins :]

    def added(self, source: str, output: str) -> list[str]:
        """The output's negations beyond those that anything in the source could stand for."""
        wanted, written = self._find(source, output)
        is_answer = self._english.answer.match(source) or self._matrix.answer.match(source)
        reworded = len(_without(wanted.implied, written.implied))  # as "failed" to "nahi hua"
        return written.sure[len(wanted.sure) + len(wanted.either) + reworded + bool(is_answer) :]

    def unanswered(self, source: str, output: str) -> list[str]:
        """The source's words such as "stop", unless the output has a negation to spare for them."""
        wanted, written = self._find(source, output)
        return [] if len(written.sure) > len(wanted.sure) else wanted.implied

    def _find(self, source: str, output: str) -> tuple[_Found, _Found]:
        english, mixed = (output, source) if self._writes_english else (source, output)
        # A matrix word that the English has too is an English one, as in "yoga mat".
        look_alikes = self._matrix.find(english)
        own = self._matrix.find(mixed)
        borrowed = self._english.find(mixed)
        in_mixed = _Found(
            sure=_without(own.sure + borrowed.sure, look_alikes.sure),
            implied=_without(own.implied + borrowed.implied, look_alikes.implied),
            either=own.either,
            second_verbs=[],
        )
        in_english = self._english.find(english)
        return (in_mixed, in_english) if self._writes_english else (in_english, in_mixed)


class _Language:
    """One language's lists, as patterns."""

    def __init__(self, lists: Lists) -> None:
        self.words = any_of(lists.get("words", ()))
        self.implied = any_of(lists.get("implied", ()))
        self.idle = any_of(lists.get("idle", ()))
        self.either = any_of(lists.get("either", ()))
        # The first word of "No, I will come" negates nothing in that sentence.
        self.answer = regex.compile(rf"\W*{self.words.pattern}\s*,", regex.IGNORECASE)

    def find(self, text: str) -> _Found:
        if answer := self.answer.match(text):
            text = text[answer.end() :]
        text = without_literals(self.idle.sub(" ", text)).lower()
        sure = [match[0] for match in self.words.finditer(text)]
        implied = (match[0] for match in self.implied.finditer(text))
        either = list(self.either.finditer(text)) if sure else []
        phrases = (_OR_AND_WORD.match(text, match.start()) for match in either)
        return _Found(
            sure,
            implied=[word for word in implied if not self.words.fullmatch(word)],
            either=[match[0] for match in either],
            second_verbs=[phrase[0] for phrase in phrases if phrase and is_verb(phrase["word"])],
        )


def any_of(patterns: Sequence[str]) -> regex.Pattern[str]:
    """A pattern for any of these as whole words. With none, it matches nothing."""
    return regex.compile(rf"\b(?:{'|'.join(patterns) or '(?!)'})\b", regex.IGNORECASE)


def _without(words: Sequence[str], others: Sequence[str]) -> list[str]:
    return list((Counter(words) - Counter(others)).elements())
