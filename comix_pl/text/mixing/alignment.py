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

from comix_pl.errors import ComixError
from comix_pl.examples import Parallel
from comix_pl.text.phonetics import hinglish_1

Link = tuple[int, int]
Strengths = list[list[float]]

MOST_PAIRS = 100_000  # to learn from
WEAKEST = 0.1  # the least evidence that counts
_STEM = 5  # letters; a small corpus needs the forms of a word pooled
_SEEN = 1.0  # added to a word's count, so that one link proves little
_ALIKE = 0.7  # the least likeness of sound that counts


class Alignment:
    """Word links from eflomal (Östling and Tiedemann 2016), run in both directions.

    Args:
        dictionary: Romanized matrix words, each with an English one.
    """

    def __init__(
        self, pairs: Sequence[Parallel], dictionary: Iterable[tuple[str, str]] = ()
    ) -> None:
        self._entries = {(_stem(matrix), _stem(english)) for matrix, english in dictionary}
        sentences = [(_stems(p.matrix.words), _stems(p.english.words)) for p in pairs]
        sentences += [([matrix], [english]) for matrix, english in sorted(self._entries)]
        forward, backward = _links(sentences)

        self._matrix = Counter(stem for matrix, _ in sentences for stem in matrix)
        self._english = Counter(stem for _, english in sentences for stem in english)
        self._links: Counter[tuple[str, str]] = Counter()
        self._tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for number, (matrix, english) in enumerate(sentences):
            other = {(i, j) for j, i in backward[number]}
            self._links.update((matrix[i], english[j]) for i, j in [*forward[number], *other])
            for i, j in sorted(forward[number] & other) if number < len(pairs) else ():
                self._tags[pairs[number].matrix.tags[i]][pairs[number].english.tags[j]] += 1

    def __call__(self, pair: Parallel) -> Strengths:
        """[matrix word][English word]: the evidence, from 0 to 1, that one means the other."""
        return [[self._strength(m, e) for e in pair.english.words] for m in pair.matrix.words]

    @property
    def transitions(self) -> dict[str, dict[str, float]]:
        """P(English tag | matrix tag), over the links on which both directions agree."""
        return {
            tag: {other: count / counts.total() for other, count in counts.most_common()}
            for tag, counts in sorted(self._tags.items())
        }

    def _strength(self, matrix: str, english: str) -> float:
        stems = first, second = _stem(matrix), _stem(english)
        linked = self._links[stems] / (self._matrix[first] + self._english[second] + 2 * _SEEN)
        return max(min(linked, 1), stems in self._entries, _likeness(matrix, english))


def _stem(word: str) -> str:
    return word.lower()[:_STEM]


def _stems(words: Iterable[str]) -> list[str]:
    return list(map(_stem, words))


@lru_cache(maxsize=1 << 18)
def _likeness(matrix: str, english: str) -> float:
    """Names and loanwords sound the same on both sides, however rare they are."""
    first, second = hinglish_1(matrix), hinglish_1(english)
    if min(len(matrix), len(english)) < 4 or not first or first[:1] != second[:1]:
        return 0
    ratio = SequenceMatcher(None, first, second).ratio()
    return ratio if ratio >= _ALIKE else 0


def _links(sentences: Sequence[tuple[list[str], list[str]]]) -> list[list[set[Link]]]:
    """Each pair's links in one direction, and then in the other, as `eflomal.py` finds them."""
    if not find_spec("thot"):
        raise ComixError(
            "aligning words needs sil-thot, which has no build for Linux on ARM. Name a CHAIN "
            "that does not align, such as none, or build sil-thot from its source"
        )
    script = Path(__file__).with_name("eflomal.py")
    command = [sys.executable, "-P", str(script)]
    aligner = subprocess.run(command, input=json.dumps(sentences), capture_output=True, text=True)
    if aligner.returncode:
        cause = aligner.stderr.strip().rpartition("\n")[2] or f"status {aligner.returncode}"
        raise ComixError(f"the word aligner failed: {cause}")
    directions = json.loads(aligner.stdout.splitlines()[-1])
    return [[set(map(tuple, links)) for links in direction] for direction in directions]
