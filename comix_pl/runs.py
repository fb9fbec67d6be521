"""The record that a stage leaves beside its model, as `run.json`, and the folder's checksums."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

import xxhash

from comix_pl.errors import ComixError
from comix_pl.text.pairs import Pair, stored_pair
from comix_pl.types import JsonObject

FORMAT_VERSION = 3
RECORD = "run.json"
EXPORT = "export.json"
# The values of a record's `predictor`, as messages call them.
SYNTHETIC_NOTE = (
    "The rows are English. `synthetic` is the score on the validation rows with most words "
    "translated one by one, which also chose the blend. Real mixed text may score otherwise."
)
PREDICTORS = {
    "transformer": "the transformer",
    "linear": "the linear model",
    "blend": "a blend of the transformer and the linear model",
}
# These files have no checksum, because only people and reports read them.
_UNCHECKED = (RECORD, "README.md", "details.json")
# A file whose name ends so holds settings that may be edited. It need only be valid JSON.
_EDITABLE_ENDING = "config.json"


@dataclass(frozen=True)
class Run:
    """How a model was made and what it scored; docs/reference.md describes each field."""

    id: str
    stage: str
    chain: str
    task: str | None
    predictor: str
    pair: str
    direction: Literal["to-mixed", "to-english"]
    profile: str
    seed: int
    backbone: str
    settings: JsonObject
    inputs: JsonObject
    data: dict[str, str]
    versions: dict[str, str]
    scores: dict[str, float]
    signatures: dict[str, str]
    samples: list[dict[str, str]]
    cost: JsonObject
    parent: JsonObject | None
    confusion: dict[str, dict[str, int]]
    parts: dict[str, dict[str, int]]
    columns: dict[str, str]
    text_preparation: list[str]
    definition: JsonObject = field(default_factory=dict)
    files: dict[str, str | None] = field(default_factory=dict)
    image_files: dict[str, str] = field(default_factory=dict)
    refitted: list[str] = field(default_factory=list)
    learned_from: int | None = None
    tag_spellings: dict[str, str] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    @property
    def lineage(self) -> list[Self]:
        """The runs that led to this run, oldest first, and then itself."""
        ancestors = self.of(self.parent).lineage if self.parent else []
        return [*ancestors, self]

    @property
    def language_pair(self) -> Pair:
        return stored_pair(self.pair, self.definition, self.direction)

    @property
    def has_transformer(self) -> bool:
        return bool(self.backbone)

    @property
    def is_export(self) -> bool:
        return EXPORT in self.files

    @property
    def sets(self) -> list[str]:
        """The names of the data that this step read."""
        return self.inputs["sets"]

    @property
    def refit_note(self) -> str:
        """What to say beside the scores of a model that was fitted again."""
        parts = " and ".join(PREDICTORS[part] for part in self.refitted)
        return f"After these scores were taken, the rows set aside went into {parts} too."

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=2, ensure_ascii=False)
        (folder / RECORD).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def of(cls, record: JsonObject) -> Self:
        """Make a `Run` of a stored record of any format."""
        return cls(**upgrade(record))

    @classmethod
    def find(cls, model: str) -> Self | None:
        """The record of a model folder; None for a hub name or a plain backbone."""
        return cls.load(Path(model)) if model and Path(model, RECORD).exists() else None

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The record of a model folder. Raises `ComixError` if it is missing or damaged."""
        try:
            return cls.of(read_record(folder))
        except (KeyError, TypeError) as error:
            raise ComixError(f"{folder / RECORD} is damaged: {error}") from error


def upgrade(record: JsonObject) -> JsonObject:
    """A stored record with all of today's fields. `format_version` still says what wrote it."""
    if record["format_version"] == 1:
        inputs = record["inputs"]
        chain_sets = [name for name in [inputs["data"], *inputs["parallel"]] if name]
        default_inputs = {"sets": chain_sets, "data_path": None, "validation_share": None}
        defaults: JsonObject = {
            "confusion": {},
            "parts": {},
            "columns": {},
            "text_preparation": [],
            "predictor": "transformer",
            "direction": "to-mixed",
        }
        record = defaults | record | {"inputs": default_inputs | inputs}
    if record["format_version"] <= 2:
        record = record | {"inputs": {"data_dir": None} | record["inputs"]}
    return record


def read_record(folder: Path) -> JsonObject:
    """A record's fields, just as they are stored."""
    path = folder / RECORD
    if not path.is_file():
        reason = f"it has no {RECORD}" if folder.exists() else "there is no such folder"
        raise ComixError(f"{folder} is not a comix model folder: {reason}")
    try:
        fields = json.loads(path.read_text(encoding="utf-8"))
        if fields["format_version"] > FORMAT_VERSION:
            raise ComixError(
                f"{path} has format version {fields['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}: upgrade comix-pl"
            )
        return fields
    except (ValueError, KeyError, TypeError) as error:
        raise ComixError(f"{path} is damaged: {error}") from error


def require_whole(folder: Path) -> None:
    """Raise `ComixError` if a file of a model folder is missing or changed."""
    if damage := find_damage(folder):
        raise ComixError(f"{folder} is damaged: {damage}")


def checksums(folder: Path) -> dict[str, str | None]:
    """A record's `files`: each file's checksum by its name, or None if it may be edited."""
    return {
        file.name: None if file.name.endswith(_EDITABLE_ENDING) else checksum_of(file)
        for file in sorted(folder.iterdir())
        if file.is_file() and file.name not in _UNCHECKED
    }


def find_damage(folder: Path) -> str | None:
    """What is wrong with the files of a model folder, if anything is."""
    if not (folder / RECORD).is_file():
        return f"{RECORD} is missing"
    # Format 1 lists no files. `transformers` would take defaults for these two, and say nothing.
    settings = ["tokenizer_config.json", *map(str, folder.glob("generation_config.json"))]
    run = Run.load(folder)
    for name, checksum in (run.files or dict.fromkeys(settings)).items():
        file = folder / Path(name).name
        if not file.is_file():
            return f"{file.name} is missing"
        is_sound = checksum_of(file) == checksum if checksum else _is_json(file)
        if not is_sound:
            return f"{file.name} is not as it was written"
    return None


def _is_json(file: Path) -> bool:
    try:
        json.loads(file.read_bytes())
    except ValueError:
        return False
    return True


def checksum_of(file: Path) -> str:
    status = file.stat()
    return _cached_checksum(file.resolve(), status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=256)
def _cached_checksum(file: Path, *version: int) -> str:
    """Hash a file. `version` is only part of the cache's key, so a changed file is read again."""
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, xxhash.xxh3_128).hexdigest()
