"""Learn from parallel text which English word each matrix word means."""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from comix_pl.errors import ComixError
from comix_pl.examples import Parallel
from comix_pl.text.phonetics import hinglish_1

Link = tuple[int, int]  # the places of two words, in a sentence and in its translation
Strengths = list[list[float]]  # [matrix words][English words]

MOST_PAIRS = 100_000  # sentence pairs to learn from
LEAST_STRENGTH = 0.1  # the least strength that counts as evidence
_STEM_LETTERS = 5  # words are cut to this length, since a small corpus needs their forms pooled
_ADDED_USES = 1.0  # added to a word's count, so that a single link proves little
_LEAST_LIKENESS = 0.7  # of two words' sounds, for it to count
_FEWEST_LETTERS = 4  # shorter words are not compared by sound


class Links(NamedTuple):
    """A pair's links, as (place in the matrix sentence, place in the English one).

    Attributes:
        forward: Each English word's link to the matrix word that explains it, if any does.
        backward: Each matrix word's link to such an English word.
    """

    forward: set[Link]
    backward: set[Link]


class Alignment:
    """Word links from eflomal (Östling and Tiedemann 2016), run in both directions.

    Args:
        pairs: The tagged parallel sentences to learn from.
        dictionary: Romanized matrix words, each with an English word that it means.
    """

    def __init__(
        self, pairs: Sequence[Parallel], dictionary: Iterable[tuple[str, str]] = ()
    ) -> None:
        self._dictionary = {(_stem(matrix), _stem(english)) for matrix, english in dictionary}
        sentences = [(_stems(pair.matrix.words), _stems(pair.english.words)) for pair in pairs]
        sentences += [([matrix], [english]) for matrix, english in sorted(self._dictionary)]

        self._matrix_counts = Counter(stem for matrix, _ in sentences for stem in matrix)
        self._english_counts = Counter(stem for _, english in sentences for stem in english)
        self._link_counts: Counter[tuple[str, str]] = Counter()
        self._tag_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for index, (forward, backward) in enumerate(word_links(sentences)):
            matrix, english = sentences[index]
            links = [*forward, *backward]
            self._link_counts.update((matrix[i], english[j]) for i, j in links)
            if index < len(pairs):  # the dictionary's entries have no tags
                pair = pairs[index]
                for i, j in sorted(forward & backward):
                    self._tag_counts[pair.matrix.tags[i]][pair.english.tags[j]] += 1

    def __call__(self, pair: Parallel) -> Strengths:
        """For each matrix word and English word, the evidence from 0 to 1 that they translate."""
        return [
            [self._strength(matrix, english) for english in pair.english.words]
            for matrix in pair.matrix.words
        ]

    @property
    def transitions(self) -> dict[str, dict[str, float]]:
        """P(English tag | matrix tag), over the links on which both directions agree."""
        return {
            matrix_tag: {tag: count / counts.total() for tag, count in counts.most_common()}
            for matrix_tag, counts in sorted(self._tag_counts.items())
        }

    def _strength(self, matrix: str, english: str) -> float:
        """The best evidence for two words: from their links, the dictionary, or their sound."""
        matrix_stem = _stem(matrix)
        english_stem = _stem(english)
        uses = self._matrix_counts[matrix_stem] + self._english_counts[english_stem]
        linked_share = self._link_counts[matrix_stem, english_stem] / (uses + 2 * _ADDED_USES)
        is_listed = (matrix_stem, english_stem) in self._dictionary
        return max(min(linked_share, 1), is_listed, _likeness(matrix, english))


def _stem(word: str) -> str:
    return word.lower()[:_STEM_LETTERS]


def _stems(words: Iterable[str]) -> list[str]:
    return list(map(_stem, words))


@lru_cache(maxsize=1 << 18)
def _likeness(matrix: str, english: str) -> float:
    """How alike two words sound, from 0 to 1. This links names and loanwords, however rare."""
    matrix_code = hinglish_1(matrix)
    english_code = hinglish_1(english)
    is_short = min(len(matrix), len(english)) < _FEWEST_LETTERS
    if is_short or not matrix_code or matrix_code[:1] != english_code[:1]:
        return 0
    ratio = SequenceMatcher(None, matrix_code, english_code).ratio()
    return ratio if ratio >= _LEAST_LIKENESS else 0


def has_aligner() -> bool:
    return find_spec("thot") is not None


def word_links(sentences: Sequence[tuple[list[str], list[str]]]) -> list[Links]:
    """Run `eflomal.py` on pairs of a matrix sentence and its English, in both directions."""
    if not has_aligner():
        raise ComixError(
            "aligning words needs sil-thot, which has no build for Linux on ARM. Name a CHAIN "
            "that does not align, such as none, or build sil-thot from its source"
        )
    script = Path(__file__).with_name("eflomal.py")
    command = [sys.executable, "-P", str(script)]
    aligner = subprocess.run(command, input=json.dumps(sentences), capture_output=True, text=True)
    if aligner.returncode:
        last_line = aligner.stderr.strip().rpartition("\n")[2]
        cause = last_line or f"status {aligner.returncode}"
        raise ComixError(f"the word aligner failed: {cause}")
    directions = json.loads(aligner.stdout.splitlines()[-1])
    return [
        Links({(i, j) for i, j in forward}, {(i, j) for j, i in backward})
        for forward, backward in zip(*directions, strict=True)
    ]
