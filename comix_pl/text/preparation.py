"""The steps that rewrite text before a model's tokenizer sees it.

A model folder lists its steps by name and keeps them for good, so a step must never change.
"""

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import cache

NFC = "nfc"
# WordPiece gives up on a whole word for one unknown character, such as an emoji joined to it.
SPLIT_UNKNOWN = "split-unknown"
MEND = "mend-encoding"
SHORTEN = "shorten-addresses"  # only for classifiers, whose output is not the words themselves
PLAIN_LETTERS = "plain-letters"
ROMANIZE = "romanize:"  # followed by a language's code
HIDE = "hide-identifiers"
HIDE_BUT_HANDLES = "hide-identifiers-but-handles"
TEXT_PREPARATION = (NFC, SPLIT_UNKNOWN, MEND, SHORTEN)  # for every model that is trained now

# Handles in a row. A data set may have spaces around every mark, but after "@ ", a short word is
# more likely no handle.
_HANDLES = re.compile(r"(?:(?<!\w)@(?:\w+| [A-Za-z_]\w{4,})(?: _(?: \w+)?(?!\S))* ?)+")
_LINKS = re.compile(r"\bhttps?(?:://\S+| (?:: )?// ?t (?:\. )?co /(?: \S+)?)|\bwww\.\S+")
_HANDLE = re.compile(r"(?<!\w)@\w+(?:\.\w+)*")
# An address for e-mail, even with spaces around its @, or for payments.
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+(?:@| ?@ (?=[\w-]+\.[A-Za-z]{2}))[\w-]+(?:\.[\w-]+)*")
_OTHER_LINKS = re.compile(
    r"\b[a-z]{2,12}://\S+|\bwww\.\S+|(?<![\w.-])[\w-]+(?:\.[\w-]+)*\.(?:(?:com|org|net)\b|[a-z]{2,6}/)\S*",
    re.IGNORECASE,
)
_LONG_NUMBER = re.compile(r"\d(?:[ .,/()_–-]{0,3}\d){3,}")  # also in groups, as in 482 - 913
# Styled letters that Unicode gives no plain form, and the marks that strike out or underline.
_STYLED_NAME = re.compile(
    r"(?:NEGATIVE \w+ LATIN CAPITAL LETTER|LATIN LETTER SMALL CAPITAL) ([A-Z])"
)
_STROKES = re.compile("[\u0332-\u0338]")


def prepared_text(text: str, steps: Collection[str]) -> str:
    """Rewrite a text by the named steps. Their order is fixed, whatever the order of `steps`.

    `SPLIT_UNKNOWN` rewrites nothing here, and is left to the tokenizer.
    """
    if MEND in steps:
        text = mend_encoding(text)
    if PLAIN_LETTERS in steps:
        text = plain_letters(text)
    for step in steps:
        if step.startswith(ROMANIZE) and not text.isascii():
            text = _romanizer(step.removeprefix(ROMANIZE))(text)
    hides = HIDE in steps or HIDE_BUT_HANDLES in steps
    if hides and SHORTEN in steps:
        # Shortening alone would leave a part of an address, or of @riya.sharma.
        text = _HANDLE.sub("@x", _ADDRESS.sub("x@x", text))
    if SHORTEN in steps:
        text = shorten_addresses(text)
    if NFC in steps:
        text = nfc(text)
    return _identifiers_hidden(text, handles=HIDE in steps) if hides else text


def prepared_word(word: str, steps: Collection[str]) -> str:
    """Rewrite a word as `prepared_text` would, but without the step that could split it."""
    return prepared_text(word, [step for step in steps if step != SHORTEN])


def encoder_steps(romanizer: str | None) -> tuple[str, ...]:
    """The steps for a new model that reads text, and writes none.

    Args:
        romanizer: The language whose native script is written in Latin letters, if any.
    """
    steps = *TEXT_PREPARATION, PLAIN_LETTERS
    return (*steps, ROMANIZE + romanizer) if romanizer else steps


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def mend_encoding(text: str) -> str:
    """Repair a text whose UTF-8 was read as another encoding. Other texts stay as they are."""
    if text.isascii():
        return text
    from ftfy import fix_encoding

    return fix_encoding(text)


def shorten_addresses(text: str) -> str:
    """The text with "@" for each run of handles, and "http" for each link."""
    return _LINKS.sub("http", _HANDLES.sub("@ ", text))


def plain_letters(text: str) -> str:
    """The text with ordinary letters for bold, full-width, circled and other styled letters."""
    if text.isascii():
        return text
    return "".join(map(_plain_letter, unicodedata.normalize("NFKC", _STROKES.sub("", text))))


@cache
def _plain_letter(character: str) -> str:
    styled = _STYLED_NAME.fullmatch(unicodedata.name(character, ""))
    return styled[1].lower() if styled else character


def _identifiers_hidden(text: str, handles: bool) -> str:
    """Keep only the shape of links, addresses, long numbers and, if asked, handles."""
    text = _LINKS.sub("http", _ADDRESS.sub("x@x", text))
    text = _OTHER_LINKS.sub("http", text)
    if handles:
        text = _HANDLE.sub("@", text)
    return numbers_hidden(text)


def numbers_hidden(text: str) -> str:
    """The text with zeros for the digits of each number that has four or more."""
    return _LONG_NUMBER.sub(lambda number: re.sub(r"\d", "0", number[0]), text)


@cache
def _romanizer(language: str) -> Callable[[str], str]:
    from comix_pl.text.romanizing import Romanizer  # at the top, the import would be circular

    return Romanizer(language, native_only=True)
