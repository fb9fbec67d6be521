"""The record that a stage leaves beside its model, as `run.json`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from comix_pl.errors import ComixError

FORMAT_VERSION = 1
RECORD = "run.json"


@dataclass(frozen=True)
class Run:
    """How a model was made and what it scored; docs/reference.md describes each field."""

    id: str
    stage: str
    chain: str
    task: str | None
    pair: str
    profile: str
    seed: int
    backbone: str
    settings: dict[str, Any]
    inputs: dict[str, Any]
    data: dict[str, str]
    versions: dict[str, str]
    scores: dict[str, float]
    signatures: dict[str, str]
    samples: list[dict[str, str]]
    cost: dict[str, Any]
    parent: dict[str, Any] | None
    confusion: dict[str, dict[str, int]] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    @property
    def lineage(self) -> list[Self]:
        """The runs that led to this one, first first, and then itself."""
        return [*(type(self)(**self.parent).lineage if self.parent else ()), self]

    @property
    def sets(self) -> list[str]:
        """The names of the data that this step read; or, where it did not say, its chain's."""
        named = [self.inputs.get("data"), *self.inputs.get("parallel", ())]
        return self.inputs.get("sets", list(filter(None, named)))

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        (folder / RECORD).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def find(cls, model: str) -> Self | None:
        """The record of a model folder; None for a hub name or a plain backbone."""
        return cls.load(Path(model)) if Path(model, RECORD).exists() else None

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / RECORD
        if not path.is_file():
            raise ComixError(f"{folder} is not a comix model folder: it has no {RECORD}")
        try:
            fields = json.loads(path.read_text(encoding="utf-8"))
            if fields["format_version"] > FORMAT_VERSION:
                raise ComixError(
                    f"{path} has format version {fields['format_version']}, and this release "
                    f"reads up to {FORMAT_VERSION}: upgrade comix-pl"
                )
            return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise ComixError(f"{path} is damaged: {error}") from error
