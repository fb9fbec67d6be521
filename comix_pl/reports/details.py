"""What a model folder keeps for comparisons and reports, as `details.json`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from comix_pl.errors import ComixError

FILE = "details.json"


@dataclass
class Details:
    """Any of these may be empty.

    Attributes:
        curves: By score, its values so far, each after the tokens trained on by then.
        outputs: For the test examples, in order.
        attention: A DKGA map: `weights` has a row for each `matrix` word, by `english` word.
    """

    curves: dict[str, list[list[float]]] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list)
    attention: dict[str, list[Any]] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        if not (folder / FILE).is_file():
            return cls()
        try:
            return cls(**json.loads((folder / FILE).read_text(encoding="utf-8")))
        except (ValueError, TypeError) as error:
            raise ComixError(f"{folder / FILE} is damaged: {error}") from error
