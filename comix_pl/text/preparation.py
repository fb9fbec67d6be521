"""What is done to text before a model's tokenizer sees it.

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

# Some sets have spaces around every mark. After "@ ", a short word is more likely no handle.
_HANDLES = re.compile(r"(?:(?<!\w)@(?:\w+| [A-Za-z_]\w{4,})(?: _(?: \w+)?(?!\S))* ?)+")
_LINKS = re.compile(r"\bhttps?(?:://\S+| (?:: )?// ?t (?:\. )?co /(?: \S+)?)|\bwww\.\S+")


_HANDLE = re.compile(r"(?<!\w)@\w+(?:\.\w+)*")
# For e-mail, even with spaces around its @, or for payments.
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


def encoder_steps(romanizer: str | None) -> tuple[str, ...]:
    """The steps for a new model that reads text, and writes none.

    Args:
        romanizer: The language whose native script is written in Latin letters, if any.
    """
    steps = *TEXT_PREPARATION, PLAIN_LETTERS
    return (*steps, ROMANIZE + romanizer) if romanizer else steps


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def mended(text: str) -> str:
    """As it was before its UTF-8 was read as another encoding, if that happened."""
    if text.isascii():
        return text
    from ftfy import fix_encoding

    return fix_encoding(text)


def shortened(text: str) -> str:
    """With "@" for each run of handles, and "http" for each link."""
    return _LINKS.sub("http", _HANDLES.sub("@ ", text))


def plain_letters(text: str) -> str:
    """With ordinary letters for bold, full-width, circled and other styled ones."""
    if text.isascii():
        return text
    return "".join(map(_plain_letter, unicodedata.normalize("NFKC", _STROKES.sub("", text))))


@cache
def _plain_letter(character: str) -> str:
    styled = _STYLED_NAME.fullmatch(unicodedata.name(character, ""))
    return styled[1].lower() if styled else character


def identifiers_hidden(text: str, handles: bool = True) -> str:
    """With a shape for each link, address, handle and number of four or more digits."""
    text = _LINKS.sub("http", _ADDRESS.sub("x@x", text))
    text = _OTHER_LINKS.sub("http", text)
    if handles:
        text = _HANDLE.sub("@", text)
    return numbers_hidden(text)


def numbers_hidden(text: str) -> str:
    """With zeros for the digits of each number that has four or more."""
    return _LONG_NUMBER.sub(lambda number: re.sub(r"\d", "0", number[0]), text)


@cache
def _romanizer(language: str) -> Callable[[str], str]:
    from comix_pl.text.romanizing import Romanizer  # which is built on this module

    return Romanizer(language, native_only=True)


def prepared_text(text: str, steps: Collection[str]) -> str:
    """A text or a word after those of the `steps` that rewrite it."""
    if MEND in steps:
        text = mended(text)
    if PLAIN_LETTERS in steps:
        text = plain_letters(text)
    for step in steps:
        if step.startswith(ROMANIZE) and not text.isascii():
            text = _romanizer(step.removeprefix(ROMANIZE))(text)
    hides = HIDE in steps or HIDE_BUT_HANDLES in steps
    if hides and SHORTEN in steps:  # which would leave a part of an address, or of @riya.sharma
        text = _HANDLE.sub("@x", _ADDRESS.sub("x@x", text))
    if SHORTEN in steps:
        text = shortened(text)
    if NFC in steps:
        text = nfc(text)
    return identifiers_hidden(text, handles=HIDE in steps) if hides else text


def prepared_word(word: str, steps: Collection[str]) -> str:
    """As `prepared_text`, for a word that must stay one word."""
    return prepared_text(word, [step for step in steps if step != SHORTEN])
