"""Cut a text into the sentences to translate, and what stands between them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from comix_pl.text.literals import LiteralMatch, find_literals, has_words, replace_literals

_BLOCKS = "p div br hr li ul ol dl dt dd h[1-6] table thead tbody tr td th title head body html "
_BLOCKS += "section article header footer blockquote option button label string item resources"
# Line ends and tabs, as they are or as a template spells them, and the tags that part paragraphs.
_BREAK = regex.compile(
    rf"([\n\r\t\v\f\x85\u2028\u2029]+|(?<!:|\\\w+)(?:\\n)+"
    rf"|</?(?:{_BLOCKS.replace(' ', '|')})\b[^<>]*>"
    r"|<(?:script|style|pre)\b.*?</(?:script|style|pre)>|```.*?```)",
    regex.IGNORECASE | regex.DOTALL,
)
_MARGIN = regex.compile(r"\s*(?:(?:[-*•>]|\#+|\d+[.)])\s+)?")  # with a list's or a heading's mark
_END = regex.compile(r"""(?r)([.?!…।]+)(?:["'”’)*]|</\w+>)*\Z""")
_OPENING = regex.compile(r"(?r)(?<=[\s>])(?:<\w[^<>]*>|\*\*)+\Z")


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The whole text in order, each piece with whether it is a sentence to translate."""
    for number, line in enumerate(_BREAK.split(text)):
        if number % 2:
            yield line, False
            continue
        margin = _MARGIN.match(line)[0]
        yield margin, False
        for piece in _sentences(line.removeprefix(margin)):
            before, sentence, after = piece.partition(piece.strip() or " ")
            yield from [(before, False), (sentence, has_words(sentence)), (after, False)]


def joined(cut: Sequence[tuple[str, bool]], translations: Sequence[str]) -> str:
    """A text again, from its `pieces` and what has become of each."""
    if sum(is_sentence for _, is_sentence in cut) < 2:
        return "".join(translations)
    pairs = zip(cut, translations, strict=True)
    return "".join(_ended_like(piece, translation) for (piece, _), translation in pairs)


def _ended_like(sentence: str, translation: str) -> str:
    """With the sentence's last mark, if it lacks one and would so run into the next sentence."""
    end = _END.search(sentence)
    if not end or _END.search(translation):
        return translation
    return translation.removesuffix(",") + end[1]


def _sentences(line: str) -> list[str]:
    """They add up to the line. A dot within a link or a placeholder ends none."""
    plain = replace_literals(line, find_literals(line), _filler)
    starts = [found["start_index"] for found in sentencex.get_sentence_boundaries("en", plain)]
    cuts = [0, *(_before_opening_tags(line, start) for start in starts[1:]), len(line)]
    return [line[start:end] for start, end in pairwise(cuts)]


def _filler(literal: LiteralMatch) -> str:
    """As long as it is. A tag hides no sentence's end, and any other may begin a sentence."""
    if literal.lastgroup is None:
        return literal[0]
    return " " * len(literal[0]) if literal.lastgroup == "tag" else "Z".ljust(len(literal[0]), "z")


def _before_opening_tags(line: str, start: int) -> int:
    """A sentence begins at the first tag that opens it."""
    opening = _OPENING.search(line, endpos=start)
    return opening.start() if opening else start
