"""An export's settings, and what its models share on every runtime."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, NoReturn, Self

from comix_pl.errors import ComixError
from comix_pl.inference.models import HeadConfig, Sentences
from comix_pl.inference.search import Decoding
from comix_pl.jsons import JsonObject
from comix_pl.linear.model import Blend
from comix_pl.runs import EXPORT, Run
from comix_pl.runtimes.subwords import open_subwords
from comix_pl.tokenizing.phonetic import PhoneticTokenizer
from comix_pl.tokenizing.special_tokens import SpecialTokens
from comix_pl.tokenizing.words import WordTokenizer

Precision = Literal["int8", "float32"]


@dataclass(frozen=True)
class Export:
    """`export.json`: what the model's `transformers` config said, and how it was exported.

    Attributes:
        cut: Whether the model writes only the pieces in `vmap.txt`.
        check: The score of the model and of its export, if there was data for them.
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
    cut: bool = False
    check: JsonObject = field(default_factory=dict)

    @property
    def form(self) -> str:
        return self.precision + " with the task's vocabulary" * self.cut

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=1, ensure_ascii=False)
        (folder / EXPORT).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        own = json.loads((folder / EXPORT).read_bytes())
        parts = {"special_tokens": SpecialTokens, "head": HeadConfig, "decoding": Decoding}
        for name, kind in parts.items():
            if fields := own[name]:
                own[name] = kind(
                    **{k: tuple(v) if type(v) is list else v for k, v in fields.items()}
                )
        return cls(**own)


class Exported:
    """As much of a `Model` as predicting needs."""

    keeps_apart = False  # a cut vocabulary lets the texts of a batch bear on each other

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
