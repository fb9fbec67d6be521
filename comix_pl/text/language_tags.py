"""Find the token by which a multilingual translation model names a language."""

import re
from collections.abc import Iterable

# Marian and NLLB name languages by three letters, where a pair has two.
LONG_CODES = {
    "bn": "ben", "en": "eng", "es": "spa", "gu": "guj", "hi": "hin", "kn": "kan", "ml": "mal",
    "mr": "mar", "pa": "pan", "ta": "tam", "te": "tel", "ur": "urd",
}  # fmt: skip
# How M2M100, mBART and NLLB write a language; and how Marian, MADLAD and IndicBART do.
FORCED_FORMS = ("__({})__", "({})_[A-Z]{{2}}", "({})_[A-Z][a-z]{{3}}")
PREFIX_FORMS = (">>({})<<", "<2({})>")
ANY_LANGUAGE = "[a-z]{2,3}"


def find_tag(vocabulary: Iterable[str], language: str, *forms: str) -> str | None:
    codes = f"{language}|{LONG_CODES.get(language, language)}"
    pattern = re.compile("|".join(form.format(codes) for form in forms))
    return min(filter(pattern.fullmatch, vocabulary), default=None)
