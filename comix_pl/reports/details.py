"""What a model folder keeps for comparisons and reports, as `details.json`.

Details that hold the user's texts stay in the data folder instead, so that they are not shared
along with the model.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from comix_pl.atomic import atomic
from comix_pl.data.store import Store, find_private, private_path
from comix_pl.errors import ComixError
from comix_pl.hashing import digest
from comix_pl.runs import Run
from comix_pl.types import JsonObject

FILE = "details.json"
Attention = JsonObject


@dataclass
class Details:
    """A run's learning curves, test outputs and the like. Any of them may be empty.

    Attributes:
        curves: For each score, its points as [tokens trained on, value].
        outputs: The model's outputs for the test examples, in order.
        attention: A DKGA map: `weights` has a row for each `matrix` word, by `english` word.
        samples: A few outputs with their inputs, if those are too private for the run's record.
        confidences: Of the `outputs`, for a classifier or a tagger.
    """

    curves: dict[str, list[list[float]]] = field(default_factory=dict)
    outputs: list[str | list[str]] = field(default_factory=list)
    attention: Attention = field(default_factory=dict)
    samples: list[dict[str, str]] = field(default_factory=list)
    confidences: list[float] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        """Write the details into a model's folder, to be shared with it."""
        self._write(folder / FILE)

    def save_locally(self, run: Run, store: Store) -> None:
        """Write the details into the data folder, to stay on this machine."""
        with atomic(private_path(run.id, _private_name(run), store)) as draft:
            self._write(draft)

    def _write(self, file: Path) -> None:
        file.write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, run: Run, store: Store) -> Self:
        """Read the local copy if there is one, or else the folder's. With neither, all is empty."""
        file = find_private(folder, run, _private_name(run), store)
        if not file:
            format_2_file = store.prepared / "outputs" / f"{digest([run.id, run.files])[:16]}.json"
            file = format_2_file if format_2_file.is_file() else folder / FILE
            if not file.is_file():
                return cls()
        try:
            return cls(**json.loads(file.read_text(encoding="utf-8")))
        except (ValueError, TypeError) as error:
            raise ComixError(f"{file} is damaged: {error}") from error


def _private_name(run: Run) -> str:
    """Name the local copy by the scores, since a step that is trained again keeps its id but may
    give other outputs.
    """
    return f"details-{digest(run.scores)[:16]}.json"
