"""Cut a text into the sentences to translate, and what stands between them.

Translate texts sentence by sentence, so that no sentence, line break or literal is lost.

Models seldom copy a placeholder or a long id, but mostly copy a name or a short number, and move it
as grammar needs. So such stand-ins take the literals' places, and are swapped back afterwards.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import count, pairwise

import regex
import sentencex

from comix_pl.text.literals import (
    LiteralMatch,
    find_literals,
    has_words,
    lost,
    replace_literals,
    without_literals,
)
from comix_pl.text.markup import Markup, place_like
from comix_pl.text.preparation import plain_letters
from comix_pl.text.words import bare_words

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


Translate = Callable[[Sequence[str]], list[str]]

_NAMES = ("John", "David", "Sarah", "Peter", "Alex", "Maria", "James", "Linda", "Robert", "Anna")
_STANDS_FOR_WORDS = ("placeholder", "code", "script", "address")
_FEWEST_WORDS = 3  # a shorter sentence, such as "Thank you", may well stay as it is
_UNCHANGED = 0.9  # the likeness of its words, from which an output is its source again


@dataclass
class Translated:
    """
    Attributes:
        placed: The literals that the model did not write, and whose place is therefore a guess.
        is_untranslated: Whether some sentence came back as it went in.
    """

    text: str = ""
    placed: list[str] = field(default_factory=list)
    is_untranslated: bool = False


@dataclass(frozen=True)
class _Attempt:
    """What the model is asked, and by stand-in, the literals to put back."""

    question: str
    stand_ins: dict[str, str] = field(default_factory=dict)

    def answer(self, output: str) -> str:
        if not self.stand_ins:
            return output
        pattern = rf"(?i)(?<![\p{{L}}\d])(?:{'|'.join(self.stand_ins)})(?!\d|\p{{L}}{{3}})"
        unused = {stand_in.lower(): literal for stand_in, literal in self.stand_ins.items()}
        return regex.sub(pattern, lambda match: unused.pop(match[0].lower(), ""), output).strip()


def translate_texts(
    texts: Sequence[str],
    translate: Translate,
    runners_up: Sequence[Translate] = (),
    keeps_literals: bool = True,
) -> list[Translated]:
    """Each text's translation depends on that text alone.

    Args:
        texts: Paragraphs, templates or single sentences.
        translate: The model, which takes sentences.
        runners_up: The model's second answers, its third, and so on. They are taken for a
            sentence that it would rather leave untranslated.
        keeps_literals: If not, the model gets each sentence once and as it is.
    """
    cut = [list(pieces(text)) for text in texts]
    sentences = list(dict.fromkeys(piece for text in cut for piece, wanted in text if wanted))
    if keeps_literals:
        done = _with_markup(sentences, [translate, *runners_up])
    else:
        done = dict(zip(sentences, map(Translated, translate(sentences)), strict=True))
    results = []
    for text in cut:
        parts = [done[piece] if is_sentence else Translated(piece) for piece, is_sentence in text]
        results.append(
            Translated(
                joined(text, [part.text for part in parts]),
                [literal for part in parts for literal in part.placed],
                any(part.is_untranslated for part in parts),
            )
        )
    return results


def _with_markup(sentences: Sequence[str], ranked: Sequence[Translate]) -> dict[str, Translated]:
    markups = {sentence: Markup.of(sentence) for sentence in sentences}
    plain = (text for m in markups.values() for text in [m.plain.strip(), *m.fragments])
    done = _with_literals(list(dict.fromkeys(plain)), ranked)
    texts = {source: result.text for source, result in done.items()}
    results = {}
    for sentence, markup in markups.items():
        result = done[markup.plain.strip()]
        text, guessed = markup.restore(result.text, texts)
        results[sentence] = Translated(text, result.placed + guessed, result.is_untranslated)
    return results


def _with_literals(sentences: Sequence[str], ranked: Sequence[Translate]) -> dict[str, Translated]:
    """Each sentence is asked in other ways, until an answer is translated and has its literals."""
    answers: dict[str, list[str]] = {sentence: [] for sentence in sentences}
    attempts = {sentence: _attempts(sentence) for sentence in sentences}
    for translate in ranked:
        echoed = defaultdict(list)
        while asked := {s: attempt for s in attempts if (attempt := next(attempts[s], None))}:
            outputs = translate([attempt.question for attempt in asked.values()])
            for (sentence, attempt), output in zip(asked.items(), outputs, strict=True):
                answers[sentence].append(answer := attempt.answer(output))
                is_untranslated, missing = _faults(sentence, answer)
                if not is_untranslated and not missing:
                    del attempts[sentence]
                elif not missing:
                    echoed[sentence].append(attempt)
        attempts = {s: iter(echoed[s][:1]) for s in attempts if s in echoed}
    return {sentence: _best(sentence, answers[sentence]) for sentence in sentences}


def _attempts(sentence: str) -> Iterator[_Attempt]:
    """The ways to ask for a sentence, the most promising first."""
    found = find_literals(sentence)
    kinds = {literal.lastgroup for literal in found}
    if kinds.isdisjoint(
        ["placeholder", "code", "script"]
    ):  # the model has seen the like of the rest
        yield _Attempt(plain_letters(sentence) if not found else sentence)
    if not found:
        return
    if not kinds.isdisjoint(_STANDS_FOR_WORDS):
        yield _with_stand_ins(sentence, found, _NAMES, 21)
        yield _with_stand_ins(sentence, found, _NAMES[::-1], 12)
    yield _with_stand_ins(sentence, found, (), 21)
    yield _with_stand_ins(sentence, found, (), 3)
    yield _Attempt(plain_letters(" ".join(without_literals(sentence).split())))


def _with_stand_ins(
    sentence: str, found: Sequence[LiteralMatch], names: Sequence[str], first_number: int
) -> _Attempt:
    """Names stand for what may be words, as far as they go, and numbers for the rest."""
    free_names = (name for name in names if name.lower() not in sentence.lower())
    numbers = map(str, count(first_number))
    stand_ins = {}

    def stand_in(literal: LiteralMatch) -> str:
        is_count = regex.fullmatch(r"%.*[difu]", literal[0])
        is_words = literal.lastgroup in _STANDS_FOR_WORDS and not is_count
        chosen = (is_words and next(free_names, None)) or next(numbers)
        stand_ins[chosen] = literal[0]
        # With spaces where it would run into a word, or into another stand-in.
        before = sentence[: literal.start()][-1:].isalnum() or literal.start() in ends
        after = sentence[literal.end() :][:1].isalnum()
        return " " * before + chosen + " " * after

    ends = {literal.end() for literal in found}
    return _Attempt(plain_letters(replace_literals(sentence, found, stand_in)), stand_ins)


def _faults(sentence: str, answer: str) -> tuple[bool, int]:
    """Whether the answer is no translation, and how many literals it lacks."""
    source, output = (bare_words(plain_letters(without_literals(t))) for t in (sentence, answer))
    likeness = SequenceMatcher(None, source, output, autojunk=False).ratio()
    is_unchanged = len(source) >= _FEWEST_WORDS and (
        likeness >= _UNCHANGED or {*output} <= {*source}
    )
    return is_unchanged or not answer.strip(), len(lost(sentence, answer))


def _best(sentence: str, answers: Sequence[str]) -> Translated:
    """The answer with the fewest faults, and with the literals that it lacks put in."""
    answer = min(answers, key=lambda answer: _faults(sentence, answer))
    is_untranslated = _faults(sentence, answer)[0]
    if not answer.strip():
        return Translated(sentence, [], True)
    missing = lost(sentence, answer)
    if not missing:
        return Translated(answer, [], is_untranslated)
    answer = _with_missing(sentence, answer, missing)
    if lost(sentence, answer):  # two literals have run together
        return Translated(sentence, [], True)
    return Translated(answer, missing, is_untranslated)


def _with_missing(sentence: str, answer: str, missing: Sequence[str]) -> str:
    """A literal that the model made up is a missing one, miscopied; so that takes its place."""
    left = list(missing)
    spare = Counter(literal[0] for literal in find_literals(sentence))

    def mended(literal: LiteralMatch) -> str:
        spare[literal[0]] -= 1
        if spare[literal[0]] >= 0:
            return literal[0]
        return left.pop(0) if left else ""

    answer = replace_literals(answer, find_literals(answer), mended)
    for literal in find_literals(sentence):
        if literal[0] in left:
            left.remove(literal[0])
            rest = sentence[: literal.start()] + " " + without_literals(sentence[literal.end() :])
            place = place_like(literal.start(), rest, answer)
            answer = _inserted(answer, place, literal[0])
    return answer


def _inserted(text: str, place: int, literal: str) -> str:
    """Never within another literal."""
    for other in find_literals(text):
        if other.start() < place < other.end():
            place = other.end()
    before, after = text[:place].rstrip(), text[place:].lstrip()
    is_mark = not after.strip(".,!?:;")
    return " ".join(filter(None, [before, literal])) + ("" if is_mark else " ") + after
