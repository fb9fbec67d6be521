"""What exports share on every runtime: their settings, their base class and their tokenizers.

An export runs without `transformers`. So two classes here stand in for its tokenizers, with the
members that `WordTokenizer` uses: `encode`, `decode`, `unk_token_id` and `backend_tokenizer`.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, NoReturn, Self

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

# The files of an export's subword tokenizer: its settings, and one of the other two.
SUBWORD_SETTINGS = "subwords.json"
PIPELINE = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.model"


@dataclass(frozen=True)
class Export:
    """`export.json`: what the model's `transformers` config said, and how it was exported.

    Attributes:
        limit: The most pieces that the model was trained to read at once, in either channel.
        positions: The most tokens that it can read.
        text_size: The rows of its text embeddings; phonetic ids start here.
        head: An encoder's head.
        transitions: [labels + 2, labels], the scores of the head's CRF; see `crf.py`.
        decoding: The settings of a model that writes text.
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
            "agreement": "it gives the model's answer for {agreement:.1f}% of {texts} texts",
            "metric": "{metric} on {data}, {examples} examples: model {model:.2f}, "
            "export {export:.2f}",
        }
        return [line.format(**self.check) for key, line in lines.items() if key in self.check]

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        (folder / EXPORT).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = json.loads((folder / EXPORT).read_bytes())
        settings.pop("cut", None)  # format 2 could limit the vocabulary, by the texts of a batch
        (settings["decoding"] or {}).pop("rank", None)  # which some exports note, always as 0
        nested = {"special_tokens": SpecialTokens, "head": HeadConfig, "decoding": Decoding}
        for name, nested_class in nested.items():
            if settings[name]:
                settings[name] = nested_class(**_with_tuples(settings[name]))
        return cls(**settings)


def _with_tuples(fields: JsonObject) -> JsonObject:
    """Turn lists back into the tuples that they were before JSON stored them."""
    return {
        name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()
    }


class Exported:
    """The base of exported models, with as much of a torch `Model` as predicting needs.

    Args:
        folder: The export's.
        run: Its `run.json`.
        export: Its `export.json`.
    """

    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        self.export = export
        self.task = run.task
        self.limit = export.limit
        self.blend = Blend.find(folder)
        self.languages = run.language_pair.languages
        phonetic = None
        if scheme := export.phonetic_scheme:
            phonetic = PhoneticTokenizer((folder / PhoneticTokenizer.FILE).read_bytes(), scheme)
        self.tokenizer = WordTokenizer(
            subwords=_open_subwords(folder),
            special_tokens=export.special_tokens,
            text_size=export.text_size,
            positions=export.positions,
            phonetic=phonetic,
            preparation=run.text_preparation,
        )

    @property
    def decoding(self) -> Decoding:
        assert self.export.decoding
        return self.export.decoding

    def inputs(self, sentences: Sentences) -> NoReturn:
        raise ComixError("an export has no `transformers` model to encode for; use its original")


def thread_count() -> int:
    """How many threads to run: OMP_NUM_THREADS as for torch, or else this process's cores."""
    setting = os.environ.get("OMP_NUM_THREADS", "")
    if setting.isdecimal() and int(setting) > 0:
        return int(setting)
    from joblib import cpu_count

    return cpu_count(only_physical_cores=True)


class _PipelineSubwords:
    """A tokenizer that the `tokenizers` library runs."""

    def __init__(self, folder: Path, unknown: int | None, special: Sequence[int]) -> None:
        self.unk_token_id = unknown
        self._special = set(special)
        self.backend_tokenizer = Tokenizer.from_file(str(folder / PIPELINE))
        self.backend_tokenizer.encode_special_tokens = True

    def encode(self, text: str, **_: bool) -> list[int]:
        return self.backend_tokenizer.encode(text, add_special_tokens=False).ids

    def decode(self, ids: Sequence[int], **_: bool) -> str:
        text_ids = [token_id for token_id in ids if token_id not in self._special]
        return self.backend_tokenizer.decode(text_ids)


class _SentencePieceSubwords:
    """Marian and M2M100 cut text with sentencepiece, but take each piece's id from `pieces`."""

    def __init__(
        self, folder: Path, unknown: int, special: Sequence[int], pieces: dict[str, int]
    ) -> None:
        self.unk_token_id = unknown
        self._ids = pieces
        self._pieces = {
            token_id: piece for piece, token_id in pieces.items() if token_id not in special
        }
        self._model = SentencePieceProcessor(model_proto=(folder / SENTENCEPIECE).read_bytes())

    def encode(self, text: str, **_: bool) -> list[int]:
        pieces = self._model.encode(text, out_type=str)
        return [self._ids.get(piece, self.unk_token_id) for piece in pieces]

    def decode(self, ids: Sequence[int], **_: bool) -> str:
        return "".join(self._pieces.get(token_id, "") for token_id in ids).replace("▁", " ")


def _open_subwords(folder: Path) -> _PipelineSubwords | _SentencePieceSubwords:
    settings = json.loads((folder / SUBWORD_SETTINGS).read_bytes())
    if "pieces" in settings:
        return _SentencePieceSubwords(folder, **settings)
    return _PipelineSubwords(folder, **settings)
