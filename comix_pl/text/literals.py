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
    """Try again where a literal was lost. If every try loses one, the first output stands."""
    outputs = translate(texts)
    for retry in (_with_stand_ins, _with_ends_set_aside):
        if failed := [n for n, pair in enumerate(zip(texts, outputs, strict=True)) if lost(*pair)]:
            retried = retry([texts[n] for n in failed], translate)
            for number, output in zip(failed, retried, strict=True):
                if not lost(texts[number], output):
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


def _with_ends_set_aside(texts: Sequence[str], translate: Translate) -> list[str]:
    """For a text whose literals all stand before or after its words; any other gets a blank.

    Given only the few words between two literals, a model makes up a sentence.
    """
    gaps = [[gap.strip() for gap in _gaps(text)] for text in texts]
    worded = [[gap for gap in own if any(map(str.isalpha, gap))] for own in gaps]
    cores = list(dict.fromkeys(own[0] for own in worded if len(own) == 1))
    # A literal in the translation of a text that has none is made up.
    done = {a: b for a, b in zip(cores, translate(cores), strict=True) if b and not literals(b)}
    outputs = []
    for text, own, words in zip(texts, gaps, worded, strict=True):
        pairs = zip(own, [*literals(text), ""], strict=True)
        parts = (part for gap, one in pairs for part in (done.get(gap, gap), one) if part)
        outputs.append(" ".join(parts) if len(words) < 2 else "")
    return outputs
