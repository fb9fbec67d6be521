"""The parallel text of the shared stage, and what its words tell of a user's rows.

It is the same for every job with a language pair, so it is kept in the user's cache.
"""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, product
from random import Random

from comix_pl.atomic import atomic
from comix_pl.data.datasets import Located, is_public, locate
from comix_pl.data.seen import Seen, fingerprints
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.formats.examples import Examples
from comix_pl.formats.examples.bitext import parallel_text, text_of
from comix_pl.formats.reading import Reading
from comix_pl.hashing import digest
from comix_pl.text.pairs import Pair
from comix_pl.text.romanizing import Romanizer
from comix_pl.text.words import bare_words, text_keys

log = logging.getLogger(__name__)

_REVISION = 1  # of how the pairs are prepared
# A word is of the matrix language if that side has it so many times as often as the English side.
# Names and loans, such as "alarm", are about as common on both.
_MATRIX_ODDS = 5
# Rows are English if, of their words, at most the first share are of the matrix language, and at
# least the second are English. The second keeps a third language from passing for English.
_MOST_MATRIX_SHARE = 0.1
_LEAST_ENGLISH_SHARE = 0.5
_LEAST_DICE = 0.15  # of an English word with its translation
_SWITCH_RATE = 0.75


@dataclass(frozen=True)
class SharedText:
    """English sentences with their translations, in Latin letters.

    Attributes:
        names: The parallel sets: catalogue names or paths.
        store: The shared stages' data folder.
        reading: How to read the sets that are a user's files.
    """

    names: Sequence[str]
    pair: Pair
    store: Store
    reading: Reading = field(default_factory=Reading)

    @cached_property
    def key(self) -> str:
        """A hash that changes with whatever `pairs` would hold."""
        files = [located.key for located in self._located]
        return digest([_REVISION, files, self.pair.settings])

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """Each English sentence and its translation. Romanizing is slow, so they are cached."""
        file = self.store.prepared / "shared" / f"{self.key[:16]}.json"
        if not file.exists():
            pairs = self._read()
            with atomic(file) as draft:
                draft.write_text(json.dumps(pairs))
        return [(english, matrix) for english, matrix in json.loads(file.read_bytes())]

    def keys(self) -> Iterator[str]:
        """The `text_keys` of every sentence, in both languages."""
        return (key for pair in self.pairs for text in pair for key in text_keys(text))

    @cached_property
    def seen(self) -> Seen:
        return Seen(trained=fingerprints(self.keys()))

    def is_english(self, texts: Iterable[str]) -> bool:
        """Whether texts are English, going by how often each side uses their words."""
        english_counts, matrix_counts = self._word_counts
        romanize = Romanizer(self.pair.romanizer)
        words = [word for text in texts for word in bare_words(romanize(text)) if word.isalpha()]
        matrix = english = 0
        for word in words:
            if matrix_counts[word] >= _MATRIX_ODDS * (english_counts[word] + 1):
                matrix += 1
            elif english_counts[word]:
                english += 1
        has_few_matrix_words = matrix <= _MOST_MATRIX_SHARE * len(words)
        return has_few_matrix_words and english > _LEAST_ENGLISH_SHARE * len(words)

    def code_switch(self, text: str) -> str:
        """Replace most words of an English text by their translations, the same way every time.

        The word order stays English, so the result only resembles what people write.
        """
        random = Random(text)
        words = []
        for word in text.split():
            translation = self._translations.get("".join(bare_words(word)))
            words.append(translation if translation and random.random() < _SWITCH_RATE else word)
        return " ".join(words)

    @cached_property
    def _located(self) -> list[Located]:
        if not self.names:
            raise ComixError(
                f"there is no public parallel text to distil {self.pair.name} on: name yours with "
                "PARALLEL=DIR or --parallel DIR"
            )
        return [
            locate(name, "parallel", self.store, Reading() if is_public(name) else self.reading)
            for name in self.names
        ]

    def _read(self) -> list[tuple[str, str]]:
        """Leave out a pair whose translation has no two neighbouring words that are new.

        That thins sentences made from one template, which would use up the budget.
        """
        romanize = Romanizer(self.pair.romanizer)
        form = parallel_text(self.pair)
        rows = [
            (text_of(english), romanize(text_of(matrix)))
            for located in self._located
            for source in located.training_sources
            for english, matrix in Examples(source, form, located.reading)
        ]
        pairs = []
        known_bigrams: set[tuple[str, str]] = set()
        for english, matrix in rows:
            bigrams = set(pairwise(["", *bare_words(matrix), ""]))
            if not bigrams <= known_bigrams:
                pairs.append((english, matrix))
                known_bigrams |= bigrams
        log.info("%d of %d parallel pairs add something to earlier ones", len(pairs), len(rows))
        return pairs

    @cached_property
    def _word_sets(self) -> list[tuple[set[str], set[str]]]:
        return [
            (set(bare_words(english)), set(bare_words(matrix))) for english, matrix in self.pairs
        ]

    @cached_property
    def _word_counts(self) -> tuple[Counter[str], Counter[str]]:
        """How many English sentences have each word, and how many translations."""
        english = Counter(word for words, _ in self._word_sets for word in words)
        matrix = Counter(word for _, words in self._word_sets for word in words)
        return english, matrix

    @cached_property
    def _translations(self) -> dict[str, str]:
        """For an English word, the other word that stands most surely in its translations.

        That is by Dice's coefficient: twice the pairs that have both, over those that have each.
        """
        english_counts, matrix_counts = self._word_counts
        together = Counter(words for sides in self._word_sets for words in product(*sides))
        best: dict[str, tuple[float, str]] = {}
        for (english, matrix), count in together.items():
            dice = 2 * count / (english_counts[english] + matrix_counts[matrix])
            if count > 1 and dice >= _LEAST_DICE:
                best[english] = max((dice, matrix), best.get(english, (0, "")))
        return {english: matrix for english, (_, matrix) in best.items()}
