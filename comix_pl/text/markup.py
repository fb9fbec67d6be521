"""Take the tags out of a sentence, and put them around the matching words of its translation.

A model that is shown tags, or stand-ins for them, mangles the words around them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import regex

from comix_pl.text.literals import find_literals, has_words, replace_literals
from comix_pl.text.words import bare_words

_NAME = regex.compile(r"</?([^\s/>]+)")
_WORD = regex.compile(r"\S+")
_MARKS = ".,!?:;"


@dataclass(frozen=True)
class Element:
    """An opening tag and its closing one, or a lone tag; and where they stand in the plain text."""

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
    def of(cls, sentence: str) -> "Markup":
        tags = [match for match in find_literals(sentence) if match.lastgroup == "tag"]
        elements: list[Element] = []
        unclosed: list[int] = []
        removed = 0
        for tag in tags:
            place = tag.start() - removed
            removed += len(tag[0])
            opened = [n for n in unclosed if _closes(tag[0], elements[n].opening)]
            if opened:
                element = elements[opened[-1]]
                elements[opened[-1]] = Element(element.opening, tag[0], element.start, place)
                del unclosed[unclosed.index(opened[-1]) :]
            else:
                unclosed.append(len(elements))
                elements.append(Element(tag[0], "", place, place))
        return cls(replace_literals(sentence, tags, lambda _: ""), elements)

    @property
    def fragments(self) -> list[str]:
        """The elements' texts, whose own translations help to find them in the sentence's."""
        inner = (self._inner(element) for element in self.elements if not self._is_whole(element))
        return list(filter(has_words, inner))

    def restore(self, output: str, translations: Mapping[str, str]) -> tuple[str, list[str]]:
        """The translation with well-formed tags, and the tags whose place is a guess.

        Args:
            output: The translation of `plain`.
            translations: Those of the `fragments`.
        """
        placed: list[Element] = []
        guessed: list[str] = []
        for element in self.elements:
            span = self._locate(element, output, translations)
            if span is None or any(_crosses(span, other) for other in placed):
                # Around the whole sentence, a pair of tags crosses no other.
                is_lone = not self._inner(element)
                place = place_like(element.start, self.plain, output)
                span = (place, place) if is_lone else (0, len(output))
                guessed += filter(None, [element.opening, element.closing])
            placed.append(Element(element.opening, element.closing, *span))
        return _with_tags(output, placed), guessed

    def _inner(self, element: Element) -> str:
        return self.plain[element.start : element.end].strip()

    def _is_whole(self, element: Element) -> bool:
        outside = self.plain[: element.start] + self.plain[element.end :]
        return not any(map(str.isalnum, outside))

    def _locate(
        self, element: Element, output: str, translations: Mapping[str, str]
    ) -> tuple[int, int] | None:
        """Where in the output an element belongs, if that can be told."""
        inner = self._inner(element)
        if not inner:
            if not self.plain[: element.start].strip():
                return 0, 0
            return None if self.plain[element.end :].strip(f" {_MARKS}") else (len(output),) * 2
        if self._is_whole(element):
            ends_before_mark = bool(self.plain[element.end :].strip())
            return 0, len(output.rstrip(_MARKS) if ends_before_mark else output)
        if exact := regex.search(rf"(?i)(?<!\w){regex.escape(inner)}(?!\w)", output):
            return exact.span()
        wanted = {*bare_words(inner), *bare_words(translations.get(inner, ""))}
        runs: list[list[tuple[int, int]]] = [[]]
        for word in _WORD.finditer(output):
            if wanted.intersection(bare_words(word[0])):
                runs[-1].append((word.start(), word.start() + len(word[0].rstrip(_MARKS))))
            else:
                runs.append([])
        longest = max(runs, key=len)
        return (longest[0][0], longest[-1][1]) if longest else None


def place_like(place: int, source: str, output: str) -> int:
    """The gap between the output's words that is most like this place in the source.

    That is beside a neighbouring word that the output has too, or else as far along.
    """
    words = list(_WORD.finditer(output))
    before, after = bare_words(source[:place]), bare_words(source[place:])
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
    number = round(len(words) * len(before) / (len(before) + len(after)))
    return words[number].start() if number < len(words) else last_word_end


def _closes(tag: str, opening: str) -> bool:
    if "**" in (tag, opening):
        return tag == opening
    if tag.startswith("]"):
        return opening.endswith("[")
    if not (tag.startswith("</") and opening.startswith("<")) or opening.startswith("</"):
        return False
    return _NAME.match(tag)[1].lower() == _NAME.match(opening)[1].lower()


def _crosses(span: tuple[int, int], other: Element) -> bool:
    start, end = span
    return start < other.start < end < other.end or other.start < start < other.end < end


def _with_tags(text: str, elements: Sequence[Element]) -> str:
    """Of tags at one place, closing ones come first, and an outer element's go outside."""
    tags = []
    for number, element in enumerate(elements):
        if element.start == element.end:
            tags.append((element.start, 1, 0, number, element.opening + element.closing))
        else:
            tags.append((element.start, 2, -element.end, number, element.opening))
            tags.append((element.end, 0, -element.start, -number, element.closing))
    for place, *_, tag in sorted(tags, reverse=True):
        text = text[:place] + tag + text[place:]
    return text
