"""Tag and romanize parallel text once: in chunks, on every core, and going on where it stopped.

POS tags for a language that has no tagger, from the English words that its words align with.
"""

import json
import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import joblib
import pyarrow
from joblib.externals.loky import get_reusable_executor

from comix_pl.atomic import atomic, locked
from comix_pl.data.annotate.corpus import SCHEMA, PreparedCorpus
from comix_pl.data.annotate.taggers import has_tagger, tagger_key, train_catalogue_tagger
from comix_pl.data.datasets import Located
from comix_pl.data.lexicons import read_lexicon
from comix_pl.data.store import Store
from comix_pl.examples import Parallel, Tagged
from comix_pl.formats.examples import Examples
from comix_pl.formats.examples.bitext import Side, parallel_text
from comix_pl.hashing import digest, sha256
from comix_pl.logs import progress
from comix_pl.text.mixing.alignment import MOST_PAIRS, WEAKEST, Alignment
from comix_pl.text.pairs import Pair
from comix_pl.text.pos import Tagger
from comix_pl.text.romanizing import Romanizer
from comix_pl.text.words import tokenize

log = logging.getLogger(__name__)


_RECIPE = 4  # raise it when reading, tokenizing or romanizing changes, to have caches made again
_CHUNK = 500
_CHUNKS_PER_WORKER = 10  # fewer would not repay a worker's start


class Survey(NamedTuple):
    """How many pairs a corpus has, how many rows are left out, and which languages lack tags."""

    pairs: int
    unusable: int
    untagged: list[str]


class Preparation:
    """One parallel corpus on its way into the cache."""

    def __init__(self, located: Located, pair: Pair, store: Store, lexicon: Path | None) -> None:
        self._located, self._pair, self._store, self._lexicon = located, pair, store, lexicon

    @cached_property
    def key(self) -> str:
        """Changes with anything that the prepared text depends on."""
        lexicon = self._lexicon and list(read_lexicon(self._lexicon))
        taggers = {name: tagger_key(name, self._store) for name in self._tagged}
        return digest([self._pair.romanizer, lexicon, self._content, taggers, self._projects])

    @cached_property
    def _projects(self) -> bool:
        """Whether the matrix side lacks both tags and a tagger."""
        pair = self._pair
        is_untagged = pair.matrix in self.survey.untagged
        return is_untagged and not has_tagger(pair.matrix, self._store, pair.stock_tagger)

    @property
    def _tagged(self) -> list[str]:
        """The languages that a tagger is needed for."""
        return [n for n in self.survey.untagged if not (self._projects and n == self._pair.matrix)]

    def run(self) -> Path:
        """The prepared file, which is made if it is not there yet."""
        path = self._store.prepared / f"parallel-{self.key[:16]}.arrow"
        if not path.exists():
            with self._lock(path.stem):
                if not path.exists():
                    self._make(path, self._store.prepared / ".unfinished" / path.stem)
        return path

    def rows(self) -> Iterator[tuple[Side, Side]]:
        """English and matrix sentences, as the files have them."""
        return chain.from_iterable(self._readers())

    def _readers(self) -> Iterator[Examples[tuple[Side, Side]]]:
        form = parallel_text(self._pair)
        return (Examples(source, form, self._located.reading) for source in self._located.sources)

    @cached_property
    def _content(self) -> list[object]:
        hashes = [[sha256(file) for file in source] for source in self._located.sources]
        return [_RECIPE, hashes, self._located.reading.settings]

    @cached_property
    def survey(self) -> Survey:
        """Reading it all finds a bad file before hours of tagging. The answer is kept."""
        name = digest([self._content, self._pair.settings])[:16]
        path = self._store.prepared / "surveys" / f"{name}.json"
        if not path.exists():
            pairs, unusable, untagged = 0, 0, set[str]()
            for reader in self._readers():
                for row in progress(reader, desc="checking", unit="pair", delay=2, leave=False):
                    sides = zip((self._pair.embedded, self._pair.matrix), row, strict=True)
                    untagged.update(language for language, side in sides if isinstance(side, str))
                    pairs += 1
                unusable += reader.unusable
            with atomic(path) as draft:
                draft.write_text(json.dumps([pairs, unusable, sorted(untagged)]))
        return Survey(*json.loads(path.read_text()))

    @cached_property
    def _taggers(self) -> tuple[tuple[str, Path | None], ...]:
        """Each language that has untagged text, with its tagger; None is Stanza's stock one."""
        models = {language: self._store.tagger(language) for language in self._tagged}
        for language, model in models.items():
            with self._lock(f"tagger-{language}"):
                if self._store.mirror and not model.exists():
                    log.info("a mirror folder has no stock taggers: training one for %s", language)
                    train_catalogue_tagger(language, self._store)
        return tuple(
            (name, model.absolute() if model.exists() else None) for name, model in models.items()
        )

    def _lock(self, name: str) -> AbstractContextManager[None]:
        """So that of several processes one does the work, and the others wait for it."""
        return locked(self._store.prepared / ".unfinished" / f"{name}.lock")

    def _make(self, path: Path, work: Path) -> None:
        for language, model in self._taggers:
            log.info("tagging %s with %s", language, model or "Stanza's stock model")
        lexicon = self._lexicon and self._lexicon.absolute()
        languages = self._pair.embedded, self._pair.matrix
        recipe = _Recipe(self.key, languages, self._pair.romanizer, lexicon, self._taggers)
        pairs = self.survey.pairs
        files = [work.absolute() / f"{start}.arrow" for start in range(0, pairs, _CHUNK)]
        missing = {file for file in files if not file.exists()}
        if len(missing) < len(files):
            log.info("resuming: %d of %d chunks are left to prepare", len(missing), len(files))
        rows = self.rows()
        chunks = ((file, list(islice(rows, _CHUNK))) for file in files)
        tasks = (joblib.delayed(_prepare)(recipe, *c) for c in chunks if c[0] in missing)
        workers = max(min(joblib.cpu_count(), len(missing) // _CHUNKS_PER_WORKER), 1)
        if workers > 1 and any(model is None for _, model in self._taggers):
            _tools(recipe)  # downloads the stock taggers, which the workers would all do at once
        done = min((len(files) - len(missing)) * _CHUNK, pairs)
        with progress(desc="preparing", total=pairs, initial=done, unit="pair") as bar:
            for count in joblib.Parallel(workers, return_as="generator", batch_size=1)(tasks):
                bar.update(count)
        _tools.cache_clear()
        if workers > 1:  # or they would hold their taggers while training begins
            get_reusable_executor(reuse=True).shutdown()
        tables: Iterable[pyarrow.Table]
        tables = (pyarrow.ipc.open_file(file.read_bytes()).read_all() for file in files)
        if self._projects:
            log.info("%s has no tagger, so its words take their partners' tags", self._pair.matrix)
            tables = [PreparedCorpus.of(projected(PreparedCorpus.open(*files))).table]
        with atomic(path) as draft, pyarrow.ipc.new_file(str(draft), SCHEMA) as writer:
            for table in tables:
                writer.write_table(table)
        shutil.rmtree(work)


@dataclass(frozen=True)
class _Recipe:
    """What a worker needs to know. `key` tells apart files that have changed under one name."""

    key: str
    languages: tuple[str, str]
    romanizer: str | None
    lexicon: Path | None
    taggers: tuple[tuple[str, Path | None], ...]


@lru_cache(maxsize=1)
def _tools(recipe: _Recipe) -> tuple[Romanizer, dict[str, Tagger]]:
    spellings = read_lexicon(recipe.lexicon) if recipe.lexicon else ()
    taggers = {language: Tagger(language, model) for language, model in recipe.taggers}
    return Romanizer(recipe.romanizer, spellings), taggers


def _prepare(recipe: _Recipe, file: Path, rows: Sequence[tuple[Side, Side]]) -> int:
    romanize, taggers = _tools(recipe)

    def tagged(language: str, sides: Sequence[Side]) -> list[Tagged]:
        plain = [tuple(tokenize(side) or [side]) for side in sides if isinstance(side, str)]
        unknown = [(UNKNOWN,) * len(words) for words in plain]
        fresh = map(Tagged, plain, taggers[language](plain) if language in taggers else unknown)
        return [next(fresh) if isinstance(side, str) else side for side in sides]

    english = tagged(recipe.languages[0], [row[0] for row in rows])
    # Tag the native script first; romanizing word by word keeps the tags attached.
    matrix = tagged(recipe.languages[1], [row[1] for row in rows])
    spelled = {word: romanize(word) for word in {w for sentence in matrix for w in sentence.words}}
    columns = [
        [[spelled[word] for word in sentence.words] for sentence in matrix],
        [sentence.tags for sentence in matrix],
        [sentence.words for sentence in english],
        [sentence.tags for sentence in english],
    ]
    with atomic(file) as draft, pyarrow.ipc.new_file(str(draft), SCHEMA) as writer:
        writer.write_batch(pyarrow.record_batch(columns, schema=SCHEMA))
    return len(rows)


UNKNOWN = "X"


def projected(corpus: PreparedCorpus) -> Iterator[Parallel]:
    """A word tagged `UNKNOWN` takes the tag of its likeliest partner (Yarowsky and Ngai 2001)."""
    stride = -(-len(corpus) // MOST_PAIRS)
    alignment = Alignment([corpus[number] for number in range(0, len(corpus), stride)])
    for pair in map(corpus.__getitem__, range(len(corpus))):
        tags = tuple(
            pair.english.tags[row.index(max(row))]
            if tag == UNKNOWN and max(row) >= WEAKEST
            else tag
            for tag, row in zip(pair.matrix.tags, alignment(pair), strict=True)
        )
        yield replace(pair, matrix=replace(pair.matrix, tags=tags))
