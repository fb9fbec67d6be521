"""Rewrite text of any script in Latin letters, as people type it, one word for one word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

from comix_pl.errors import ComixError
from comix_pl.text.romanizing.habits import HINDI
from comix_pl.text.romanizing.malayalam import MALAYALAM
from comix_pl.text.romanizing.others import any_script
from comix_pl.text.romanizing.scripts import Script
from comix_pl.text.romanizing.tamil import TAMIL

# The scripts that we have rules for, by the language whose spelling the rules follow.
SCRIPTS: Mapping[str, Script] = {"hi": HINDI, "ml": MALAYALAM, "ta": TAMIL}


class Romanizer:
    """Romanizes text, preferring attested spellings to the rules.

    Args:
        language: A language's code, which helps with the scripts that we have no rules for. With
            None, text is left as it is.
        lexicon: Entries of a native word, a spelling, and how often that is attested. It matters
            most for loanwords, whose spelling rules seldom recover: स्कूल is typed "school".
        native_only: Whether a language that has rules leaves the other scripts alone.
    """

    def __init__(
        self,
        language: str | None,
        lexicon: Iterable[tuple[str, str, int]] = (),
        native_only: bool = False,
    ) -> None:
        if language is not None and not re.fullmatch("[a-z]{2,3}", language):
            raise ComixError(f"{language!r} is no language code, such as hi, bn or kok")
        self._scripts: list[Script]
        if language is None:
            self._scripts = []
        elif native_only and language in SCRIPTS:
            self._scripts = [SCRIPTS[language]]
        else:
            self._scripts = [*SCRIPTS.values(), any_script(language)]
        self._attested: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for word, spelling, count in lexicon:
            self._attest(word.strip(), spelling, count)
        self._cache: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        """Romanize a text. Latin letters, emoji and all that has no script stay as they are."""
        if text.isascii():
            return text
        for script in self._scripts:
            text = script.rewrite(text, partial(self._spell, script=script))
        return text

    def _attest(self, word: str, spelling: str, count: int) -> None:
        """Count a lexicon's entry, if it spells a native word as a single romanized word."""
        script = next((script for script in self._scripts if script.word.match(word)), None)
        if script is None or count <= 0:
            return
        if len(spelling.split()) == 1 and not script.word.search(spelling):
            self._attested[script.normalize(word)][spelling.strip().lower()] += count

    def _spell(self, word: str, script: Script) -> str:
        if word not in self._cache:
            self._cache[word] = self._choose_spelling(script.normalize(word), script)
        return self._cache[word]

    def _choose_spelling(self, word: str, script: Script) -> str:
        """The most attested spelling of a word. The rules break ties, and spell unlisted words."""
        by_rule = script.spell(word)
        counts = self._attested.get(word)
        # Lexicons spell words out of context, so में may be "me", which reads as English.
        if not counts or word in script.irregular:
            return by_rule
        return min(counts, key=lambda spelling: (-counts[spelling], spelling != by_rule, spelling))
