"""The type of what is read from JSON or YAML, or written to it."""

from typing import Any

JsonObject = dict[str, Any]
