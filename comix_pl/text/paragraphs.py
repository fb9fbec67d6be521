"""Translate texts sentence by sentence, so that no sentence, line break or literal is lost.

A text is cut into the sentences to translate and what stands between them (`pieces`), and is put
together again afterwards (`join_pieces`).

Models seldom copy a placeholder or a long id, but mostly copy a name or a short number, and move it
as grammar needs. So such stand-ins take the literals' places, and are swapped back afterwards.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import count, pairwise
from typing import NamedTuple

import regex
import sentencex

from comix_pl.text.literals import (
    LiteralMatch,
    find_literals,
    has_words,
    lost_literals,
    replace_literals,
    without_literals,
)
from comix_pl.text.markup import Markup, place_like
from comix_pl.text.preparation import plain_letters
from comix_pl.text.words import bare_words

Translate = Callable[[Sequence[str]], list[str]]

_BLOCKS = (
    "p div br hr li ul ol dl dt dd h[1-6] table thead tbody tr td th title head body html "
    "section article header footer blockquote option button label string item resources"
)
# Line ends and tabs, as they are or as a template spells them, and the tags that part paragraphs.
_BREAK = regex.compile(
    rf"([\n\r\t\v\f\x85\u2028\u2029]+|(?<!:|\\\w+)(?:\\n)+"
    rf"|</?(?:{_BLOCKS.replace(' ', '|')})\b[^<>]*>"
    r"|<(?:script|style|pre)\b.*?</(?:script|style|pre)>|```.*?```)",
    regex.IGNORECASE | regex.DOTALL,
)
_MARGIN = regex.compile(r"\s*(?:(?:[-*•>]|\#+|\d+[.)])\s+)?")  # with a list's or a heading's mark
# The marks that end a sentence, and the tags that open the next. `(?r)` searches from the end.
_END = regex.compile(r"""(?r)([.?!…।]+)(?:["'”’)*]|</\w+>)*\Z""")
_OPENING = regex.compile(r"(?r)(?<=[\s>])(?:<\w[^<>]*>|\*\*)+\Z")

_NAMES = ("John", "David", "Sarah", "Peter", "Alex", "Maria", "James", "Linda", "Robert", "Anna")
_STANDS_FOR_WORDS = ("placeholder", "code", "script", "address")  # the kinds that names replace
_UNFAMILIAR = ("placeholder", "code", "script")  # a model has seen the like of the other kinds
_FEWEST_WORDS = 3  # a shorter sentence, such as "Thank you", may well stay as it is
_UNCHANGED_LIKENESS = 0.9  # an output whose words are this like its source's is no translation


@dataclass
class Translated:
    """A translation, with what may be wrong with it.

    Attributes:
        placed: The literals that the model did not write, and whose place is therefore a guess.
        is_untranslated: Whether any sentence came back as it went in.
    """

    text: str = ""
    placed: list[str] = field(default_factory=list)
    is_untranslated: bool = False


def translate_texts(
    texts: Sequence[str],
    translate: Translate,
    runners_up: Sequence[Translate] = (),
    keeps_literals: bool = True,
) -> list[Translated]:
    """Translate texts of any length. Each text's translation depends on that text alone.

    Args:
        texts: Paragraphs, templates or single sentences.
        translate: The model, which takes sentences.
        runners_up: The model's second answers, its third, and so on. They are taken for a
            sentence that it would rather leave untranslated.
        keeps_literals: If not, the model gets each sentence once and as it is.
    """
    cut_texts = [list(split_text(text)) for text in texts]
    all_sentences = (piece for cut in cut_texts for piece, is_sentence in cut if is_sentence)
    sentences = list(dict.fromkeys(all_sentences))
    if keeps_literals:
        by_sentence = _translate_keeping_tags(sentences, [translate, *runners_up])
    else:
        by_sentence = dict(zip(sentences, map(Translated, translate(sentences)), strict=True))
    results = []
    for cut in cut_texts:
        parts = [
            by_sentence[piece] if is_sentence else Translated(piece) for piece, is_sentence in cut
        ]
        results.append(
            Translated(
                text=join_pieces(cut, [part.text for part in parts]),
                placed=[literal for part in parts for literal in part.placed],
                is_untranslated=any(part.is_untranslated for part in parts),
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
        cut: The source's `pieces`.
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
    starts = [boundary["start_index"] for boundary in boundaries]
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
    lost_literals: int


def _translate_keeping_tags(
    sentences: Sequence[str], translators: Sequence[Translate]
) -> dict[str, Translated]:
    """Translate each sentence without its tags, and put them back afterwards."""
    markups = {sentence: Markup.of(sentence) for sentence in sentences}
    plain_texts = []
    for markup in markups.values():
        plain_texts += [markup.plain.strip(), *markup.fragments]
    by_plain_text = _translate_keeping_literals(list(dict.fromkeys(plain_texts)), translators)
    translations = {source: result.text for source, result in by_plain_text.items()}
    results = {}
    for sentence, markup in markups.items():
        result = by_plain_text[markup.plain.strip()]
        text, guessed = markup.restore(result.text, translations)
        results[sentence] = Translated(text, result.placed + guessed, result.is_untranslated)
    return results


def _translate_keeping_literals(
    sentences: Sequence[str], translators: Sequence[Translate]
) -> dict[str, Translated]:
    """Ask for each sentence in way after way, until an answer is translated and has its literals.

    The first translator gets all the `_attempts`. Each later translator gets only the first attempt
    that came back with its literals, but untranslated.
    """
    answers: dict[str, list[str]] = {sentence: [] for sentence in sentences}
    pending = {sentence: _attempts(sentence) for sentence in sentences}
    for translate in translators:
        echoed: dict[str, _Attempt] = {}
        while asked := _next_attempts(pending):
            outputs = translate([attempt.question for attempt in asked.values()])
            for (sentence, attempt), output in zip(asked.items(), outputs, strict=True):
                answer = attempt.answer(output)
                answers[sentence].append(answer)
                faults = _faults(sentence, answer)
                if faults.lost_literals:
                    continue
                if faults.is_untranslated:
                    echoed.setdefault(sentence, attempt)
                else:
                    del pending[sentence]
        pending = {sentence: iter([echoed[sentence]]) for sentence in pending if sentence in echoed}
    return {sentence: _best_answer(sentence, answers[sentence]) for sentence in sentences}


def _next_attempts(pending: Mapping[str, Iterator[_Attempt]]) -> dict[str, _Attempt]:
    """Take the next attempt of each sentence that has any left."""
    upcoming = {sentence: next(attempts, None) for sentence, attempts in pending.items()}
    return {sentence: attempt for sentence, attempt in upcoming.items() if attempt}


def _attempts(sentence: str) -> Iterator[_Attempt]:
    """The ways to ask for a sentence, the most promising first."""
    literals = find_literals(sentence)
    if not literals:
        yield _Attempt(plain_letters(sentence))
        return
    kinds = {literal.lastgroup for literal in literals}
    if kinds.isdisjoint(_UNFAMILIAR):
        yield _Attempt(sentence)
    if not kinds.isdisjoint(_STANDS_FOR_WORDS):
        yield _with_stand_ins(sentence, literals, names=_NAMES, first_number=21)
        yield _with_stand_ins(sentence, literals, names=_NAMES[::-1], first_number=12)
    yield _with_stand_ins(sentence, literals, names=(), first_number=21)
    yield _with_stand_ins(sentence, literals, names=(), first_number=3)
    yield _Attempt(plain_letters(" ".join(without_literals(sentence).split())))


def _with_stand_ins(
    sentence: str, literals: Sequence[LiteralMatch], names: Sequence[str], first_number: int
) -> _Attempt:
    """Replace literals that may be words by names, while names last, and the rest by numbers."""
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


def _faults(sentence: str, answer: str) -> _Faults:
    source_words = bare_words(plain_letters(without_literals(sentence)))
    answer_words = bare_words(plain_letters(without_literals(answer)))
    likeness = SequenceMatcher(None, source_words, answer_words, autojunk=False).ratio()
    is_copy = likeness >= _UNCHANGED_LIKENESS or set(answer_words) <= set(source_words)
    is_unchanged = is_copy and len(source_words) >= _FEWEST_WORDS
    return _Faults(
        is_untranslated=is_unchanged or not answer.strip(),
        lost_literals=len(lost_literals(sentence, answer)),
    )


def _best_answer(sentence: str, answers: Sequence[str]) -> Translated:
    """The answer with the fewest faults, and with the literals that it lacks put in."""
    answer = min(answers, key=lambda answer: _faults(sentence, answer))
    if not answer.strip():
        return Translated(sentence, is_untranslated=True)
    is_untranslated = _faults(sentence, answer).is_untranslated
    missing = lost_literals(sentence, answer)
    if not missing:
        return Translated(answer, is_untranslated=is_untranslated)
    answer = _add_missing(sentence, answer, missing)
    if lost_literals(sentence, answer):  # two literals have run together
        return Translated(sentence, is_untranslated=True)
    return Translated(answer, placed=missing, is_untranslated=is_untranslated)


def _add_missing(sentence: str, answer: str, missing: Sequence[str]) -> str:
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
            rest = sentence[: literal.start()] + " " + without_literals(sentence[literal.end() :])
            place = place_like(literal.start(), rest, answer)
            answer = _insert_literal(answer, place, literal[0])
    return answer


def _insert_literal(text: str, place: int, literal: str) -> str:
    """Insert a literal at an offset, or if that is within another literal, right after that."""
    for other in find_literals(text):
        if other.start() < place < other.end():
            place = other.end()
    before = text[:place].rstrip()
    after = text[place:].lstrip()
    start = f"{before} {literal}" if before else literal
    only_marks_follow = not after.strip(".,!?:;")
    return start + after if only_marks_follow else f"{start} {after}"
