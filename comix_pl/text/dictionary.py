"""What is known of a pair's words: which are English, which carry grammar, and their translations.

English words and their base forms come from lemminflect. A pair's own words are in the file beside
its YAML, as in `pairs/hi-en.tsv`, which is model-written. A line has an English base form, a tab,
and its translations. One that ends in `-` is a stem, and stands for its inflected forms too.
"""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

import regex
import yaml

from comix_pl.types import JsonObject

_LONGEST_ENDING = 5  # letters after a stem
_SAME_SOUND = {"ee": "i", "oo": "u", "w": "v", "z": "j", "ph": "f", "q": "k"}


@cache
def english_lists() -> JsonObject:
    return yaml.safe_load(Path(__file__).with_name("english.yaml").read_bytes())


@lru_cache(maxsize=1 << 14)
def base_forms(word: str) -> frozenset[str]:
    """What a lower-case English word is a form of. There is nothing for a name or a rare word."""
    from lemminflect import getAllLemmas

    return frozenset(lemma for lemmas in getAllLemmas(word).values() for lemma in lemmas)


@cache
def english_words() -> frozenset[str]:
    """Every form of every English word that is known, in lower case."""
    from lemminflect import config
    from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

    forms = map(str.lower, LemmaLUCodec.load(config.lemma_lu_fn))
    return frozenset([*forms, *english_lists()["function_words"].split()])


def is_verb(word: str) -> bool:
    """Whether a lower-case English word may be a verb's base form."""
    from lemminflect import getAllLemmas

    return word in getAllLemmas(word).get("VERB", ())


@cache
def dictionary_of(pair_name: str) -> "Dictionary":
    return Dictionary(pair_name)


class Dictionary:
    """The common words of the pair with this name. Its methods take lower-case words.

    Attributes:
        has_translations: Whether the pair has a file of words.
    """

    def __init__(self, pair_name: str) -> None:
        self._function_words = frozenset(english_lists()["function_words"].split())
        self._english: set[str] = set()
        self._meanings: dict[str, set[str]] = defaultdict(set)  # by a translation's spelling
        file = Path(__file__).with_name("pairs") / f"{pair_name}.tsv"
        self.has_translations = file.exists()
        for line in file.read_text("utf-8").splitlines() if self.has_translations else ():
            english, *translations = line.split()
            self._english.add(english)
            for translation in translations:
                self._meanings[_plain_spelling(translation)].add(english)

    def is_function_word(self, word: str) -> bool:
        """Whether an English word only carries grammar."""
        return word in self._function_words

    def is_common_english(self, word: str, inflected: bool = True) -> bool:
        """Whether an English word is one that a translation may well have in another form.

        Args:
            word: The word, in lower case.
            inflected: Whether it may be such a word with an ending.
        """
        forms = {word, word.removesuffix("s"), *base_forms(word)} if inflected else {word}
        return self.is_function_word(word) or not self._english.isdisjoint(forms)

    def meanings(self, word: str, by_stem: bool = True) -> set[str]:
        """The English for a word of the matrix language, in any of its usual spellings.

        Args:
            word: The word.
            by_stem: Whether it counts that the word begins with a stem, as a name may by chance.
        """
        spelling = _plain_spelling(word)
        keys = [spelling]
        if by_stem:
            ends = range(max(len(spelling) - _LONGEST_ENDING, 1), len(spelling) + 1)
            keys += [spelling[:end] + "-" for end in ends]
        return {english for key in keys for english in self._meanings.get(key, ())}


def _plain_spelling(word: str) -> str:
    """One spelling for those that people vary between, such as paani and pani."""
    for letters, plain in _SAME_SOUND.items():
        word = word.replace(letters, plain)
    return regex.sub(r"(.)\1+", r"\1", word)
