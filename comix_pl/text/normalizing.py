"""Write each matrix-language word in the spelling that people use most."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from comix_pl.text.detecting import TOKENS, Detector
from comix_pl.text.orthography import variation_key
from comix_pl.text.phonetics import hinglish_2

Meanings = Mapping[str, Counter[str]]  # for each spelling, how often it stood for each word

# A spelling belongs to a word if this share of its uses stands for that word.
_MAIN_WORD_SHARE = 0.7
# A use that a source respelled weighs more, since a spelling left alone was often just overlooked.
_RESPELLED_WEIGHT = 1.5
# A spelling is joined to a similar spelling only if it has at most this share of that spelling's
# count, or at most `_FEW_USES`. A more frequent spelling may be another word.
_RARE_SHARE = 0.1
_FEW_USES = 2  # so few are too little evidence
_COMMON_USES = 20  # from this count on, a capitalized first word is not taken for a name
_STRETCHED = re.compile(r"(.)\1{2,}|([aeiouy])\2$")
# What stands before or after a word that is part of a file's name, a host's name or an id.
_JOINED_BEFORE = re.compile(r"(\w[.-]|[_/=\\])$")
_JOINED_AFTER = re.compile(r"[.-]\w|[_/=\\]")


@dataclass(frozen=True)
class Normalizer:
    """Respells the matrix-language words of a text.

    Attributes:
        usual: For each known spelling, the commonest spelling of its word.
        counts: How often real text has each word, by that commonest spelling.
    """

    usual: dict[str, str]
    counts: dict[str, int]

    def __call__(self, text: str, detector: Detector) -> str:
        """Respell the words that `detector` gives the matrix language, and change nothing else.

        A capitalized word is left alone as a name, unless it is common and begins a sentence.
        """
        matches = list(TOKENS.finditer(text))
        tags = detector([match[0] for match in matches])
        matrix = detector.languages[1]
        parts = []
        copied_up_to = 0
        begins_sentence = True
        for match, tag in zip(matches, tags, strict=True):
            word = match[0]
            start, end = match.span()
            is_common_opening = begins_sentence and word.istitle() and self._is_common(word)
            is_plain = word.islower() or is_common_opening
            if tag == matrix and is_plain and not _is_in_identifier(text, start, end):
                usual = self.spell(word.lower())
                parts += [text[copied_up_to:start], usual if word.islower() else usual.capitalize()]
                copied_up_to = end
            begins_sentence = word in ".?!" or (begins_sentence and not word.isalnum())
        return "".join([*parts, text[copied_up_to:]])

    def spell(self, word: str) -> str:
        """The usual spelling of a lower-case matrix-language word. No spelling is made up."""
        if word in self.usual:
            return self.usual[word]
        if not (word.isascii() and word.isalpha()):
            return word
        return self._usual_by_key.get(_spelling_key(word), word)

    def _is_common(self, word: str) -> bool:
        return self.counts.get(self.spell(word.lower()), 0) >= _COMMON_USES

    @cached_property
    def _usual_by_key(self) -> dict[str, str]:
        """The usual spelling for each `_spelling_key`. The commonest word with a key gets it."""
        rarest_first = sorted(self.usual.items(), key=lambda item: self.counts.get(item[1], 0))
        return {_spelling_key(spelling): usual for spelling, usual in rarest_first}

    @classmethod
    def train(cls, counts: Counter[str], sources: Iterable[Meanings]) -> Self:
        """Learn which spellings belong to the same word, and which of them is the commonest.

        Args:
            counts: How often real text has each spelling.
            sources: What spellings stand for. The first source that has a spelling decides it.
        """
        usual = _usual_by_sources(counts, sources)
        totals = Counter[str]()  # each word's uses, in all its spellings
        for spelling in {*counts, *usual}:
            word = usual.setdefault(spelling, spelling)
            totals[word] += counts[spelling]
        merged = _merge_rare_variants(totals)
        usual = {spelling: merged[usual[spelling]] for spelling in sorted(usual)}
        return cls(usual, {word: totals[word] for word in usual.values() if totals[word]})


def _is_in_identifier(text: str, start: int, end: int) -> bool:
    """Whether the word at this span is part of a file's name, a host's name or an id."""
    joined_before = _JOINED_BEFORE.search(text, max(start - 2, 0), start)
    return bool(joined_before or _JOINED_AFTER.match(text, end))


def _usual_by_sources(counts: Counter[str], sources: Iterable[Meanings]) -> dict[str, str]:
    """For each spelling that a source has, the commonest spelling of the same word."""
    usual: dict[str, str] = {}
    for meanings in sources:
        for group in _spelling_groups(meanings):
            best = max(group, key=lambda spelling: (counts[spelling], meanings[spelling].total()))
            for spelling in group:
                is_borne_out = meanings[spelling].total() > _FEW_USES or _sound_alike(
                    spelling, best
                )
                usual.setdefault(spelling, usual.get(best, best) if is_borne_out else spelling)
    return usual


def _spelling_groups(meanings: Meanings) -> Iterable[list[str]]:
    """Group spellings by their word. A spelling that often stands for several words is alone."""
    words: dict[str, str] = {}  # by spelling
    for spelling, uses in meanings.items():
        votes = {
            word: count if word == spelling else count * _RESPELLED_WEIGHT
            for word, count in uses.items()
        }
        word = max(votes, key=votes.__getitem__)
        is_clear = votes[word] >= _MAIN_WORD_SHARE * sum(votes.values())
        words[spelling] = word if is_clear else spelling
    groups = defaultdict(list)
    for spelling, word in sorted(words.items()):
        # A source may have two normal forms of a word, and normalize the one to the other.
        normal_form = words[word] if _sound_alike(word, words.get(word, "")) else word
        groups[normal_form].append(spelling)
    return groups.values()


def _merge_rare_variants(totals: Counter[str]) -> dict[str, str]:
    """Map each rare word to the commonest word with its `_spelling_key`, and others to themselves.

    This joins the spellings that no source has joined.
    """
    commonest_by_key: dict[str, str] = {}
    merged = {}
    for word in sorted(totals, key=lambda word: (-totals[word], word)):
        commonest = commonest_by_key.setdefault(_spelling_key(word), word)
        is_rare = totals[word] <= max(_RARE_SHARE * totals[commonest], _FEW_USES)
        merged[word] = commonest if is_rare else word
    return merged


def _sound_alike(first: str, second: str) -> bool:
    return hinglish_2(first) == hinglish_2(second)


def _spelling_key(word: str) -> str:
    """The `variation_key` of a word without its stretched letters, as in nahiiii."""
    return variation_key(_STRETCHED.sub(r"\1\2", word))
