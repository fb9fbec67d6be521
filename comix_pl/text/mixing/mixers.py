"""Which English words may replace which matrix words, and the sentence that results."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from comix_pl.examples import Parallel, Tagged
from comix_pl.text.mixing.alignment import WEAKEST, Alignment
from comix_pl.text.mixing.grammar import base_form, grammar_of
from comix_pl.text.pairs import Pair
from comix_pl.text.pos import CONTENT_TAGS

_RIVAL = 0.5  # the least evidence for a replacement, as a share of the best for either word


@dataclass(frozen=True)
class Offer:
    """For one matrix word: each English word's log prior, by its place; or why there is none."""

    priors: Mapping[int, float] = field(default_factory=dict)
    refusal: str = ""


@dataclass(frozen=True)
class Mixed(Tagged):
    """A built sentence, and which of its words are English replacements."""

    switched: tuple[bool, ...]


class Mixer:
    """CoMix's rule: any English word of the same POS group, as it stands.

    Attributes:
        rates: p(POS), how readily a matrix word switches.
    """

    def __init__(
        self, pair: Pair, content_only: bool = False, rates: Mapping[str, float] | None = None
    ) -> None:
        self.pair, self.content_only, self.rates = pair, content_only, rates or pair.mixing_rates

    def drawn(self, example: Parallel, tau: float, draws: Sequence[float]) -> list[bool]:
        """Which words are to switch, given a number from 0 to 1 for each."""
        pairs = zip(example.matrix.tags, draws, strict=True)
        return [number < tau * self.rates.get(tag, 0) for tag, number in pairs]

    def offers(self, example: Parallel) -> list[Offer]:
        def offer(tag: str) -> Offer:
            tags = {
                t for t in self.pair.group_of(tag) if t in CONTENT_TAGS or not self.content_only
            }
            priors = {n: 0.0 for n, other in enumerate(example.english.tags) if other in tags}
            return Offer(priors, "" if priors else "no English word of its group")

        return list(map(offer, example.matrix.tags))

    def write(self, example: Parallel, chosen: Mapping[int, int]) -> Mixed:
        """`chosen` has the place of an English word for some places in the matrix sentence."""
        rows = []
        for place, tag in enumerate(example.matrix.tags):
            if place in chosen:
                english, *added = self.replacement(example, place, chosen[place])
                rows += [(english, tag, True), *((word, tag, False) for word in added)]
            else:
                rows.append((example.matrix.words[place], tag, False))
        return Mixed(*zip(*rows, strict=True))

    def replacement(self, example: Parallel, place: int, choice: int) -> list[str]:
        return [example.english.words[choice]]

    def other_words(self, english: Iterable[str]) -> set[str]:
        """What `write` may use besides the words of a pair."""
        return set()


class AlignedMixer(Mixer):
    """Offers only what alignment supports, and keeps the matrix language's grammar.

    Args:
        matrix_verbs: The corpus's, from which the pair's grammar learns their stems.
    """

    def __init__(
        self,
        pair: Pair,
        alignment: Alignment,
        matrix_verbs: Iterable[str],
        rates: Mapping[str, float] | None = None,
    ) -> None:
        super().__init__(pair, True, rates)
        self.alignment = alignment
        self._grammar = grammar_of(pair)
        self._light = self._grammar and self._grammar.inflector(matrix_verbs)

    def offers(self, example: Parallel) -> list[Offer]:
        strengths = self.alignment(example)
        claims = [max(column) for column in zip(*strengths, strict=True)]
        offers = []
        for place, row in enumerate(strengths):
            least = max(WEAKEST, _RIVAL * max(row))
            meant = [n for n, own in enumerate(row) if own >= max(least, _RIVAL * claims[n])]
            priors = {n: math.log(row[n]) for n in meant if self._fits(example, place, n)}
            if refusal := self._refusal(example.matrix, place):
                offers.append(Offer(refusal=refusal))
            elif priors:
                offers.append(Offer(priors))
            else:
                offers.append(Offer(refusal="unfit part of speech" if meant else "not aligned"))
        return offers

    def mix(self, example: Parallel, chance: Callable[[str, str], float], random: Random) -> Mixed:
        """With no model: a word takes its best offer, by the `chance` of that word and its tag."""
        english, chosen = example.english, dict[int, int]()
        for place, offer in enumerate(self.offers(example)):
            if free := [choice for choice in offer.priors if choice not in chosen.values()]:
                choice = max(free, key=offer.priors.__getitem__)
                if random.random() < chance(english.words[choice], english.tags[choice]):
                    chosen[place] = choice
        return self.write(example, chosen)

    def replacement(self, example: Parallel, place: int, choice: int) -> list[str]:
        word, tag = example.english.words[choice], example.english.tags[choice]
        if tag != "VERB":
            return [word.lower() if not choice and tag != "PROPN" and word.istitle() else word]
        inflected = self._light and example.matrix.tags[place] == "VERB"
        light = self._light(example.matrix.words, place) if self._light and inflected else None
        return [base_form(word), *filter(None, [light])]

    def other_words(self, english: Iterable[str]) -> set[str]:
        forms = (form for word in english for form in (word.lower(), base_form(word)))
        return {*forms, *(self._grammar.FORMS if self._grammar else ())}

    def _refusal(self, matrix: Tagged, place: int) -> str:
        if matrix.tags[place] != "VERB":
            return ""
        if not (self._grammar and self._light):
            return "a verb, and the pair has no light verb"
        if matrix.words[place].lower() in self._grammar.LIGHT:
            return "a light verb"
        return "" if self._light(matrix.words, place) else "a verb of unknown inflection"

    def _fits(self, example: Parallel, place: int, choice: int) -> bool:
        """An English verb needs a light verb: one that we add, or one that is there already."""
        matrix, tag = example.matrix, example.english.tags[choice]
        if matrix.tags[place] == "VERB":
            return tag == "VERB"
        if tag == "VERB":
            return bool(self._grammar and self._grammar.is_verbalized(matrix.words, place))
        return tag in CONTENT_TAGS or tag == "INTJ"  # kripya is "please"


def languages(mixed: Mixed, example: Parallel, matrix: str) -> tuple[str, ...]:
    """EN or the matrix language's code; NE for a name, and O for a word without letters.

    A content word that both sentences of the pair have is a loanword, and so English.
    """
    english = zip(example.english.words, example.english.tags, strict=True)
    loans = {word.lower() for word, tag in english if tag in CONTENT_TAGS}

    def language(word: str, tag: str, switched: bool) -> str:
        if not any(map(str.isalpha, word)):
            return "O"
        if tag == "PROPN":
            return "NE"
        return (
            "EN" if switched or (tag in CONTENT_TAGS and word.lower() in loans) else matrix.upper()
        )

    return tuple(map(language, mixed.words, mixed.tags, mixed.switched))
