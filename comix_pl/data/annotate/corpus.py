"""Tagged, romanized parallel text in a memory-mapped Arrow file.

Choose the sentences of a corpus that are most like a task's (Moore and Lewis 2010).
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Self

import numpy
import pyarrow
from numpy.typing import ArrayLike, NDArray
from pyarrow import compute

from comix_pl.examples import Parallel, Tagged
from comix_pl.text.words import bare_words, tokenize

_COLUMNS = ("matrix", "matrix_pos", "english", "english_pos")
SCHEMA = pyarrow.schema([(name, pyarrow.list_(pyarrow.string())) for name in _COLUMNS])
SIDES = ("matrix", "english")
_AT_ONCE = 100_000


@dataclass(frozen=True)
class Sentences:
    """Many sentences, held so that work on a word is done once and not once a sentence.

    Attributes:
        vocabulary: The distinct words.
        words: Every running word's place in the vocabulary.
        bounds: Where in `words` each sentence begins, and then where the last one ends.
    """

    vocabulary: list[str]
    words: NDArray[numpy.int64]
    bounds: NDArray[numpy.int64]

    def sums(self, values: ArrayLike) -> NDArray[Any]:
        """By sentence, the total of a value that is given for each word of the vocabulary."""
        running = numpy.concatenate([[0], numpy.asarray(values)[self.words].cumsum()])
        return numpy.diff(running[self.bounds])

    def keys(self) -> pyarrow.Array:
        """Each sentence's `sentence_key`, in an Arrow array."""
        bare = self._joined(lambda word: "".join(bare_words(word)), "")
        return compute.if_else(compute.equal(bare, ""), self._joined(str, " "), bare)

    def has_key(self, keys: set[str]) -> NDArray[numpy.bool_]:
        found = compute.is_in(self.keys(), pyarrow.array(list(keys), pyarrow.string()))
        return found.to_numpy(zero_copy_only=False)

    def _joined(self, rewrite: Callable[[str], str], between: str) -> pyarrow.Array:
        words = pyarrow.array(map(rewrite, self.vocabulary), pyarrow.string()).take(self.words)
        return compute.binary_join(pyarrow.ListArray.from_arrays(self.bounds, words), between)


class PreparedCorpus:
    """The examples in prepared files, read as they are asked for."""

    def __init__(self, table: pyarrow.Table) -> None:
        self.table, self._columns = table, table.columns

    @classmethod
    def open(cls, *paths: Path) -> Self:
        files = (pyarrow.ipc.open_file(pyarrow.memory_map(str(path))) for path in paths)
        return cls(pyarrow.concat_tables(file.read_all() for file in files))

    @classmethod
    def of(cls, examples: Iterable[Parallel]) -> Self:
        """Held in memory."""
        rows = ((*astuple(own.matrix)[:2], *astuple(own.english)) for own in examples)
        return cls(pyarrow.table(list(zip(*rows, strict=True)), schema=SCHEMA))

    def rewrite(self, side: str, write: Callable[[Sequence[str]], Sequence[str]]) -> None:
        """Give one of `SIDES` other words, one for each. That side is then held in memory."""
        column = self.table[side]
        chunks = [list(map(write, chunk.to_pylist())) for chunk in column.chunks]
        words = pyarrow.chunked_array(chunks, column.type)
        self.table = self.table.set_column(_COLUMNS.index(side), side, words)
        self._columns = self.table.columns

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> Parallel:
        values = [tuple(column[index].as_py()) for column in self._columns]
        return Parallel(Tagged(*values[:2]), Tagged(*values[2:]))

    def scan(self, side: str, indices: NDArray[numpy.int64]) -> Iterator[Sentences]:
        """One of `SIDES` of these examples, in their order, a bounded number at a time."""
        for start in range(0, len(indices), _AT_ONCE):
            some = indices[start : start + _AT_ONCE]
            span = self.table[side][some.min() : some.max() + 1]
            lists = span.take(some - some.min()).combine_chunks()
            words = lists.flatten().dictionary_encode()
            yield Sentences(
                words.dictionary.to_pylist(), words.indices.to_numpy(), lists.offsets.to_numpy()
            )


_PRIOR_WORDS = 4  # that tell nothing, added to each sentence so that the shortest do not all win


def nearest(
    corpus: PreparedCorpus, indices: NDArray[numpy.int64], english: Iterable[str], count: int
) -> NDArray[numpy.int64]:
    """So many of `indices`, in their order, with one pair for each English sentence.

    A sentence scores the mean log ratio of its words' frequencies in `english` and in the corpus.
    """
    task = Counter(word for text in english for word in tokenize(text.lower()))
    general = Counter[str]()
    for found in corpus.scan("english", indices):
        for word, times in zip(found.vocabulary, numpy.bincount(found.words).tolist(), strict=True):
            general[word.lower()] += times
    scale, scores, keys = general.total() / max(task.total(), 1), [], []
    for found in corpus.scan("english", indices):
        words = map(str.lower, found.vocabulary)
        ratios = numpy.log([(scale * task[word] / general[word] + 1) / 2 for word in words])
        scores.append(found.sums(ratios) / (numpy.diff(found.bounds) + _PRIOR_WORDS))
        keys += found.keys().to_pylist()
    firsts = numpy.unique(numpy.array(keys, object), return_index=True)[1]
    best = firsts[(-numpy.concatenate(scores)[firsts]).argsort(kind="stable")[:count]]
    return indices[numpy.sort(best)]
