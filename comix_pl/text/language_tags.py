"""Find the token by which a multilingual translation model names a language."""

import re
from collections.abc import Iterable

# Marian and NLLB name languages by three letters, where a pair has two.
LONG_CODES = {
    "bn": "ben", "en": "eng", "es": "spa", "gu": "guj", "hi": "hin", "kn": "kan", "ml": "mal",
    "mr": "mar", "pa": "pan", "ta": "tam", "te": "tel", "ur": "urd",
}  # fmt: skip
# Patterns for a tag, with {} for the language's code. M2M100, mBART and NLLB are forced to write
# the tag as their first token.
FORCED_FORMS = ("__({})__", "({})_[A-Z]{{2}}", "({})_[A-Z][a-z]{{3}}")
# Marian, MADLAD and IndicBART have these forms.
PREFIX_FORMS = (">>({})<<", "<2({})>")
ANY_LANGUAGE = "[a-z]{2,3}"


def find_tag(vocabulary: Iterable[str], language: str, *forms: str) -> str | None:
    """Find a language's tag among a model's tokens.

    Args:
        vocabulary: The model's tokens.
        language: A language's code, or `ANY_LANGUAGE`.
        forms: The patterns to try, from `FORCED_FORMS` and `PREFIX_FORMS`.

    Returns:
        The matching token that sorts first, or None if there is none.
    """
    codes = f"{language}|{LONG_CODES.get(language, language)}"
    pattern = re.compile("|".join(form.format(codes) for form in forms))
    return min(filter(pattern.fullmatch, vocabulary), default=None)
