"""Settings by section, and the command-line options that override them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from comix_pl.errors import ComixError
from comix_pl.types import JsonObject

Settings = dict[str, JsonObject]  # by section and then by option: {"model": {"lr": 1e-4}}

_OPTION = re.compile(r"--(?:([\w-]+)\.)?(backbone|model|data|trainer)\.(\w+)(?:=(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Override:
    """An option that the user gave, as `--[SCOPE.]SECTION.NAME=VALUE`.

    The scope is a stage's name or a step's number.
    """

    scope: str | None
    section: str
    name: str
    value: object

    @property
    def settings(self) -> Settings:
        return {self.section: {self.name: self.value}}


def merge(*layers: Settings) -> Settings:
    """Combine settings option by option. Later layers win."""
    merged: Settings = {}
    for layer in layers:
        for section, options in layer.items():
            merged.setdefault(section, {}).update(options)
    return merged


def parse_overrides(arguments: Sequence[str]) -> list[Override]:
    """Parse command-line options, each as `--model.lr=1e-4` or as `--model.lr 1e-4`."""
    overrides = []
    remaining = iter(arguments)
    for argument in remaining:
        if variable := re.match("([A-Z]+)=", argument):
            raise ComixError(
                f"{variable[1]}= is for make; comix takes flags, such as --profile=cpu, "
                "which --help lists"
            )
        match = _OPTION.fullmatch(argument)
        if not match:
            raise ComixError(
                f"unknown option {argument}; a stage's options look like --model.lr=1e-4, "
                "and `comix train STAGE --help` lists them"
            )
        scope, section, name, text = match.groups()
        if text is None:
            text = next(remaining, None)
        if text is None:
            raise ComixError(f"{argument} needs a value")
        overrides.append(Override(scope, section, name, _parse_value(text, argument)))
    return overrides


def named_overrides(options: Mapping[str, object]) -> list[Override]:
    """Parse the options that the Python API takes, such as {"model.lr": 1e-4}."""
    arguments = [f"--{name}={json.dumps(value, default=str)}" for name, value in options.items()]
    return parse_overrides(arguments)


def parse_grid(text: str) -> dict[str, list[object]]:
    """The values for each option in "model.lr=5e-5,1e-4 dkga.model.guide=hard,soft"."""
    grid: dict[str, list[object]] = {}
    entries = re.sub(r"\s*([=,])\s*", r"\1", text).split()  # spaces may surround = and ,
    for entry in entries:
        name, _, listed = entry.removeprefix("--").partition("=")
        if not _OPTION.fullmatch(f"--{name}") or not listed or name in grid:
            raise ComixError(f"a grid has each option once, as in model.lr=5e-5,1e-4, not {entry}")
        values = _parse_value(f"[{listed}]", entry)
        # YAML leaves a number such as 5e-5 as a string, so each string is parsed again.
        grid[name] = [
            _parse_value(value, entry) if isinstance(value, str) else value for value in values
        ]
    return grid


def option_text(value: object) -> str:
    """A value as it is typed on the command line."""
    return value if isinstance(value, str) else json.dumps(value)


def _parse_value(text: str, argument: str) -> Any:
    """Read JSON or YAML as plain data. An error names the `argument` that the text is from."""
    try:
        return json.loads(text)  # first, because YAML takes 1e-4 for a string
    except ValueError:
        try:
            return json.loads(json.dumps(yaml.safe_load(text), default=str))
        except yaml.YAMLError as error:
            raise ComixError(f"cannot read the value of {argument}") from error
