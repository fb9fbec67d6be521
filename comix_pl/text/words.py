"""Split running text into words, and compare sentences."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import regex

from comix_pl.text.preparation import mend_encoding, nfc, shorten_addresses

LINK = r"(?:https?://|www\.)\S*[\w/]"  # a link, without the marks that may follow it
# This is put before a mark that is a token, but is written with no space before it.
JOINED = "\N{WORD JOINER}"
_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\p{Cf}]*"
TOKEN = rf"{_WORD}(?:(?:['’]|(?<=\d)[.,:](?=\d)){_WORD})*|(?!\s)\X"
_TOKEN = regex.compile(TOKEN)
_PUNCTUATION = regex.compile(r"[\p{P}\p{Cf}$+<=>^`|~]+")
_QUOTED = regex.compile(r'" (.*?) "')
_NEEDLESS_SPACE = regex.compile(r" (?=[.,?!:;%…\p{Pe}\p{Pf}-])|(?<=[\p{Ps}\p{Pi}¿¡-]) ")
_INVISIBLE = regex.compile(r"\p{Cf}")


def tokenize(text: str) -> list[str]:
    """Split a text into words, numbers and single marks. "don't", "3.5" and an emoji stay whole."""
    return [token for token in _TOKEN.findall(text) if _INVISIBLE.sub("", token)]


def detokenize(tokens: Iterable[str]) -> str:
    """Join tokens into running text, with punctuation against its word."""
    text = _QUOTED.sub(r'"\1"', " ".join(tokens))
    return _NEEDLESS_SPACE.sub("", text)


def token_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `tokenize`'s tokens begins and ends."""
    return [match.span() for match in _TOKEN.finditer(text) if _INVISIBLE.sub("", match[0])]


def from_utf16(text: str, offset: int) -> int:
    """Convert an offset in UTF-16 units, which count an emoji as two, to one in characters."""
    units = text.encode("utf-16-le", "surrogatepass")
    past_the_end = max(offset - len(units) // 2, 0)
    return len(units[: 2 * offset].decode("utf-16-le", "surrogatepass")) + past_the_end


def bare_words(text: str) -> list[str]:
    """Lower-cased tokens without punctuation. An apostrophe joins; other marks separate."""
    return list(_bare_words(text))


@lru_cache(maxsize=1 << 12)  # scoring asks once for each metric
def _bare_words(text: str) -> tuple[str, ...]:
    words = (_PUNCTUATION.sub("", token) for token in tokenize(nfc(text).lower()))
    return tuple(word for word in words if word)


def sentence_key(text: str) -> str:
    """A key that is equal for sentences that differ only in case, spacing or punctuation."""
    return "".join(bare_words(text)) or text


def text_keys(text: str) -> set[str]:
    """The `sentence_key` of a text, and that of the text mended and without handles and links.

    Two texts that share a key count as the same, so that a retweet cannot give a test text away.
    """
    cleaned = shorten_addresses(mend_encoding(text))
    if cleaned == text:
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
