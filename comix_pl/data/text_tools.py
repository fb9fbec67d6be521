"""The functions of `comix_pl.text`. Each gives a result for a text, and a list for a list.

Build a pair's language detector and its normalizer from data on first use, and cache them.
"""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import regex

from comix_pl.atomic import atomic
from comix_pl.data.catalogue import catalogue
from comix_pl.data.datasets import Located, locate
from comix_pl.data.lexicons import find_lexicon, read_lexicon
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.formats.examples import Examples
from comix_pl.formats.examples.bitext import RESPELLINGS
from comix_pl.formats.examples.texts import read_texts
from comix_pl.formats.examples.tokens import LANGUAGE_TAGS
from comix_pl.formats.inputs import as_inputs
from comix_pl.formats.reading import Reading
from comix_pl.hashing import digest
from comix_pl.metrics.mixing import mixed_share
from comix_pl.text import phonetics
from comix_pl.text.detecting import OTHER, TOKENS, Detector, Sentence, word_of
from comix_pl.text.normalizing import Meanings, Normalizer
from comix_pl.text.pairs import DEFAULT_PAIR, Pair, load_pair
from comix_pl.text.romanizing import Romanizer
from comix_pl.text.words import LINK, bare_words
from comix_pl.types import JsonObject, Name

log = logging.getLogger(__name__)

_UNLINKED = regex.compile(rf"({LINK})|\S+")
Texts = str | Iterable[str | None]


def detect(
    texts: Texts, *, pair: Name = DEFAULT_PAIR, data_dir: Name = "data", mirror: Name | None = None
) -> Any:
    """`tokens`; their `tags`, which are the pair's language codes or `other`; and the `cmi`."""
    detector = TextTools(load_pair(pair), _store(data_dir, mirror)).detector

    def one(text: str) -> JsonObject:
        tags = detector(tokens := TOKENS.findall(text))
        share = mixed_share(tag for tag in tags if tag != OTHER)
        return {"tokens": tokens, "tags": tags, "cmi": round(100 * share, 2)}

    return _each(one, texts)


def normalize(
    texts: Texts, *, pair: Name = DEFAULT_PAIR, data_dir: Name = "data", mirror: Name | None = None
) -> Any:
    """With each word of the matrix language in its commonest spelling."""
    tools = TextTools(load_pair(pair), _store(data_dir, mirror))
    return _each(partial(tools.normalizer, detector=tools.detector), texts)


def romanize(
    texts: Texts,
    *,
    lang: str = "hi",
    lexicon: Name | None = None,
    data_dir: Name = "data",
    mirror: Name | None = None,
) -> Any:
    """In Latin letters, as people type them. Links stay as they are."""
    rewrite = _romanizer(lang, str(lexicon or ""), _store(data_dir, mirror))
    return _each(partial(_UNLINKED.sub, lambda found: found[1] or rewrite(found[0])), texts)


def phonetic(texts: Texts, *, scheme: str = "soundex") -> Any:
    """The codes of the words, with spaces between."""
    return _each(partial(phonetics.phonetic, scheme=scheme), texts)


def _each(function: Callable[[str], object], texts: Texts) -> object:
    if isinstance(texts, str):
        return function(texts)
    return list(map(function, as_inputs(texts, ["text"])))


def _store(data_dir: Name, mirror: Name | None) -> Store:
    return Store.of({"data_dir": Path(data_dir).absolute(), "mirror": mirror})


@lru_cache(maxsize=4)
def _romanizer(language: str, lexicon: str, store: Store) -> Romanizer:
    return Romanizer(language, read_lexicon(find_lexicon(lexicon, store)) if lexicon else ())


_RECIPE = 3  # raise it when either is built differently, to have the caches made again
_ENGLISH_USES, _VETO = 3, 2  # a word with so many is English, and then counts so much against
_ENGLISH_TEXTS = 6000  # that the detector learns from whole, as tagged text has few without a mix
_ALIKE = 0.4  # the least likeness of a word to its normal form; less, and it is a translation


@dataclass(frozen=True)
class TextTools:
    pair: Pair
    store: Store

    @cached_property
    def detector(self) -> Detector:
        sets = self.pair.sets
        names = [*sets.tagged, *sets.embedded_text, *sets.respellings, sets.lexicon]
        build = lambda: self.train_detector(self.tagged(sets.tagged), self.respellings())  # noqa: E731
        return _opened(Detector, self._cached("detect", "tagged", names, build))

    @cached_property
    def normalizer(self) -> Normalizer:
        sets = self.pair.sets
        names = [
            *sets.tagged,
            *sets.embedded_text,
            *sets.mixed_text,
            *sets.respellings,
            sets.lexicon,
        ]
        build = lambda: self.train_normalizer(self.respellings())  # noqa: E731
        return _opened(Normalizer, self._cached("normalize", "respellings", names, build))

    def tagged(self, names: Sequence[str]) -> list[Sentence]:
        """The sets' training sentences."""
        rows = (e for name in names for e in self._examples(name, LANGUAGE_TAGS))
        return [(e.tokens, list(map(self.pair.is_matrix, e.tags))) for e in rows]

    def train_detector(
        self, sentences: Sequence[Sentence], respellings: Sequence[tuple[str, str]]
    ) -> Detector:
        if not {True, False} <= {tag for _, tags in sentences[1:] for tag in tags}:
            raise ComixError(
                f"the pair's tagged text lacks the tag {self.pair.matrix} or {self.pair.embedded}: "
                "say under `tags`, in its definition, what the languages are called there"
            )
        texts = list(map(TOKENS.findall, self._texts(self.pair.sets.embedded_text)))
        english = Counter(word_of(token) for tokens in texts for token in tokens)
        listed = {word_of(spelling): True for _, spelling, _ in self.lexicon}
        listed |= dict.fromkeys(english, False)
        listed.pop("", None)
        # Automatic tags, such as HingLID's, call chat forms like kr and h English.
        short = _abbreviations(respellings, english) if english else set()
        mended: list[Sentence] = [
            (
                tokens,
                [
                    True if t.lower() in short and tag is False else tag
                    for t, tag in zip(tokens, tags, strict=True)
                ],
            )
            for tokens, tags in sentences
        ]
        unmixed = [(tokens, [False] * len(tokens)) for tokens in texts[:_ENGLISH_TEXTS]]
        return Detector.train([self.pair.embedded, self.pair.matrix], [*mended, *unmixed], listed)

    def respellings(self) -> list[tuple[str, str]]:
        """Texts, each with its normal form."""
        rows = (e for name in self.pair.sets.respellings for e in self._examples(name, RESPELLINGS))
        return [(example.source, example.target) for example in rows]

    def train_normalizer(self, respellings: Sequence[tuple[str, str]]) -> Normalizer:
        counts, detector = Counter[str](), self.detector
        texts = [*(text for text, _ in respellings), *self._texts(self.pair.sets.mixed_text)]
        tagged = (tokens for tokens, _ in self.tagged(self.pair.sets.tagged))
        for tokens in [*map(TOKENS.findall, texts), *tagged]:
            pairs = zip(tokens, detector(tokens), strict=True)
            counts.update(t.lower() for t, tag in pairs if tag == self.pair.matrix and t.isalpha())
        by_script: Meanings = defaultdict(Counter)
        for word, spelling, count in self.lexicon:
            by_script[spelling.lower()][word] += count
        return Normalizer.train(counts, [self.meanings(respellings), by_script])

    def meanings(self, respellings: Sequence[tuple[str, str]]) -> Meanings:
        found: Meanings = defaultdict(Counter)
        for typed, normal in _aligned(respellings):
            for spelling, word, tag in zip(typed, normal, self.detector(typed), strict=True):
                if (
                    tag == self.pair.matrix
                    and SequenceMatcher(None, spelling, word).ratio() >= _ALIKE
                ):
                    found[spelling][word] += 1
        return found

    @cached_property
    def lexicon(self) -> list[tuple[str, str, int]]:
        name = self.pair.sets.lexicon
        return list(read_lexicon(find_lexicon(name, self.store))) if name else []

    def _locate(self, name: str) -> Located:
        return locate(name, None, self.store, Reading(flags=None))

    def _examples(self, name: str, form: Any) -> Iterator[Any]:
        located = self._locate(name)
        for source in located.training_sources:
            yield from Examples(source, form, located.reading)

    def _texts(self, names: Sequence[str]) -> Iterator[str]:
        for located in map(self._locate, names):
            for source in located.training_sources:
                yield from read_texts(source, located.reading)

    def _cached(
        self, tool: str, needed: str, listed: Sequence[str | None], build: Callable[[], Any]
    ) -> Path:
        """`needed` is the field of the pair's sets that it cannot do without."""
        if not getattr(self.pair.sets, needed):
            raise ComixError(
                f"{self.pair.name} has no data to {tool} with. Name some under sets.{needed} in a "
                "definition of the pair, and give that file as --pair"
            )
        sets, names = catalogue().sets, list(filter(None, listed))
        contents = [name if name in sets else self._locate(name).key for name in names]
        key = digest([_RECIPE, contents, self.pair.languages, self.pair.tags])[:16]
        path = self.store.prepared / "text" / f"{tool}-{self.pair.name}-{key}.json"
        if not path.exists():
            public = [name for name in names if name in sets]
            try:
                for name in public:
                    self.store.fetch_set(name)
            except ComixError as error:
                needs = f"{tool} needs the sets that `comix data {' '.join(public)}` fetches"
                raise ComixError(f"{needs}: {error}") from error
            terms = (f"{n} (licence: {sets[n].licence})" if n in sets else n for n in names)
            log.info("learning once to %s, from %s", tool, ", ".join(terms))
            with atomic(path) as draft:
                draft.write_text(json.dumps(asdict(build())))
        return path


@lru_cache(maxsize=8)
def _opened(kind: Callable[..., Any], path: Path) -> Any:
    try:
        return kind(**json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise ComixError(f"{path} is damaged; delete it to have it made again") from error


def _aligned(respellings: Iterable[tuple[str, str]]) -> Iterator[tuple[list[str], list[str]]]:
    """The words of the texts that have as many as their normal forms."""
    pairs = ((bare_words(typed), bare_words(normal)) for typed, normal in respellings)
    return ((typed, normal) for typed, normal in pairs if len(typed) == len(normal))


def _abbreviations(respellings: Iterable[tuple[str, str]], english: Counter[str]) -> set[str]:
    """Spellings with no vowel that are mostly written out as a word which English text lacks."""
    votes = Counter[str]()
    for typed, normal in _aligned(respellings):
        for spelling, word in zip(typed, normal, strict=True):
            if spelling != word and not set(spelling) & set("aeiou"):
                votes[spelling] += 1 if english[word] < _ENGLISH_USES else -_VETO
    return {spelling for spelling, count in votes.items() if count > 1}
