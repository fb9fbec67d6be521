"""The functions of `comix_pl.text`. Each gives a result for a text, and a list for a list."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import regex

from comix_pl.corpora.lexicons import find_lexicon, read_lexicon
from comix_pl.corpora.store import Store
from comix_pl.corpora.text_tools import TextTools
from comix_pl.formats.inputs import as_inputs
from comix_pl.metrics.mixing import mixed_share
from comix_pl.text import phonetics
from comix_pl.text.detecting import OTHER, TOKENS
from comix_pl.text.pairs import DEFAULT_PAIR, load_pair
from comix_pl.text.romanizing import Romanizer
from comix_pl.text.words import LINK
from comix_pl.types import JsonObject

_UNLINKED = regex.compile(rf"({LINK})|\S+")
Texts = str | Iterable[str | None]
Name = str | PathLike[str]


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
