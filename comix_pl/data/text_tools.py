"""The Python API of `comix_pl.text`: `detect`, `normalize`, `romanize` and `phonetic`.

Each gives one result for a text, and a list of results for a list. `TextTools` builds the language
detector and the normalizer behind the first two from a pair's data on first use, and caches them.
"""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

import regex

from comix_pl.atomic import atomic
from comix_pl.data.catalogue import catalogue
from comix_pl.data.datasets import Located, locate
from comix_pl.data.lexicons import find_lexicon, read_lexicon
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.formats.examples import Examples, Form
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

Texts = str | Iterable[str | None]
Respellings = Sequence[tuple[str, str]]  # texts as they were typed, each with its normal form
Row = TypeVar("Row")

_LINK_OR_WORD = regex.compile(rf"({LINK})|\S+")
_RECIPE = 3  # raise it when either tool is built differently, to have the caches made again
_ENGLISH_USES = 3  # a word that the English text has so often is English
_VETO = 2  # votes against an abbreviation, each time that it is written out as an English word
_ENGLISH_TEXTS = 6000  # for the detector to learn from whole, as tagged text has few without a mix
_ALIKE = 0.4  # the least likeness of a word to its normal form; less, and it is a translation


def detect(
    texts: Texts, *, pair: Name = DEFAULT_PAIR, data_dir: Name = "data", mirror: Name | None = None
) -> Any:
    """Tell the language of each word, and how mixed each text is.

    The first use learns a detector from the pair's data, which is fetched if need be.

    Args:
        texts: A text, or any iterable of texts. Among those, None and NaN count as blank.
        pair: The name of a language pair, or the path of a pair's definition.
        data_dir: The folder that keeps the fetched data and the detector.
        mirror: A folder to copy the data from, instead of downloading it.

    Returns:
        For a text, a dict of its `tokens`; their `tags`, which are the pair's language codes or
        `other`; and its `cmi`, the Code-Mixing Index from 0 to 50. For several, a list of dicts.
    """
    detector = TextTools(load_pair(pair), _store(data_dir, mirror)).detector

    def detect_text(text: str) -> JsonObject:
        tokens = TOKENS.findall(text)
        tags = detector(tokens)
        share = mixed_share(tag for tag in tags if tag != OTHER)
        return {"tokens": tokens, "tags": tags, "cmi": round(100 * share, 2)}

    return _apply(detect_text, texts)


def normalize(
    texts: Texts, *, pair: Name = DEFAULT_PAIR, data_dir: Name = "data", mirror: Name | None = None
) -> Any:
    """Write each word of the matrix language in its commonest spelling, such as nahi for nhi.

    The first use learns a normalizer and a detector from the pair's data, fetched if need be.

    Args:
        texts: A text, or any iterable of texts. Among those, None and NaN count as blank.
        pair: The name of a language pair, or the path of a pair's definition.
        data_dir: The folder that keeps the fetched data and what is learned from it.
        mirror: A folder to copy the data from, instead of downloading it.

    Returns:
        The respelled text, or for several texts a list of them.
    """
    tools = TextTools(load_pair(pair), _store(data_dir, mirror))
    return _apply(partial(tools.normalizer, detector=tools.detector), texts)


def romanize(
    texts: Texts,
    *,
    lang: str = "hi",
    lexicon: Name | None = None,
    data_dir: Name = "data",
    mirror: Name | None = None,
) -> Any:
    """Write text of any script in Latin letters, as people type it. Links stay as they are.

    Args:
        texts: A text, or any iterable of texts. Among those, None and NaN count as blank.
        lang: The code of the text's language, such as `hi` or `bn`.
        lexicon: The catalogue name or the path of a lexicon, whose spellings are preferred to the
            rules. Without one, nothing is downloaded.
        data_dir: The folder that keeps a lexicon from the catalogue.
        mirror: A folder to copy that lexicon from, instead of downloading it.

    Returns:
        The romanized text, or for several texts a list of them.

    Examples:
        >>> romanize("कपड़े नहीं")
        'kapde nahi'
        >>> romanize(["कल meeting है", "घर जाओ"])
        ['kal meeting hai', 'ghar jao']
    """
    romanizer = _romanizer(lang, str(lexicon or ""), _store(data_dir, mirror))

    def romanize_unless_link(match: "regex.Match[str]") -> str:
        link = match[1]
        return link or romanizer(match[0])

    return _apply(partial(_LINK_OR_WORD.sub, romanize_unless_link), texts)


def phonetic(texts: Texts, *, scheme: str = "soundex") -> Any:
    """Write words as phonetic codes, which give the spellings of a word one form.

    Args:
        texts: A text, or any iterable of texts. Among those, None and NaN count as blank.
        scheme: `soundex` for Refined Soundex, or `hinglish`, which keeps the vowels that tell Hindi
            words apart. `hinglish-1` and `hinglish-2` name its versions; the latter is the newest.

    Returns:
        The codes of a text's words with spaces between, or for several texts a list of such
        strings. Punctuation has no code.

    Examples:
        >>> phonetic("nahi nhi nai")
        'N80 N80 N80'
        >>> phonetic(["kya", "kia"], scheme="hinglish")
        ['kia', 'kia']
    """
    return _apply(partial(phonetics.phonetic, scheme=scheme), texts)


def _apply(function: Callable[[str], object], texts: Texts) -> object:
    """Call a function on a text, or on each of several."""
    if isinstance(texts, str):
        return function(texts)
    return list(map(function, as_inputs(texts, ["text"])))


def _store(data_dir: Name, mirror: Name | None) -> Store:
    return Store.of({"data_dir": Path(data_dir).expanduser().absolute(), "mirror": mirror})


@lru_cache(maxsize=4)
def _romanizer(language: str, lexicon: str, store: Store) -> Romanizer:
    return Romanizer(language, read_lexicon(find_lexicon(lexicon, store)) if lexicon else ())


@dataclass(frozen=True)
class TextTools:
    """A pair's detector and normalizer, learned from its sets once and kept in the data folder."""

    pair: Pair
    store: Store

    @cached_property
    def detector(self) -> Detector:
        sets = self.pair.sets
        path = self._cache_file(
            tool="detect",
            needed="tagged",
            set_names=[*sets.tagged, *sets.embedded_text, *sets.respellings, sets.lexicon],
            build=lambda: self.train_detector(self.tagged(sets.tagged), self.respellings()),
        )
        return _load_tool(Detector, path)

    @cached_property
    def normalizer(self) -> Normalizer:
        sets = self.pair.sets
        path = self._cache_file(
            tool="normalize",
            needed="respellings",
            set_names=[
                *sets.tagged,
                *sets.embedded_text,
                *sets.mixed_text,
                *sets.respellings,
                sets.lexicon,
            ],
            build=lambda: self.train_normalizer(self.respellings()),
        )
        return _load_tool(Normalizer, path)

    def train_detector(self, sentences: Sequence[Sentence], respellings: Respellings) -> Detector:
        """Learn a detector from tagged text, and from the pair's English text and lexicon.

        Args:
            sentences: Tagged sentences, as `tagged` returns them.
            respellings: Texts with their normal forms, which show what chat forms stand for.
        """
        tags_in_use = {tag for _, tags in sentences[1:] for tag in tags}
        if not {True, False} <= tags_in_use:
            raise ComixError(
                f"the pair's tagged text lacks the tag {self.pair.matrix} or {self.pair.embedded}: "
                "say under `tags`, in its definition, what the languages are called there"
            )
        english_texts = list(map(TOKENS.findall, self._texts(self.pair.sets.embedded_text)))
        english_counts = Counter(word_of(token) for tokens in english_texts for token in tokens)
        is_matrix_word = {word_of(spelling): True for _, spelling, _ in self.lexicon}
        is_matrix_word |= dict.fromkeys(english_counts, False)
        is_matrix_word.pop("", None)

        # Automatic tags, such as HingLID's, call chat forms like kr and h English.
        chat_forms = _abbreviations(respellings, english_counts) if english_counts else set()
        mended = [_tag_as_matrix(sentence, chat_forms) for sentence in sentences]
        unmixed = [(tokens, [False] * len(tokens)) for tokens in english_texts[:_ENGLISH_TEXTS]]
        languages = [self.pair.embedded, self.pair.matrix]
        return Detector.train(languages, [*mended, *unmixed], is_matrix_word)

    def train_normalizer(self, respellings: Respellings) -> Normalizer:
        """Learn a normalizer from respellings, and from the pair's mixed text and lexicon."""
        detector = self.detector
        texts = [*(typed for typed, _ in respellings), *self._texts(self.pair.sets.mixed_text)]
        tagged = [tokens for tokens, _ in self.tagged(self.pair.sets.tagged)]
        spelling_counts = Counter[str]()
        for tokens in [*map(TOKENS.findall, texts), *tagged]:
            for token, tag in zip(tokens, detector(tokens), strict=True):
                if tag == self.pair.matrix and token.isalpha():
                    spelling_counts[token.lower()] += 1
        native_words: Meanings = defaultdict(Counter)
        for word, spelling, count in self.lexicon:
            native_words[spelling.lower()][word] += count
        return Normalizer.train(spelling_counts, [self.meanings(respellings), native_words])

    def meanings(self, respellings: Respellings) -> Meanings:
        """Count how often each spelling in the matrix language stands for each normal form."""
        counts: Meanings = defaultdict(Counter)
        for typed, normal in _aligned(respellings):
            for spelling, word, tag in zip(typed, normal, self.detector(typed), strict=True):
                is_matrix = tag == self.pair.matrix
                if is_matrix and SequenceMatcher(None, spelling, word).ratio() >= _ALIKE:
                    counts[spelling][word] += 1
        return counts

    def tagged(self, names: Sequence[str]) -> list[Sentence]:
        """Read the sets' training sentences: tokens, and whether each is of the matrix language."""
        return [
            (example.tokens, list(map(self.pair.is_matrix, example.tags)))
            for example in self._examples(names, LANGUAGE_TAGS)
        ]

    def respellings(self) -> list[tuple[str, str]]:
        """Read the pair's texts that come with a normal form."""
        examples = self._examples(self.pair.sets.respellings, RESPELLINGS)
        return [(example.source, example.target) for example in examples]

    @cached_property
    def lexicon(self) -> list[tuple[str, str, int]]:
        """The entries of the pair's lexicon, if it has one: native word, spelling and count."""
        name = self.pair.sets.lexicon
        return list(read_lexicon(find_lexicon(name, self.store))) if name else []

    def _locate(self, name: str) -> Located:
        return locate(name, None, self.store, Reading(flags=None))

    def _examples(self, names: Sequence[str], form: Form[Row]) -> Iterator[Row]:
        for located in map(self._locate, names):
            for source in located.training_sources:
                yield from Examples(source, form, located.reading)

    def _texts(self, names: Sequence[str]) -> Iterator[str]:
        for located in map(self._locate, names):
            for source in located.training_sources:
                yield from read_texts(source, located.reading)

    def _cache_file(
        self,
        tool: str,
        needed: str,
        set_names: Sequence[str | None],
        build: Callable[[], Detector | Normalizer],
    ) -> Path:
        """Return the JSON file that holds a tool, after building the tool if it is not there yet.

        Args:
            tool: `detect` or `normalize`, for the file's name and for messages.
            needed: The field of the pair's sets that the tool cannot do without.
            set_names: All the sets that it learns from. None stands for one that the pair lacks.
            build: A function that learns the tool.
        """
        if not getattr(self.pair.sets, needed):
            raise ComixError(
                f"{self.pair.name} has no data to {tool} with. Name some under sets.{needed} in a "
                "definition of the pair, and give that file as --pair"
            )
        entries = catalogue().sets
        names = [name for name in set_names if name]
        contents = [name if name in entries else self._locate(name).key for name in names]
        key = digest([_RECIPE, contents, self.pair.languages, self.pair.tags])[:16]
        path = self.store.prepared / "text" / f"{tool}-{self.pair.name}-{key}.json"
        if path.exists():
            return path

        public = [name for name in names if name in entries]
        try:
            for name in public:
                self.store.fetch_set(name)
        except ComixError as error:
            needs = f"{tool} needs the sets that `comix data {' '.join(public)}` fetches"
            raise ComixError(f"{needs}: {error}") from error
        with_licences = [
            f"{name} (licence: {entries[name].licence})" if name in entries else name
            for name in names
        ]
        log.info("learning once to %s, from %s", tool, ", ".join(with_licences))
        with atomic(path) as draft:
            draft.write_text(json.dumps(asdict(build())))
        return path


@lru_cache(maxsize=8)
def _load_tool(tool_class: type[Detector | Normalizer], path: Path) -> Any:
    try:
        return tool_class(**json.loads(path.read_bytes()))
    except (TypeError, ValueError) as error:
        raise ComixError(f"{path} is damaged; delete it to have it made again") from error


def _aligned(respellings: Respellings) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the words of a text and of its normal form, wherever the two have equally many."""
    pairs = ((bare_words(typed), bare_words(normal)) for typed, normal in respellings)
    return ((typed, normal) for typed, normal in pairs if len(typed) == len(normal))


def _abbreviations(respellings: Respellings, english_counts: Counter[str]) -> set[str]:
    """Spellings with no vowel that are mostly written out as a word which English text lacks."""
    votes = Counter[str]()
    for typed, normal in _aligned(respellings):
        for spelling, word in zip(typed, normal, strict=True):
            if spelling != word and set(spelling).isdisjoint("aeiou"):
                votes[spelling] += 1 if english_counts[word] < _ENGLISH_USES else -_VETO
    return {spelling for spelling, count in votes.items() if count > 1}


def _tag_as_matrix(sentence: Sentence, words: set[str]) -> Sentence:
    """Move these lower-case words to the matrix language, where they are tagged as English."""
    tokens, tags = sentence
    return tokens, [
        True if token.lower() in words and tag is False else tag
        for token, tag in zip(tokens, tags, strict=True)
    ]
