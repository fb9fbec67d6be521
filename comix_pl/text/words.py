"""Split running text into words, and compare sentences."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import regex

from comix_pl.text.preparation import mended, nfc, shortened

LINK = r"(?:https?://|www\.)\S*[\w/]"  # without the marks that may follow it
JOINED = "\N{WORD JOINER}"  # before a mark that is a token, and has no space before it
_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Cf}]*"
TOKEN = rf"{_WORD}(?:(?:['’]|(?<=\d)[.,:](?=\d)){_WORD})*|(?!\s)\X"
_TOKEN = regex.compile(TOKEN)
_PUNCTUATION = regex.compile(r"[\p{P}\p{Cf}$+<=>^`|~]+")
_QUOTED = regex.compile(r'" (.*?) "')
_NEEDLESS_SPACE = regex.compile(r" (?=[.,?!:;%…\p{Pe}\p{Pf}-])|(?<=[\p{Ps}\p{Pi}¿¡-]) ")
_INVISIBLE = regex.compile(r"\p{Cf}")


def tokenize(text: str) -> list[str]:
    """Words, numbers and single marks. "don't" and "3.5" stay whole; so does an emoji."""
    return [token for token in _TOKEN.findall(text) if _INVISIBLE.sub("", token)]


def detokenize(tokens: Iterable[str]) -> str:
    """Running text, with punctuation against its word."""
    text = _QUOTED.sub(r'"\1"', " ".join(tokens))
    return _NEEDLESS_SPACE.sub("", text)


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `tokenize`'s tokens begins and ends."""
    return [match.span() for match in _TOKEN.finditer(text) if _INVISIBLE.sub("", match[0])]


def from_utf16(text: str, offset: int) -> int:
    """An offset in characters, from one that counts an emoji and the like as two."""
    units = text.encode("utf-16-le", "surrogatepass")
    past_the_end = max(offset - len(units) // 2, 0)
    return len(units[: 2 * offset].decode("utf-16-le", "surrogatepass")) + past_the_end


def bare_words(text: str) -> list[str]:
    """Lower-cased tokens without punctuation. An apostrophe joins; other marks separate."""
    return list(_bare_words(text))


@lru_cache(maxsize=1 << 12)  # scoring asks once for each metric
def _bare_words(text: str) -> tuple[str, ...]:
    tokens = tokenize(nfc(text).lower())
    return tuple(word for token in tokens if (word := _PUNCTUATION.sub("", token)))


def sentence_key(text: str) -> str:
    """Equal for sentences that differ only in case, spacing or punctuation."""
    return "".join(bare_words(text)) or text


def text_keys(text: str) -> set[str]:
    """Its `sentence_key`, and that of what is left once it is mended and loses its addresses.

    Two texts that share one count as the same, so that a retweet cannot give a test text away.
    """
    if (cleaned := shortened(mended(text))) == text:
        return {sentence_key(text)}
    rest = " ".join(word for word in cleaned.split() if word not in ("@", "http"))
    return {sentence_key(text), sentence_key(rest or text)}


def script_shares(texts: Iterable[str]) -> dict[str, float]:
    """Each script's share of the letters, commonest first."""
    scripts: Counter[str] = Counter()
    for character, count in Counter("".join(texts)).items():
        if character.isalpha():
            name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "other")
            scripts[name.split()[0].title()] += count
    return {script: count / scripts.total() for script, count in scripts.most_common()}
