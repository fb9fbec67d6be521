"""Translate texts sentence by sentence, so that no sentence or line break is lost.

A text is cut into the sentences to translate and what stands between them (`split_text`), and is
put together again afterwards (`join_pieces`). `faithful.py` translates the sentences.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
import sentencex

from comix_pl.text.faithful import SentenceModel, Translated, translate_sentences
from comix_pl.text.literals import LiteralMatch, find_literals, has_words, replace_literals
from comix_pl.text.meaning import Meaning

_BLOCKS = (
    "p div br hr li ul ol dl dt dd h[1-6] table thead tbody tr td th title head body html "
    "section article header footer blockquote option button label string item resources"
)
# Line ends and tabs, as they are or as a template spells them; a bar between a table's cells or a
# string's plural forms; and the tags that part paragraphs.
_BREAK = regex.compile(
    rf"([\n\r\t\v\f\x85\u2028\u2029]+|(?<!:|\\\w+)(?:\\n)+| \| "
    rf"|</?(?:{_BLOCKS.replace(' ', '|')})\b[^<>]*>"
    r"|<(?:script|style|pre)\b.*?</(?:script|style|pre)>|```.*?```)",
    regex.IGNORECASE | regex.DOTALL,
)
_MARGIN = regex.compile(r"\s*(?:(?:[-*•>]|\#+|\d+[.)])\s+)?")  # with a list's or a heading's mark
_SPACES = regex.compile(" *")
# The marks that end a sentence, and the tags that open the next. `(?r)` searches from the end.
_END = regex.compile(r"""(?r)([.?!…।]+)(?:["'”’)*]|</\w+>)*\Z""")
_OPENING = regex.compile(r"(?r)(?<=[\s>])(?:<\w[^<>]*>|\*\*)+\Z")
# An ICU message's choices are one placeholder, so the words in them stay as they are.
_CHOICES = regex.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,")


def translate_texts(
    texts: Sequence[str], model: SentenceModel, meaning: Meaning, mends: bool = True
) -> list[Translated]:
    """Translate texts of any length. Each text's translation depends on that text alone.

    Args:
        texts: Paragraphs, templates or single sentences.
        model: Translates their sentences.
        meaning: Checks the translations.
        mends: If not, the model gets each sentence once and as it is, and faults are only flagged.
    """
    cut_texts = [list(split_text(text)) for text in texts]
    all_sentences = (piece for cut in cut_texts for piece, is_sentence in cut if is_sentence)
    sentences = list(dict.fromkeys(all_sentences))
    if mends:
        by_sentence = translate_sentences(sentences, model, meaning)
    else:
        by_sentence = {
            sentence: Translated.checked(sentence, best, meaning)
            for sentence, (best, *_) in zip(sentences, model.candidates(sentences), strict=True)
        }
    results = []
    for text, cut in zip(texts, cut_texts, strict=True):
        has_choices = bool(_CHOICES.search(text))
        parts = [
            by_sentence[piece] if is_sentence else Translated(piece) for piece, is_sentence in cut
        ]
        results.append(
            Translated(
                text=join_pieces(cut, [part.text for part in parts]),
                lost=[word for part in parts for word in part.lost],
                placed=[word for part in parts for word in part.placed],
                added=[word for part in parts for word in part.added],
                untranslated=has_choices or any(part.untranslated for part in parts),
            )
        )
    return results


def split_text(text: str) -> Iterator[tuple[str, bool]]:
    """Cut a text into pieces that add up to it, each with whether it is a sentence to translate."""
    for index, line in enumerate(_BREAK.split(text)):
        is_break = index % 2 == 1  # `split` gives lines and breaks by turns
        if is_break:
            yield line, False
            continue
        margin = _MARGIN.match(line)[0]
        yield margin, False
        for padded in _split_sentences(line.removeprefix(margin)):
            space_before, sentence, space_after = padded.partition(padded.strip() or " ")
            yield space_before, False
            yield sentence, has_words(sentence)
            yield space_after, False


def join_pieces(cut: Sequence[tuple[str, bool]], translations: Sequence[str]) -> str:
    """Put a text together again.

    Args:
        cut: The source's pieces, from `split_text`.
        translations: What has become of each piece, whether it is a sentence or not.
    """
    if sum(is_sentence for _, is_sentence in cut) < 2:
        return "".join(translations)
    pairs = zip(cut, translations, strict=True)
    return "".join(_ended_like(piece, translation) for (piece, _), translation in pairs)


def _ended_like(sentence: str, translation: str) -> str:
    """Give a translation its source's last mark, if it has none and would run into the next."""
    end = _END.search(sentence)
    if not end or _END.search(translation):
        return translation
    return translation.removesuffix(",") + end[1]


def _split_sentences(line: str) -> list[str]:
    """Cut a line into sentences that add up to it. A dot in a link or a placeholder ends none."""
    plain = replace_literals(line, find_literals(line), _filler)
    boundaries = sentencex.get_sentence_boundaries("en", plain)
    # sentencex may cut within a long run of spaces, which here may stand for a tag.
    starts = [_SPACES.match(plain, pos=boundary["start_index"]).end() for boundary in boundaries]
    cuts = [0, *(_before_opening_tags(line, start) for start in starts[1:]), len(line)]
    return [line[start:end] for start, end in pairwise(cuts)]


def _filler(literal: LiteralMatch) -> str:
    """What the sentence splitter reads in a literal's place. It has the literal's length."""
    if literal.lastgroup is None:  # a number or an id
        return literal[0]
    if literal.lastgroup == "tag":  # as spaces, it hides no sentence's end
        return " " * len(literal[0])
    return "Z".ljust(len(literal[0]), "z")  # as a capitalized word, it may begin a sentence


def _before_opening_tags(line: str, start: int) -> int:
    """Move a sentence's start back to the first of the tags that open it."""
    opening = _OPENING.search(line, endpos=start)
    return opening.start() if opening else start
