"""An export's settings, and what its models share on every runtime.

Stand-ins for a `transformers` tokenizer, with the three members that `WordTokenizer` uses.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NoReturn, Self

from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from comix_pl.errors import ComixError
from comix_pl.prediction.linear import Blend
from comix_pl.prediction.model import HeadConfig, Sentences
from comix_pl.prediction.search import Decoding
from comix_pl.prediction.special_tokens import SpecialTokens
from comix_pl.prediction.tokenizer import PhoneticTokenizer, WordTokenizer
from comix_pl.runs import EXPORT, Run
from comix_pl.types import JsonObject

Precision = Literal["int8", "float32"]


@dataclass(frozen=True)
class Export:
    """`export.json`: what the model's `transformers` config said, and how it was exported.

    Attributes:
        check: How the export compared with the model, if there was data to tell by.
    """

    runtime: Literal["onnx", "ctranslate2"]
    limit: int
    positions: int
    text_size: int
    special_tokens: SpecialTokens
    phonetic_scheme: str | None
    head: HeadConfig | None = None
    transitions: list[list[float]] | None = None
    decoding: Decoding | None = None
    precision: Precision = "float32"
    check: JsonObject = field(default_factory=dict)

    @property
    def findings(self) -> list[str]:
        """The `check`, in sentences."""
        lines = {
            "agreement": "the model's answer for {agreement:.1f}% of {texts} texts",
            "metric": "{metric} on {data}, {examples} examples: model {model:.2f}, "
            "export {export:.2f}",
        }
        return [line.format(**self.check) for key, line in lines.items() if key in self.check]

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        (folder / EXPORT).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        own = json.loads((folder / EXPORT).read_bytes())
        own.pop("cut", None)  # format 2 could limit the vocabulary, by the texts of a batch
        parts = {"special_tokens": SpecialTokens, "head": HeadConfig, "decoding": Decoding}
        for name, kind in parts.items():
            if fields := own[name]:
                own[name] = kind(
                    **{k: tuple(v) if type(v) is list else v for k, v in fields.items()}
                )
        return cls(**own)


class Exported:
    """As much of a `Model` as predicting needs."""

    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        self.export, self.task, self.limit = export, run.task, export.limit
        self.blend, self.languages = (
            Blend.find(folder),
            run.language_pair.languages,
        )
        phonetic = None
        if scheme := export.phonetic_scheme:
            phonetic = PhoneticTokenizer((folder / PhoneticTokenizer.FILE).read_bytes(), scheme)
        self.tokenizer = WordTokenizer(
            open_subwords(folder),
            export.special_tokens,
            export.text_size,
            export.positions,
            phonetic,
            run.text_preparation,
        )

    @property
    def decoding(self) -> Decoding:
        assert self.export.decoding
        return self.export.decoding

    def inputs(self, sentences: Sentences) -> NoReturn:
        raise ComixError("an export has no `transformers` model to encode for; use its original")


def threads() -> int:
    """OMP_NUM_THREADS, as for torch; or else the cores that this process may use."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    from joblib import cpu_count

    return cpu_count(only_physical_cores=True)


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
