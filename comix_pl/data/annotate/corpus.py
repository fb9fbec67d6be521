"""Tagged, romanized parallel text in a memory-mapped Arrow file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy
import pyarrow
from numpy.typing import ArrayLike, NDArray
from pyarrow import compute

from comix_pl.examples import Parallel, Tagged
from comix_pl.text.words import bare_words

_COLUMNS = ("matrix", "matrix_pos", "english", "english_pos")
SCHEMA = pyarrow.schema([(name, pyarrow.list_(pyarrow.string())) for name in _COLUMNS])
SIDES = ("matrix", "english")
_AT_ONCE = 100_000  # sentences that a scan holds in memory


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
        """By sentence, whether its `sentence_key` is among these."""
        matches = compute.is_in(self.keys(), pyarrow.array(list(keys), pyarrow.string()))
        return matches.to_numpy(zero_copy_only=False)

    def _joined(self, rewrite: Callable[[str], str], between: str) -> pyarrow.Array:
        """Each sentence as a string: its words rewritten, and joined by `between`."""
        words = pyarrow.array(map(rewrite, self.vocabulary), pyarrow.string()).take(self.words)
        return compute.binary_join(pyarrow.ListArray.from_arrays(self.bounds, words), between)


class PreparedCorpus:
    """The examples in prepared files, read as they are asked for."""

    def __init__(self, table: pyarrow.Table) -> None:
        self.table = table
        self._columns = table.columns

    @classmethod
    def open(cls, *paths: Path) -> Self:
        """Map prepared files into memory, as one corpus."""
        files = (pyarrow.ipc.open_file(pyarrow.memory_map(str(path))) for path in paths)
        return cls(pyarrow.concat_tables(file.read_all() for file in files))

    @classmethod
    def of(cls, examples: Iterable[Parallel]) -> Self:
        """Make a corpus that is held in memory."""
        rows = (
            (pair.matrix.words, pair.matrix.tags, pair.english.words, pair.english.tags)
            for pair in examples
        )
        return cls(pyarrow.table(list(zip(*rows, strict=True)), schema=SCHEMA))

    def rewrite(self, side: str, write: Callable[[Sequence[str]], Sequence[str]]) -> None:
        """Replace the words of one side, which is then held in memory.

        Args:
            side: One of `SIDES`.
            write: Takes a sentence's words, and returns a new word for each.
        """
        column = self.table[side]
        chunks = [list(map(write, chunk.to_pylist())) for chunk in column.chunks]
        words = pyarrow.chunked_array(chunks, column.type)
        self.table = self.table.set_column(_COLUMNS.index(side), side, words)
        self._columns = self.table.columns

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> Parallel:
        matrix, matrix_tags, english, english_tags = (
            tuple(column[index].as_py()) for column in self._columns
        )
        return Parallel(Tagged(matrix, matrix_tags), Tagged(english, english_tags))

    def scan(self, side: str, indices: NDArray[numpy.int64]) -> Iterator[Sentences]:
        """Yield one of `SIDES` of these examples, in their order, a bounded number at a time."""
        for start in range(0, len(indices), _AT_ONCE):
            chunk = indices[start : start + _AT_ONCE]
            span = self.table[side][chunk.min() : chunk.max() + 1]
            lists = span.take(chunk - chunk.min()).combine_chunks()
            words = lists.flatten().dictionary_encode()
            yield Sentences(
                vocabulary=words.dictionary.to_pylist(),
                words=words.indices.to_numpy(),
                bounds=lists.offsets.to_numpy(),
            )
