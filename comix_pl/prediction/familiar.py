"""Rewrite a sentence to translate in the letters and the spellings that its model knows best.

To a tokenizer, MAT, Mat and mat are unrelated, and so are kirdaar and kiradaar. A model copies a
form that it does not know, as if it were a name, and so may turn a prohibition into an order.
"""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import cache

import regex

from comix_pl.text.dictionary import english_words
from comix_pl.text.meaning import Meaning, is_shouted
from comix_pl.text.orthography import variation_key

_WORD = regex.compile(r"(?<![\w@#/.])\p{L}+(?![\w@/]|\.\w)")  # but none in a link or an id


class FamiliarWords:
    """Calling it rewrites a sentence. Names and codes stay as they are typed.

    Args:
        meaning: Knows the names, the negations and the common words.
        is_one_token: Whether the model reads a word whole.
        matrix_words: The romanized words that the model was given tokens to read.
    """

    def __init__(
        self, meaning: Meaning, is_one_token: Callable[[str], bool], matrix_words: Iterable[str]
    ) -> None:
        self._meaning = meaning
        self._is_one_token = is_one_token
        self._spellings: dict[str, list[str]] = {}  # by `variation_key`
        for word in filter(str.islower, matrix_words):
            self._spellings.setdefault(variation_key(word), []).append(word)

    def __call__(self, sentence: str) -> str:
        is_shout = is_shouted(sentence) and " " in sentence  # alone, a word may be a code, as US is

        @cache  # and asked for only if a word would change, since finding names is slow
        def names() -> set[str]:
            return {name[0] for name in self._meaning.names(sentence)}

        def rewritten(match: regex.Match[str]) -> str:
            word = match[0]
            lower = self._respelled(word.lower())
            if is_shout:  # then an unknown word may be a code, as OTP is
                is_plain = self._is_known(lower)
            else:
                is_first = match.start() == 0 and word.istitle()  # so it may be a name
                is_plain = word.islower() or (not is_first and self._is_stressed(word, lower))
            return lower if is_plain and lower != word and word not in names() else word

        return _WORD.sub(rewritten, sentence)

    def _respelled(self, word: str) -> str:
        """If the model does not know this word, the nearest spelling of it that it knows."""
        if not self._spellings or self._is_known(word):
            return word
        spellings = self._spellings.get(variation_key(word), [word])
        return get_close_matches(word, spellings, n=1, cutoff=0)[0]

    def _is_known(self, word: str) -> bool:
        return self._is_one_token(word) or word in english_words()

    def _is_stressed(self, typed: str, word: str) -> bool:
        """Whether the capitals of a typed word are only for stress. `word` is its plain form."""
        is_negation = self._meaning.negations.of(word, "")  # in the language that is read
        if is_negation and (typed.isupper() or self._meaning.writes_english):
            return True  # but in English, No and Never may be part of a title
        if not self._spellings or word in english_words():
            return False
        has_token = word in self._spellings.get(variation_key(word), ())
        return has_token or bool(self._meaning.dictionary.meanings(word, by_stem=False))
