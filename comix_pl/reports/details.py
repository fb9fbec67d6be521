"""What a model folder keeps for comparisons and reports, as `details.json`.

What holds the user's own texts stays in the data folder instead, and so does not travel.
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
    """Any of these may be empty.

    Attributes:
        curves: By score, its values so far, each after the tokens trained on by then.
        outputs: For the test examples, in order.
        attention: A DKGA map: `weights` has a row for each `matrix` word, by `english` word.
        samples: Some outputs with their inputs, if the record may not have them.
        confidences: Of the `outputs`, for a classifier or a tagger.
    """

    curves: dict[str, list[list[float]]] = field(default_factory=dict)
    outputs: list[str | list[str]] = field(default_factory=list)
    attention: Attention = field(default_factory=dict)
    samples: list[dict[str, str]] = field(default_factory=list)
    confidences: list[float] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    def save_locally(self, run: Run, store: Store) -> None:
        with atomic(private_path(run.id, _private_name(run), store)) as draft:
            draft.write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path, run: Run, store: Store) -> Self:
        """The local copy if this machine has one, and otherwise the folder's."""
        format_2 = store.prepared / "outputs" / f"{digest([run.id, run.files])[:16]}.json"
        file = find_private(folder, run, _private_name(run), store)
        file = file or next(filter(Path.is_file, [format_2, folder / FILE]), None)
        try:
            return cls(**json.loads(file.read_text(encoding="utf-8"))) if file else cls()
        except (ValueError, TypeError) as error:
            raise ComixError(f"{file} is damaged: {error}") from error


def _private_name(run: Run) -> str:
    """A step that is trained again keeps its id, but may give other outputs."""
    return f"details-{digest(run.scores)[:16]}.json"
