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

#: The scripts that we have rules for, by the language that those are of.
SCRIPTS: Mapping[str, Script] = {"hi": HINDI, "ml": MALAYALAM, "ta": TAMIL}


class Romanizer:
    """Romanize text, preferring attested spellings to the rules.

    `lexicon` holds (native word, spelling, attestation count) entries. It matters most for
    loanwords, whose spelling rules seldom recover: स्कूल is typed "school". The `language` helps
    with scripts that we have no rules for. With none, text is left as it is. With `native_only`,
    a language that has rules leaves the other scripts alone.
    """

    def __init__(
        self,
        language: str | None,
        lexicon: Iterable[tuple[str, str, int]] = (),
        native_only: bool = False,
    ) -> None:
        if language is not None and not re.fullmatch("[a-z]{2,3}", language):
            raise ComixError(f"{language!r} is no language code, such as hi, bn or kok")
        self._scripts = [*SCRIPTS.values(), any_script(language)] if language else []
        if native_only and language and language in SCRIPTS:
            self._scripts = [SCRIPTS[language]]
        self._attested: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for word, spelling, count in lexicon:
            script = next((own for own in self._scripts if own.word.match(word.strip())), None)
            # Only spellings that are one romanized word.
            if (
                script
                and count > 0
                and len(spelling.split()) == 1
                and not script.word.search(spelling)
            ):
                self._attested[script.normalize(word.strip())][spelling.strip().lower()] += count
        self._cache: dict[str, str] = {}

    def __call__(self, text: str) -> str:
        """Latin letters, emoji and all else that is of no other script stay as they are."""
        for script in () if text.isascii() else self._scripts:
            text = script.rewrite(text, partial(self._spell, script=script))
        return text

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
