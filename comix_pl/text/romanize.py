"""Rewrite native-script text in Latin letters, as people type it, one word for one word."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

from comix_pl.errors import ComixError
from comix_pl.text.devanagari import (
    DEVANAGARI,
    IRREGULAR_WORDS,
    SYMBOLS,
    ZERO_WIDTH,
    normalize,
    romanize_hindi,
)

#: Language code -> the rules that spell one word of that language.
LANGUAGES: Mapping[str, Callable[[str], str]] = {"hi": romanize_hindi}

# A joiner belongs to a word only after a Devanagari character, so emoji keep theirs.
_NATIVE_WORD = re.compile(f"[{DEVANAGARI}][{DEVANAGARI}{ZERO_WIDTH}]*")


class Romanizer:
    """Romanize text, preferring attested spellings to the rules.

    `lexicon` holds (native word, spelling, attestation count) entries. It matters most for
    loanwords, whose spelling no rule can recover: स्कूल is typed "school".
    """

    def __init__(self, language: str, lexicon: Iterable[tuple[str, str, int]] = ()) -> None:
        if language not in LANGUAGES:
            known = ", ".join(sorted(LANGUAGES))
            raise ComixError(f"no romanizer for language {language!r}; known languages: {known}")
        self._rules = LANGUAGES[language]
        self._attested = _count_spellings(lexicon)
        self._cache: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        """Romanize the Devanagari in a word or line and leave everything else as it is."""
        return _NATIVE_WORD.sub(lambda word: self._spell(word[0]), text.translate(SYMBOLS))

    def _spell(self, word: str) -> str:
        if word not in self._cache:
            self._cache[word] = self._choose_spelling(normalize(word))
        return self._cache[word]

    def _choose_spelling(self, word: str) -> str:
        by_rule = self._rules(word)
        counts = self._attested.get(word)
        # Lexicons spell words out of context, so में may be "me", which reads as English.
        if not counts or word in IRREGULAR_WORDS:
            return by_rule
        return min(counts, key=lambda spelling: (-counts[spelling], spelling != by_rule, spelling))


def _count_spellings(lexicon: Iterable[tuple[str, str, int]]) -> dict[str, Counter[str]]:
    """Sum the counts per word, skipping spellings that are not one romanized word."""
    attested: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, spelling, count in lexicon:
        if count > 0 and len(spelling.split()) == 1 and not _NATIVE_WORD.search(spelling):
            attested[normalize(word.strip())][spelling.strip().lower()] += count
    return dict(attested)
