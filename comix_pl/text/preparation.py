"""What is done to text before a model's tokenizer sees it.

A model folder lists its steps by name and keeps them for good, so a step must never change.
"""

import unicodedata

NFC = "nfc"
# WordPiece gives up on a whole word for one unknown character, such as an emoji joined to it.
SPLIT_UNKNOWN = "split-unknown"
TEXT_PREPARATION = (NFC, SPLIT_UNKNOWN)  # for the models that are trained now


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
