"""Tag and romanize parallel text once, and keep it as a memory-mapped Arrow file."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

import pyarrow
from tqdm import tqdm

from comix_pl.atomic import atomic
from comix_pl.corpora.bitext import Side, read_bitext
from comix_pl.corpora.datasets import Located
from comix_pl.corpora.files import digest, sha256
from comix_pl.corpora.lexicons import read_lexicon
from comix_pl.corpora.store import Store
from comix_pl.corpora.taggers import train_catalogue_tagger
from comix_pl.examples import Parallel, Tagged
from comix_pl.text.pairs import Pair
from comix_pl.text.pos import Tagger
from comix_pl.text.romanize import Romanizer
from comix_pl.text.words import tokenize

log = logging.getLogger(__name__)

_RECIPE = 1  # raise it when tokenizing or romanizing changes, so that caches are made again
_CHUNK = 500
_COLUMNS = ("matrix", "matrix_pos", "english", "english_pos")
_SCHEMA = pyarrow.schema([(name, pyarrow.list_(pyarrow.string())) for name in _COLUMNS])


class PreparedCorpus:
    """The examples in a prepared file, read as they are asked for."""

    def __init__(self, path: Path) -> None:
        self._columns = pyarrow.ipc.open_file(pyarrow.memory_map(str(path))).read_all().columns

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, index: int) -> Parallel:
        values = [tuple(column[index].as_py()) for column in self._columns]
        return Parallel(Tagged(*values[:2]), Tagged(*values[2:]))


class Preparation:
    """One parallel corpus on its way into the cache."""

    def __init__(self, located: Located, pair: Pair, store: Store, lexicon: Path | None) -> None:
        self._located, self._pair, self._store, self._lexicon = located, pair, store, lexicon

    @cached_property
    def key(self) -> str:
        """Changes with anything that the prepared text depends on."""
        lexicon = self._lexicon and list(read_lexicon(self._lexicon))
        return digest([_RECIPE, self._pair.romanizer, lexicon, self._content, self._taggers()])

    def run(self) -> Path:
        """The prepared file, which is made if it is not there yet."""
        path = self._store.prepared / f"parallel-{self.key[:16]}.arrow"
        if not path.exists():
            with atomic(path) as draft, pyarrow.ipc.new_file(str(draft), _SCHEMA) as writer:
                for columns in self._chunks():
                    writer.write_batch(pyarrow.record_batch(columns, schema=_SCHEMA))
        return path

    def rows(self) -> list[tuple[Side, Side]]:
        """English and matrix sentences, as the files have them."""
        return [
            row
            for source in self._located.sources
            for row in read_bitext(source, self._pair, False, self._located.reading)
        ]

    def romanizer(self) -> Romanizer:
        return Romanizer(self._pair.romanizer, read_lexicon(self._lexicon) if self._lexicon else ())

    @property
    def _content(self) -> list[object]:
        reading = self._located.reading
        hashes = [[sha256(file) for file in source] for source in self._located.sources]
        return [hashes, reading.columns, reading.encoding]

    def _taggers(self) -> dict[str, str]:
        """What will tag each language that has untagged text."""
        taggers = {}
        sides = zip(*self.rows(), strict=True)
        for language, side in zip(("en", self._pair.matrix), sides, strict=True):
            if any(isinstance(sentence, str) for sentence in side):
                model = self._store.tagger(language)
                if self._store.mirror and not model.exists():
                    log.info("a mirror folder has no stock taggers: training one for %s", language)
                    train_catalogue_tagger(language, self._store)
                taggers[language] = sha256(model) if model.exists() else "stock"
        return taggers

    def _chunks(self) -> Iterator[list[list[Sequence[str]]]]:
        @cache
        def tagger(language: str) -> Tagger:
            model = self._store.tagger(language)
            log.info(
                "tagging %s with %s", language, model if model.exists() else "Stanza's stock model"
            )
            return Tagger(language, model if model.exists() else None)

        def tagged(language: str, sides: Sequence[Side]) -> list[Tagged]:
            plain = [tuple(tokenize(side) or [side]) for side in sides if isinstance(side, str)]
            fresh = map(Tagged, plain, tagger(language)(plain) if plain else [])
            return [next(fresh) if isinstance(side, str) else side for side in sides]

        rows, romanize = self.rows(), self.romanizer()
        with tqdm(desc="preparing", total=len(rows), unit="pair") as bar:
            for start in range(0, len(rows), _CHUNK):
                chunk = rows[start : start + _CHUNK]
                english = tagged("en", [row[0] for row in chunk])
                # Tag the native script first; romanizing word by word keeps the tags attached.
                matrix = tagged(self._pair.matrix, [row[1] for row in chunk])
                yield [
                    [[romanize(word) for word in sentence.words] for sentence in matrix],
                    [sentence.tags for sentence in matrix],
                    [sentence.words for sentence in english],
                    [sentence.tags for sentence in english],
                ]
                bar.update(len(chunk))
