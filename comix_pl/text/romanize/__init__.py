"""Rewrite native-script text in Latin letters, as people type it, one word for one word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from comix_pl.errors import ComixError
from comix_pl.text.romanize.devanagari import HINDI
from comix_pl.text.romanize.malayalam import MALAYALAM
from comix_pl.text.romanize.scripts import Script
from comix_pl.text.romanize.tamil import TAMIL

#: Language code -> its script, or None if it is written in Latin letters already.
LANGUAGES: Mapping[str, Script | None] = {"es": None, "hi": HINDI, "ml": MALAYALAM, "ta": TAMIL}


class Romanizer:
    """Romanize text, preferring attested spellings to the rules.

    `lexicon` holds (native word, spelling, attestation count) entries. It matters most for
    loanwords, whose spelling no rule can recover: स्कूल is typed "school". With no
    `language`, text is left as it is.
    """

    def __init__(self, language: str | None, lexicon: Iterable[tuple[str, str, int]] = ()) -> None:
        if language is not None and language not in LANGUAGES:
            known = ", ".join(sorted(LANGUAGES))
            raise ComixError(f"no romanizer for language {language!r}; known languages: {known}")
        self._script = script = LANGUAGES[language] if language else None
        self._attested = _count_spellings(lexicon, script) if script else {}
        self._cache: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        """Romanize the language's script in a word or line and leave everything else as it is."""
        if (script := self._script) is None:
            return text
        text = text.translate(script.symbols)
        return script.word.sub(lambda word: self._spell(word[0], script), text)

    def _spell(self, word: str, script: Script) -> str:
        if word not in self._cache:
            self._cache[word] = self._choose_spelling(script.normalize(word), script)
        return self._cache[word]

    def _choose_spelling(self, word: str, script: Script) -> str:
        by_rule = script.spell(word)
        counts = self._attested.get(word)
        # Lexicons spell words out of context, so में may be "me", which reads as English.
        if not counts or word in script.irregular:
            return by_rule
        return min(counts, key=lambda spelling: (-counts[spelling], spelling != by_rule, spelling))


def _count_spellings(
    lexicon: Iterable[tuple[str, str, int]], script: Script
) -> dict[str, Counter[str]]:
    """Sum the counts per word, skipping spellings that are not one romanized word."""
    attested: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, spelling, count in lexicon:
        if count > 0 and len(spelling.split()) == 1 and not script.word.search(spelling):
            attested[script.normalize(word.strip())][spelling.strip().lower()] += count
    return dict(attested)
