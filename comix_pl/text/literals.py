"""What a translation must copy unchanged: numbers, ids, links, addresses, handles and emoji."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import regex

from comix_pl.text.words import LINK

_LITERAL = regex.compile(
    LINK
    + r"""
    | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+
    | (?<!\w)@\w+
    # An ordinal's ending, a unit or "pm" is a word, which may be translated or set apart.
    | (?<![\w.,:/-])\d+(?:[.,:/-]\d+)*(?=[a-z]{1,4}\b|[AP]M\b)
    | \b(?=[\w-]{0,40}\d)\w+(?:(?:-|(?<=\d)[.,:/](?=\d))\w*\d\w*)*
    | (?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X""",
    regex.VERBOSE,
)
Translate = Callable[[Sequence[str]], list[str]]


def _found(text: str) -> Iterator[regex.Match[str]]:
    return (one for one in _LITERAL.finditer(text) if not one[0].isalpha())


def literals(text: str) -> list[str]:
    return [one[0] for one in _found(text)]


def lost(source: str, output: str) -> list[str]:
    """The source's literals that the output lacks, or has less often."""
    written = Counter(literals(output)) | Counter(output.split())
    return list((Counter(literals(source)) - written).elements())


def translate_keeping(texts: Sequence[str], translate: Translate) -> list[str]:
    """Translate so that no literal is lost, with a further try only where one was."""
    outputs = translate(texts)
    for retry in (_with_stand_ins, _around_literals):
        if failed := [n for n, pair in enumerate(zip(texts, outputs, strict=True)) if lost(*pair)]:
            for number, output in zip(
                failed, retry([texts[n] for n in failed], translate), strict=True
            ):
                outputs[number] = output
    return outputs


def _with_stand_ins(texts: Sequence[str], translate: Translate) -> list[str]:
    """A model copies a short number more surely than a link, and can move it as grammar needs."""
    keys = [dict(zip(map(str, count(21)), literals(text), strict=False)) for text in texts]
    plain = [_replaced(text, list(key)) for text, key in zip(texts, keys, strict=True)]
    return [
        _replaced(output, [key[n] for n in found])
        if sorted(found := literals(output)) == sorted(key)
        else ""
        for output, key in zip(translate(plain), keys, strict=True)
    ]


def _replaced(text: str, others: Sequence[str]) -> str:
    """With `others` in the places of its literals, and spaces where they would run into a word."""
    gaps = _gaps(text)
    for number in range(len(others)):
        gaps[number] += " " * gaps[number][-1:].isalnum()
        gaps[number + 1] = (
            " " * (gaps[number + 1][:1].isalnum() or not gaps[number + 1]) + gaps[number + 1]
        )
    return "".join(gap + other for gap, other in zip(gaps, [*others, ""], strict=True)).strip()


def _gaps(text: str) -> list[str]:
    """What stands before each literal, and after the last."""
    edges = [0, *(edge for one in _found(text) for edge in one.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _around_literals(texts: Sequence[str], translate: Translate) -> list[str]:
    """The last resort: each stretch between literals by itself, so the order is the source's."""
    gaps = [[gap.strip() for gap in _gaps(text)] for text in texts]
    worded = list(dict.fromkeys(gap for own in gaps for gap in own if any(map(str.isalpha, gap))))
    # A literal in the translation of a stretch that has none is made up.
    done = {a: b for a, b in zip(worded, translate(worded), strict=True) if b and not literals(b)}
    pairs = (
        zip(own, [*literals(text), ""], strict=True) for text, own in zip(texts, gaps, strict=True)
    )
    return [
        " ".join(part for gap, one in own for part in (done.get(gap, gap), one) if part)
        for own in pairs
    ]
