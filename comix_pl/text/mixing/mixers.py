"""Decide which English words may replace which matrix words, and write the mixed sentence."""

import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from comix_pl.examples import Parallel, Tagged
from comix_pl.text.mixing.alignment import LEAST_STRENGTH, Alignment
from comix_pl.text.mixing.grammar import base_form, grammar_of, without_possessive
from comix_pl.text.pairs import Pair
from comix_pl.text.pos import CONTENT_TAGS

# A replacement needs at least this share of the strongest evidence that either of its words has.
_SHARE_OF_BEST = 0.5


@dataclass(frozen=True)
class Offer:
    """The English words that may replace a matrix word.

    Attributes:
        priors: Each such word's log prior, by its place in the English sentence.
        refusal: If there is no such word, the reason.
    """

    priors: Mapping[int, float] = field(default_factory=dict)
    refusal: str = ""


@dataclass(frozen=True)
class Mixed(Tagged):
    """A built sentence, and which of its words are English replacements."""

    switched: tuple[bool, ...]


class Mixer:
    """CoMix's rule: any English word of the same POS group may replace a word, as it stands.

    Args:
        pair: The languages, with their POS groups.
        content_only: Whether to offer only English words that have one of the `CONTENT_TAGS`.
        rates: p(POS), how readily a matrix word switches. The default is the pair's.
    """

    def __init__(
        self, pair: Pair, content_only: bool = False, rates: Mapping[str, float] | None = None
    ) -> None:
        self.pair = pair
        self.content_only = content_only
        self.rates = rates or pair.mixing_rates

    def drawn(self, example: Parallel, tau: float, draws: Sequence[float]) -> list[bool]:
        """Whether each matrix word is to switch, which it does with probability tau * p(POS).

        Args:
            example: The sentence pair.
            tau: The factor by which all rates are scaled.
            draws: A random number from 0 to 1 for each matrix word.
        """
        tags_and_draws = zip(example.matrix.tags, draws, strict=True)
        return [draw < tau * self.rates.get(tag, 0) for tag, draw in tags_and_draws]

    def offers(self, example: Parallel) -> list[Offer]:
        """For each matrix word, the English words that may replace it."""
        offers = []
        for matrix_tag in example.matrix.tags:
            allowed = set(self.pair.group_of(matrix_tag))
            if self.content_only:
                allowed &= CONTENT_TAGS
            priors = {
                choice: 0.0 for choice, tag in enumerate(example.english.tags) if tag in allowed
            }
            offers.append(Offer(priors, refusal="" if priors else "no English word of its group"))
        return offers

    def write(self, example: Parallel, chosen: Mapping[int, int]) -> Mixed:
        """Write the matrix sentence with replacements.

        Args:
            example: The sentence pair.
            chosen: By the place of each matrix word to replace, the place of its English word.
        """
        rows = []  # a word, its tag, and whether it is switched
        for place, tag in enumerate(example.matrix.tags):
            if place in chosen:
                english, *added = self.replacement(example, place, chosen[place])
                rows.append((english, tag, True))
                rows += [(word, tag, False) for word in added]
            else:
                rows.append((example.matrix.words[place], tag, False))
        return Mixed(*zip(*rows, strict=True))

    def replacement(self, example: Parallel, place: int, choice: int) -> list[str]:
        """What to write at `place`: the English word at `choice`, and any matrix words it needs."""
        return [example.english.words[choice]]

    def other_words(self, english: Iterable[str]) -> set[str]:
        """The words that `write` may use besides the corpus's, given its English words."""
        return set()


class AlignedMixer(Mixer):
    """Offers only what alignment supports, and keeps the matrix language's grammar.

    Args:
        pair: The languages, with their grammar.
        alignment: The evidence for which words translate each other.
        matrix_verbs: The corpus's verbs, from which the pair's grammar learns their stems.
        rates: As for `Mixer`.
    """

    def __init__(
        self,
        pair: Pair,
        alignment: Alignment,
        matrix_verbs: Iterable[str],
        rates: Mapping[str, float] | None = None,
    ) -> None:
        super().__init__(pair, content_only=True, rates=rates)
        self.alignment = alignment
        self._grammar = grammar_of(pair)
        self._light_verb = self._grammar.inflector(matrix_verbs) if self._grammar else None

    def offers(self, example: Parallel) -> list[Offer]:
        strengths = self.alignment(example)  # [matrix words][English words]
        best_by_english = [max(column) for column in zip(*strengths, strict=True)]
        offers = []
        for place, row in enumerate(strengths):
            least = max(LEAST_STRENGTH, _SHARE_OF_BEST * max(row))
            aligned = [
                choice
                for choice, strength in enumerate(row)
                if strength >= max(least, _SHARE_OF_BEST * best_by_english[choice])
            ]
            priors = {
                choice: math.log(row[choice])
                for choice in aligned
                if self._fits(example, place, choice)
            }
            if refusal := self._verb_refusal(example.matrix, place):
                offers.append(Offer(refusal=refusal))
            elif priors:
                offers.append(Offer(priors))
            else:
                offers.append(Offer(refusal="unfit part of speech" if aligned else "not aligned"))
        return offers

    def mix(
        self,
        example: Parallel,
        chance: Callable[[str, str], float],
        random: Random,
        may_stay: Container[str] | None = None,
    ) -> Mixed:
        """Mix a sentence without a model: a word may take its best offer that is not yet used.

        Args:
            example: The sentence pair.
            chance: The probability of switching, from the offered English word and its tag.
            random: Decides each switch.
            may_stay: If given, any other matrix word switches whenever it has an offer.
        """
        english = example.english
        english_words = {word.lower() for word in english.words}
        chosen: dict[int, int] = {}
        for place, offer in enumerate(self.offers(example)):
            word = example.matrix.words[place]
            unused = [choice for choice in offer.priors if choice not in chosen.values()]
            if not unused or word.lower() in english_words:  # as in text that is mixed already
                continue
            choice = max(unused, key=offer.priors.__getitem__)
            is_drawn = random.random() < chance(english.words[choice], english.tags[choice])
            if is_drawn or (may_stay is not None and word not in may_stay):
                chosen[place] = choice
        return self.write(example, chosen)

    def replacement(self, example: Parallel, place: int, choice: int) -> list[str]:
        word = example.english.words[choice]
        tag = example.english.tags[choice]
        if tag != "VERB":
            has_opening_capital = choice == 0 and tag != "PROPN" and word.istitle()
            return [without_possessive(word.lower() if has_opening_capital else word)]
        words = [base_form(word)]
        if self._light_verb and example.matrix.tags[place] == "VERB":
            light_verb = self._light_verb(example.matrix.words, place)
            if light_verb:
                words.append(light_verb)
        return words

    def other_words(self, english: Iterable[str]) -> set[str]:
        words = {form for word in english for form in (word, word.lower(), base_form(word))}
        words |= set(map(without_possessive, words))
        if self._grammar:
            words |= self._grammar.FORMS
        return words

    def _verb_refusal(self, matrix: Tagged, place: int) -> str:
        """Why the verb at `place` must stay; empty if it may switch, or is no verb."""
        if matrix.tags[place] != "VERB":
            return ""
        if not (self._grammar and self._light_verb):
            return "a verb, and the pair has no light verb"
        if matrix.words[place].lower() in self._grammar.LIGHT:
            return "a light verb"
        return "" if self._light_verb(matrix.words, place) else "a verb of unknown inflection"

    def _fits(self, example: Parallel, place: int, choice: int) -> bool:
        """Whether the English word at `choice` has a part of speech that can stand at `place`.

        An English verb needs a light verb, which is either added or there already.
        """
        matrix = example.matrix
        english_tag = example.english.tags[choice]
        if matrix.tags[place] == "VERB":
            return english_tag == "VERB"
        if english_tag == "VERB":
            return bool(self._grammar and self._grammar.is_verbalized(matrix.words, place))
        return english_tag in CONTENT_TAGS or english_tag == "INTJ"  # kripya is "please"


def languages(mixed: Mixed, example: Parallel, matrix: str) -> tuple[str, ...]:
    """Tag each word of a mixed sentence with its language.

    A content word that both sentences of the pair have is a loanword, and so English.

    Args:
        mixed: The sentence to tag.
        example: The sentence pair that it was made from.
        matrix: The matrix language's code.

    Returns:
        For each word, EN or that code in capitals; NE for a name, and O if it has no letters.
    """
    english = zip(example.english.words, example.english.tags, strict=True)
    english_content = {word.lower() for word, tag in english if tag in CONTENT_TAGS}

    def language(word: str, tag: str, switched: bool) -> str:
        if not any(map(str.isalpha, word)):
            return "O"
        if tag == "PROPN":
            return "NE"
        is_loanword = tag in CONTENT_TAGS and word.lower() in english_content
        return "EN" if switched or is_loanword else matrix.upper()

    return tuple(map(language, mixed.words, mixed.tags, mixed.switched))
