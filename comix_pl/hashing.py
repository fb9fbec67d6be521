"""Hashes of files and of plain data, for caches and for telling what is stale."""

import hashlib
import json
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """A hash of plain data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def model_key(name: str) -> str:
    """What identifies a model: a Hub model's name, or a hash of a folder's files."""
    if not Path(name).is_dir():
        return name
    return digest({file.name: sha256(file) for file in Path(name).iterdir() if file.is_file()})
