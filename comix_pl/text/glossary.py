"""Terms that stay as they are in a translation, or that have a fixed rendering.

Each is swapped for a placeholder, which `faithful.py` carries through like any other.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import regex

from comix_pl.text.literals import find_literals, replace_literals

_PLACEHOLDER = regex.compile(r"\{glossary term \d+\}")


@dataclass(frozen=True)
class Hidden:
    """A text with placeholders for its terms, and what is to be written for each of those."""

    text: str
    renderings: dict[str, str]

    def reveal(self, translation: str) -> str:
        return _PLACEHOLDER.sub(lambda match: self.renderings.get(match[0], match[0]), translation)


class Glossary:
    """Finds terms as whole words, the longest first, in any case unless a term is all capitals.

    Args:
        renderings: By term, what to write for it. With None or "", it stays as the text has it.
    """

    def __init__(self, renderings: Mapping[str, str | None]) -> None:
        self._renderings = {term_key(term): rendering for term, rendering in renderings.items()}
        patterns = []
        for key in sorted(filter(None, self._renderings), key=len, reverse=True):
            words = "[ \N{NO-BREAK SPACE}]+".join(map(regex.escape, key.split()))
            words = words.replace("'", "['’]")
            patterns.append(words if key.isupper() else f"(?i:{words})")
        self._term = regex.compile(rf"(?<!\w)(?:{'|'.join(patterns) or '(?!)'})(?!\w)")

    def hide(self, text: str) -> Hidden:
        """Swap the terms for placeholders. One inside a link, a tag or the like is left."""
        literals = [literal.span() for literal in find_literals(text)]
        terms = [
            term
            for term in self._term.finditer(text)
            if not any(start < edge < end for edge in term.span() for start, end in literals)
        ]
        renderings: dict[str, str] = {}

        def placeholder(term: regex.Match[str]) -> str:
            name = f"{{glossary term {len(renderings)}}}"
            key = term_key(term[0])
            renderings[name] = (
                self._renderings.get(key, self._renderings.get(key.lower())) or term[0]
            )
            return name

        return Hidden(replace_literals(text, terms, placeholder), renderings)


def term_key(term: str) -> str:
    """What is the same for two ways of typing one term."""
    plain = " ".join(term.replace("’", "'").split())
    return plain if plain.isupper() else plain.lower()
