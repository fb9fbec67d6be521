"""Stand-ins for a `transformers` tokenizer, with the three members that `WordTokenizer` uses."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

SETTINGS, PIPELINE, SENTENCEPIECE = "subwords.json", "tokenizer.json", "sentencepiece.model"


class Pipeline:
    def __init__(self, folder: Path, unknown: int | None, special: Sequence[int]) -> None:
        self.unk_token_id, self._special = unknown, set(special)
        self._tokenizer = Tokenizer.from_file(str(folder / PIPELINE))
        self._tokenizer.encode_special_tokens = True

    def encode(self, text: str, **_: bool) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def decode(self, ids: Sequence[int], **_: bool) -> str:
        return self._tokenizer.decode([own for own in ids if own not in self._special])


class Renumbered:
    """Marian and M2M100 cut text with sentencepiece, and give the `pieces` their own numbers."""

    def __init__(
        self, folder: Path, unknown: int, special: Sequence[int], pieces: dict[str, int]
    ) -> None:
        self.unk_token_id, self._ids = unknown, pieces
        self._pieces = {own: piece for piece, own in pieces.items() if own not in special}
        self._model = SentencePieceProcessor(model_proto=(folder / SENTENCEPIECE).read_bytes())

    def encode(self, text: str, **_: bool) -> list[int]:
        pieces = self._model.encode(text, out_type=str)
        return [self._ids.get(own, self.unk_token_id) for own in pieces]

    def decode(self, ids: Sequence[int], **_: bool) -> str:
        return "".join(self._pieces.get(own, "") for own in ids).replace("▁", " ")


def open_subwords(folder: Path) -> Any:
    settings = json.loads((folder / SETTINGS).read_bytes())
    return (Renumbered if "pieces" in settings else Pipeline)(folder, **settings)
