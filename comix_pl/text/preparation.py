"""What is done to text before a model's tokenizer sees it.

A model folder lists its steps by name and keeps them for good, so a step must never change.
"""

import re
import unicodedata
from collections.abc import Collection

NFC = "nfc"
# WordPiece gives up on a whole word for one unknown character, such as an emoji joined to it.
SPLIT_UNKNOWN = "split-unknown"
MEND = "mend-encoding"
SHORTEN = "shorten-addresses"  # only for classifiers, whose output is not the words themselves
TEXT_PREPARATION = (NFC, SPLIT_UNKNOWN, MEND, SHORTEN)  # for the models that are trained now

# Some sets have spaces around every mark. After "@ ", a short word is more likely no handle.
_HANDLES = re.compile(r"(?:(?<!\w)@(?:\w+| [A-Za-z_]\w{4,})(?: _(?: \w+)?(?!\S))* ?)+")
_LINKS = re.compile(r"\bhttps?(?:://\S+| (?:: )?// ?t (?:\. )?co /(?: \S+)?)|\bwww\.\S+")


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


def prepared_text(text: str, steps: Collection[str]) -> str:
    """What a classifier does before it cuts a text into words."""
    text = mended(text) if MEND in steps else text
    return shortened(text) if SHORTEN in steps else text
