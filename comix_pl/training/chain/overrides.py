"""Settings by section, and the command-line options that override them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from comix_pl.errors import ComixError
from comix_pl.types import JsonObject

Settings = dict[str, JsonObject]

_OPTION = re.compile(r"--(?:([\w-]+)\.)?(backbone|model|data|trainer)\.(\w+)(?:=(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Override:
    """`--[SCOPE.]SECTION.NAME=VALUE`. The scope is a stage's name or a step's number."""

    scope: str | None
    section: str
    name: str
    value: object

    @property
    def settings(self) -> Settings:
        return {self.section: {self.name: self.value}}


def merge(*layers: Settings) -> Settings:
    merged: Settings = {}
    for layer in layers:
        for section, options in layer.items():
            merged.setdefault(section, {}).update(options)
    return merged


def parse_overrides(arguments: Sequence[str]) -> list[Override]:
    overrides = []
    remaining = iter(arguments)
    for argument in remaining:
        if variable := re.match("([A-Z]+)=", argument):
            raise ComixError(
                f"{variable[1]}= is for make; comix takes flags, such as --profile=cpu, "
                "which --help lists"
            )
        if not (match := _OPTION.fullmatch(argument)):
            raise ComixError(
                f"unknown option {argument}; a stage's options look like --model.lr=1e-4, "
                "and `comix train STAGE --help` lists them"
            )
        scope, section, name, text = match.groups()
        if text is None and (text := next(remaining, None)) is None:
            raise ComixError(f"{argument} needs a value")
        overrides.append(Override(scope, section, name, _value(text, argument)))
    return overrides


def named_overrides(options: Mapping[str, object]) -> list[Override]:
    """From Python's {"model.lr": 1e-4}."""
    return parse_overrides([f"--{n}={json.dumps(v, default=str)}" for n, v in options.items()])


def parse_grid(text: str) -> dict[str, list[object]]:
    """The values for each option in "model.lr=5e-5,1e-4 dkga.model.guide=hard,soft"."""
    grid: dict[str, list[object]] = {}
    for entry in re.sub(r"\s*([=,])\s*", r"\1", text).split():
        name, _, listed = entry.removeprefix("--").partition("=")
        if not _OPTION.fullmatch(f"--{name}") or not listed or name in grid:
            raise ComixError(f"a grid has each option once, as in model.lr=5e-5,1e-4, not {entry}")
        values = _value(f"[{listed}]", entry)
        grid[name] = [_value(v, entry) if isinstance(v, str) else v for v in values]
    return grid


def option_text(value: object) -> str:
    """A value as it is typed on the command line."""
    return value if isinstance(value, str) else json.dumps(value)


def _value(text: str, argument: str) -> Any:
    try:
        return json.loads(text)  # first, because YAML takes 1e-4 for a string
    except ValueError:
        try:
            return json.loads(json.dumps(yaml.safe_load(text), default=str))
        except yaml.YAMLError as error:
            raise ComixError(f"cannot read the value of {argument}") from error
