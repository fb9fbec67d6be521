"""Take the tags out of a sentence, and put them around the matching words of its translation.

A model that is shown tags, or stand-ins for them, mangles the words around them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import regex

from comix_pl.text.literals import find_literals, has_words, replace_literals
from comix_pl.text.words import bare_words

_NAME = regex.compile(r"</?([^\s/>]+)")
_WORD = regex.compile(r"\S+")
_MARKS = ".,!?:;"
Span = tuple[int, int]


@dataclass(frozen=True)
class Element:
    """An opening tag and its closing tag, with their offsets in the plain text.

    A lone tag is an `opening` whose `closing` is empty.
    """

    opening: str
    closing: str
    start: int
    end: int


@dataclass(frozen=True)
class Markup:
    """A sentence as `plain` text, and its `elements` in the order of their opening tags."""

    plain: str
    elements: Sequence[Element]

    @classmethod
    def of(cls, sentence: str) -> Self:
        """Take the tags out of a sentence."""
        tags = [match for match in find_literals(sentence) if match.lastgroup == "tag"]
        elements: list[Element] = []
        unclosed: list[int] = []  # indices into `elements`
        removed = 0  # characters of the tags so far
        for tag in tags:
            place = tag.start() - removed
            removed += len(tag[0])
            closable = [index for index in unclosed if _closes(tag[0], elements[index].opening)]
            if closable:
                innermost = closable[-1]
                elements[innermost] = replace(elements[innermost], closing=tag[0], end=place)
                del unclosed[unclosed.index(innermost) :]
            else:
                unclosed.append(len(elements))
                elements.append(Element(tag[0], "", place, place))
        return cls(replace_literals(sentence, tags, lambda _: ""), elements)

    @property
    def fragments(self) -> list[str]:
        """The texts inside elements, whose translations help to find them in the sentence's."""
        inner = (self._inner(element) for element in self.elements if not self._is_whole(element))
        return list(filter(has_words, inner))

    def restore(self, output: str, translations: Mapping[str, str]) -> tuple[str, list[str]]:
        """Put the tags into the sentence's translation.

        Args:
            output: The translation of `plain`.
            translations: The translation of each of the `fragments`.

        Returns:
            The translation with well-formed tags, and the tags whose place is a guess.
        """
        placed: list[Element] = []
        guessed: list[str] = []
        for element in self.elements:
            span = self._locate(element, output, translations)
            if span is None or any(_crosses(span, other) for other in placed):
                span = self._guess_span(element, output)
                guessed += filter(None, [element.opening, element.closing])
            placed.append(Element(element.opening, element.closing, *span))
        return _with_tags(output, placed), guessed

    def _inner(self, element: Element) -> str:
        return self.plain[element.start : element.end].strip()

    def _is_whole(self, element: Element) -> bool:
        """Whether an element has all the words of the sentence inside it."""
        outside = self.plain[: element.start] + self.plain[element.end :]
        return not any(map(str.isalnum, outside))

    def _locate(
        self, element: Element, output: str, translations: Mapping[str, str]
    ) -> Span | None:
        """Where in the output an element belongs, if that can be told."""
        inner = self._inner(element)
        before = self.plain[: element.start]
        after = self.plain[element.end :]
        if not inner:  # its place is sure only at either end of the sentence
            if not before.strip():
                return 0, 0
            if not after.strip(f" {_MARKS}"):
                return len(output), len(output)
            return None
        if self._is_whole(element):
            ends_before_mark = bool(after.strip())
            return 0, len(output.rstrip(_MARKS) if ends_before_mark else output)
        if exact := regex.search(rf"(?i)(?<!\w){regex.escape(inner)}(?!\w)", output):
            return exact.span()
        return _longest_run(output, {*bare_words(inner), *bare_words(translations.get(inner, ""))})

    def _guess_span(self, element: Element, output: str) -> Span:
        """A place for an element at which its tags cross no others."""
        if self._inner(element):
            return 0, len(output)
        place = place_like(element.start, self.plain, output)
        return place, place


def place_like(place: int, source: str, output: str) -> int:
    """Find the gap between the output's words that is most like a place in the source.

    That is beside a neighbouring word that the output has too, or else equally far along.

    Args:
        place: An offset in the source.
        source: A sentence.
        output: Its translation.

    Returns:
        An offset in the output.
    """
    words = list(_WORD.finditer(output))
    before = bare_words(source[:place])
    after = bare_words(source[place:])
    last_word_end = len(output.rstrip(_MARKS))
    if not before:
        return 0
    if not after:
        return last_word_end
    for word in words:
        if bare_words(word[0]) == after[:1]:
            return word.start()
    for word in words:
        if bare_words(word[0]) == before[-1:]:
            return min(word.end(), last_word_end)
    index = round(len(words) * len(before) / (len(before) + len(after)))
    return words[index].start() if index < len(words) else last_word_end


def _longest_run(text: str, wanted: set[str]) -> Span | None:
    """The span of the text's longest run of `wanted` words, without its closing marks."""
    runs: list[list[Span]] = [[]]
    for word in _WORD.finditer(text):
        if wanted.intersection(bare_words(word[0])):
            runs[-1].append((word.start(), word.start() + len(word[0].rstrip(_MARKS))))
        else:
            runs.append([])
    longest = max(runs, key=len)
    return (longest[0][0], longest[-1][1]) if longest else None


def _closes(tag: str, opening: str) -> bool:
    """Whether a tag closes an opening tag, in Markdown or in HTML."""
    if "**" in (tag, opening):
        return tag == opening
    if tag.startswith("]"):
        return opening.endswith("[")
    if not (tag.startswith("</") and opening.startswith("<")) or opening.startswith("</"):
        return False
    return _NAME.match(tag)[1].lower() == _NAME.match(opening)[1].lower()


def _crosses(span: Span, other: Element) -> bool:
    """Whether a span and an element overlap, with neither inside the other."""
    start, end = span
    return start < other.start < end < other.end or other.start < start < other.end < end


def _with_tags(text: str, elements: Sequence[Element]) -> str:
    """Write the elements' tags into a text.

    At any place, closing tags come first, then lone tags, then opening tags. An outer element's
    tags go outside an inner element's.
    """
    closing_rank, lone_rank, opening_rank = range(3)
    tags = []  # each is a place, three keys that order the tags at that place, and the tag
    for index, element in enumerate(elements):
        if element.start == element.end:
            tags.append((element.start, lone_rank, 0, index, element.opening + element.closing))
        else:
            tags.append((element.start, opening_rank, -element.end, index, element.opening))
            tags.append((element.end, closing_rank, -element.start, -index, element.closing))
    for place, *_, tag in sorted(tags, reverse=True):
        text = text[:place] + tag + text[place:]
    return text
