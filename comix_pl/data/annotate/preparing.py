"""Tag and romanize parallel text once: in chunks, on every core, and going on where it stopped.

If the matrix language has no tagger, its words take the POS tags of the English words that they
align with.
"""

import json
import logging
import math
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
from comix_pl.formats.examples.bitext import Side, parallel_text, text_of
from comix_pl.hashing import digest, sha256
from comix_pl.logs import progress
from comix_pl.text.mixing.alignment import LEAST_STRENGTH, MOST_PAIRS, Alignment
from comix_pl.text.pairs import Pair
from comix_pl.text.pos import Tagger
from comix_pl.text.romanizing import Romanizer
from comix_pl.text.words import tokenize

log = logging.getLogger(__name__)

UNKNOWN = "X"  # the POS tag of a word that nothing has tagged
_RECIPE = 4  # raise it when reading, tokenizing or romanizing changes, to have caches made again
_CHUNK = 500  # pairs
_CHUNKS_PER_WORKER = 10  # fewer would not repay a worker's start


class Survey(NamedTuple):
    """How many pairs a corpus has, how many rows are left out, and which languages lack tags."""

    pairs: int
    unusable: int
    untagged: list[str]


class Preparation:
    """One parallel corpus on its way into the cache.

    Args:
        located: The corpus's files.
        pair: Its languages.
        store: The data folder, which has the taggers and gets the prepared file.
        lexicon: A file of spellings for the romanizer to prefer to its rules.
        only: The numbers of the pairs to prepare, if not all are.
    """

    def __init__(
        self,
        located: Located,
        pair: Pair,
        store: Store,
        lexicon: Path | None,
        only: Sequence[int] | None = None,
    ) -> None:
        self._located = located
        self._pair = pair
        self._store = store
        self._lexicon = lexicon
        self._only = only

    def run(self) -> Path:
        """Return the prepared file, after making it if it is not there yet."""
        path = self._path
        if not path.exists():
            with self._lock(path.stem):
                if not path.exists():
                    self._make(path)
        return path

    def pairs(self, numbers: Sequence[int]) -> Iterator[Parallel]:
        """The prepared pairs with these ascending numbers. Others are tagged only if need be."""
        if not numbers:
            return
        if len(numbers) == self.survey.pairs or self._path.exists() or self._projects_tags:
            corpus = PreparedCorpus.open(self.run())
            yield from map(corpus.__getitem__, numbers)
        else:
            part = Preparation(self._located, self._pair, self._store, self._lexicon, numbers)
            corpus = PreparedCorpus.open(part.run())
            yield from map(corpus.__getitem__, range(len(numbers)))

    def rows(self) -> Iterator[tuple[Side, Side]]:
        """English and matrix sentences, as the files have them."""
        rows = chain.from_iterable(self._readers())
        if self._only is None:
            return rows
        wanted = set(self._only)
        return (row for number, row in enumerate(rows) if number in wanted)

    def english(self) -> Iterator[str]:
        return (text_of(english) for english, _ in self.rows())

    @property
    def _path(self) -> Path:
        key = self.key if self._only is None else digest([self.key, self._only])
        return self._store.prepared / f"parallel-{key[:16]}.arrow"

    @property
    def _size(self) -> int:
        return self.survey.pairs if self._only is None else len(self._only)

    @cached_property
    def key(self) -> str:
        """A hash that changes with anything that the prepared text depends on."""
        lexicon = list(read_lexicon(self._lexicon)) if self._lexicon else None
        taggers = {name: tagger_key(name, self._store) for name in self._languages_to_tag}
        return digest([self._pair.romanizer, lexicon, self._content, taggers, self._projects_tags])

    @cached_property
    def survey(self) -> Survey:
        """Read the whole corpus, to find a bad file before hours of tagging. The answer is kept."""
        name = digest([self._content, self._pair.settings])[:16]
        path = self._store.prepared / "surveys" / f"{name}.json"
        if not path.exists():
            languages = (self._pair.embedded, self._pair.matrix)
            pairs = 0
            unusable = 0
            untagged = set[str]()
            for reader in self._readers():
                for row in progress(reader, desc="checking", unit="pair", delay=2, leave=False):
                    sides = zip(languages, row, strict=True)
                    untagged.update(language for language, side in sides if isinstance(side, str))
                    pairs += 1
                unusable += reader.unusable
            with atomic(path) as draft:
                draft.write_text(json.dumps([pairs, unusable, sorted(untagged)]))
        return Survey(*json.loads(path.read_text()))

    def _readers(self) -> Iterator[Examples[tuple[Side, Side]]]:
        form = parallel_text(self._pair)
        return (Examples(source, form, self._located.reading) for source in self._located.sources)

    @cached_property
    def _content(self) -> list[object]:
        """What tells this corpus, as it is read, from any other."""
        hashes = [list(map(sha256, source)) for source in self._located.sources]
        return [_RECIPE, hashes, self._located.reading.settings]

    @cached_property
    def _projects_tags(self) -> bool:
        """Whether the matrix side lacks both tags and a tagger, and so takes the English tags."""
        pair = self._pair
        is_untagged = pair.matrix in self.survey.untagged
        return is_untagged and not has_tagger(pair.matrix, self._store, pair.stock_tagger)

    @property
    def _languages_to_tag(self) -> list[str]:
        """The languages that a tagger is needed for."""
        if self._projects_tags:
            return [language for language in self.survey.untagged if language != self._pair.matrix]
        return self.survey.untagged

    @cached_property
    def _taggers(self) -> tuple[tuple[str, Path | None], ...]:
        """Each language that has untagged text, with its tagger; None is Stanza's stock one."""
        models = {language: self._store.tagger(language) for language in self._languages_to_tag}
        for language, model in models.items():
            with self._lock(f"tagger-{language}"):
                if self._store.mirror and not model.exists():
                    log.info("a mirror folder has no stock taggers: training one for %s", language)
                    train_catalogue_tagger(language, self._store)
        return tuple(
            (name, model.absolute() if model.exists() else None) for name, model in models.items()
        )

    def _lock(self, name: str) -> AbstractContextManager[None]:
        """A lock, so that one of several processes does the work and the others wait for it."""
        return locked(self._store.prepared / ".unfinished" / f"{name}.lock")

    def _make(self, path: Path) -> None:
        """Prepare the corpus as a file for each chunk, and then join those into `path`."""
        for language, model in self._taggers:
            log.info("tagging %s with %s", language, model or "Stanza's stock model")
        work = self._store.prepared / ".unfinished" / path.stem
        starts = range(0, self._size, _CHUNK)
        files = [work.absolute() / f"{start}.arrow" for start in starts]
        self._prepare_chunks(files)

        tables: Iterable[pyarrow.Table]
        if self._projects_tags:
            log.info("%s has no tagger, so its words take their partners' tags", self._pair.matrix)
            tables = [PreparedCorpus.of(project_tags(PreparedCorpus.open(*files))).table]
        else:
            tables = (pyarrow.ipc.open_file(file.read_bytes()).read_all() for file in files)
        with atomic(path) as draft, pyarrow.ipc.new_file(str(draft), SCHEMA) as writer:
            for table in tables:
                writer.write_table(table)
        shutil.rmtree(work)

    def _prepare_chunks(self, files: Sequence[Path]) -> None:
        """Write each chunk's file that an earlier try has not left, on several cores if it pays."""
        recipe = _Recipe(
            key=self.key,
            languages=(self._pair.embedded, self._pair.matrix),
            romanizer=self._pair.romanizer,
            lexicon=self._lexicon.absolute() if self._lexicon else None,
            taggers=self._taggers,
        )
        missing = {file for file in files if not file.exists()}
        if len(missing) < len(files):
            log.info("resuming: %d of %d chunks are left to prepare", len(missing), len(files))
        rows = self.rows()
        chunks = ((file, list(islice(rows, _CHUNK))) for file in files)
        tasks = (
            joblib.delayed(_prepare)(recipe, file, chunk)
            for file, chunk in chunks
            if file in missing
        )
        workers = max(min(joblib.cpu_count(), len(missing) // _CHUNKS_PER_WORKER), 1)
        if workers > 1 and any(model is None for _, model in self._taggers):
            _tools(recipe)  # downloads the stock taggers, which the workers would all do at once
        pairs = self._size
        done = min((len(files) - len(missing)) * _CHUNK, pairs)
        with progress(desc="preparing", total=pairs, initial=done, unit="pair") as bar:
            for count in joblib.Parallel(workers, return_as="generator", batch_size=1)(tasks):
                bar.update(count)
        _tools.cache_clear()
        if workers > 1:  # the workers would otherwise hold their taggers while training begins
            get_reusable_executor(reuse=True).shutdown()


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
    """Load the romanizer and the taggers by language, once in each process."""
    spellings = read_lexicon(recipe.lexicon) if recipe.lexicon else ()
    taggers = {language: Tagger(language, model) for language, model in recipe.taggers}
    return Romanizer(recipe.romanizer, spellings), taggers


def _prepare(recipe: _Recipe, file: Path, rows: Sequence[tuple[Side, Side]]) -> int:
    """Tag and romanize a chunk of rows, write it to `file`, and return how many it has."""
    romanize, taggers = _tools(recipe)
    embedded_language, matrix_language = recipe.languages
    english = _tag([side for side, _ in rows], taggers.get(embedded_language))
    # Tag the native script first; romanizing word by word keeps the tags attached.
    matrix = _tag([side for _, side in rows], taggers.get(matrix_language))
    vocabulary = {word for sentence in matrix for word in sentence.words}
    spelled = {word: romanize(word) for word in vocabulary}
    columns = [
        [[spelled[word] for word in sentence.words] for sentence in matrix],
        [sentence.tags for sentence in matrix],
        [sentence.words for sentence in english],
        [sentence.tags for sentence in english],
    ]
    with atomic(file) as draft, pyarrow.ipc.new_file(str(draft), SCHEMA) as writer:
        writer.write_batch(pyarrow.record_batch(columns, schema=SCHEMA))
    return len(rows)


def _tag(sides: Sequence[Side], tagger: Tagger | None) -> list[Tagged]:
    """Tag the sentences that are plain text, in one batch. With no tagger, words are `UNKNOWN`."""
    plain = [tuple(tokenize(side) or [side]) for side in sides if isinstance(side, str)]
    tags = [(UNKNOWN,) * len(words) for words in plain] if tagger is None else tagger(plain)
    newly_tagged = map(Tagged, plain, tags)
    return [next(newly_tagged) if isinstance(side, str) else side for side in sides]


def project_tags(corpus: PreparedCorpus) -> Iterator[Parallel]:
    """Give each `UNKNOWN` matrix word its likeliest partner's tag (Yarowsky and Ngai 2001)."""
    stride = math.ceil(len(corpus) / MOST_PAIRS)
    alignment = Alignment([corpus[number] for number in range(0, len(corpus), stride)])
    for number in range(len(corpus)):
        pair = corpus[number]
        tags = []
        for tag, strengths in zip(pair.matrix.tags, alignment(pair), strict=True):
            if tag == UNKNOWN and max(strengths) >= LEAST_STRENGTH:
                tag = pair.english.tags[strengths.index(max(strengths))]
            tags.append(tag)
        yield replace(pair, matrix=replace(pair.matrix, tags=tuple(tags)))
