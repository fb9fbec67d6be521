"""An export's settings, and what its models share on every runtime."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, NoReturn, Self

from comix_pl.errors import ComixError
from comix_pl.inference.models import HeadConfig, Sentences
from comix_pl.inference.search import Decoding
from comix_pl.linear.model import Blend
from comix_pl.runs import EXPORT, Run
from comix_pl.runtimes.subwords import open_subwords
from comix_pl.tokenizing.phonetic import PhoneticTokenizer
from comix_pl.tokenizing.special_tokens import SpecialTokens
from comix_pl.tokenizing.words import WordTokenizer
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
