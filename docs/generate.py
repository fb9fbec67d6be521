"""Write the parts of reference.md that the code knows: make's targets, flags and stage options.

Usage: python -m docs.generate
"""

import re
from argparse import SUPPRESS, Action
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from benchmarks.results.tables import markdown
from comix_pl.cli import COMMANDS, command_parser
from comix_pl.training.chain.overrides import option_text
from comix_pl.training.chain.stages import find_stage, stage_points

PAGE = Path(__file__).with_name("reference.md")
_PART = re.compile(r"(<!-- generated (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_SHARED = 3  # a flag or an option is described once if so many commands or stages have it

Row = tuple[str, ...]


def make() -> Iterator[str]:
    text = (PAGE.parents[1] / "Makefile").read_text("utf-8")
    targets = re.findall(r"^([a-z-]+):.*## (.*)", text, re.MULTILINE)
    variables = re.findall(r"^([A-Z]+) +\?= ?(\w*)# +## (.*)", text, re.MULTILINE)
    yield _table(("Target", "Does"), targets)
    yield _table(("Variable", "Default", "Is"), variables)


def flags() -> Iterator[str]:
    rows = {
        name: [_flag(own) for own in command_parser(name)._actions if own.dest != "help"]
        for name in COMMANDS
    }
    yield from _sections("comix {}", ("Flag", "Meaning"), rows, "commands")


def _flag(action: Action) -> Row:
    name = ", ".join(action.option_strings) or str(action.metavar or action.dest).upper()
    choices = action.choices and f"one of {', '.join(map(str, action.choices))}"
    meaning = "" if action.help in (None, SUPPRESS) else str(action.help) % vars(action)
    return name, "; ".join(filter(None, [meaning, choices or None]))


def options() -> Iterator[str]:
    rows: dict[str, list[Row]] = {
        name: [
            (f"--{section}.{own.name}", option_text(own.default), own.metadata["help"])
            for section, kind in find_stage(name).sections.items()
            for own in fields(kind)
            if own.init
        ]
        for name in sorted(stage_points())
    }
    yield from _sections("Options of {}", ("Option", "Default", "Meaning"), rows, "stages")


def _sections(title: str, heads: Row, rows: dict[str, list[Row]], kind: str) -> Iterator[str]:
    owners = defaultdict(list)
    for name, own in rows.items():
        for row in own:
            owners[row].append(name)
    shared = [row for row, own in owners.items() if len(own) >= _SHARED and row[0][0] == "-"]
    for name, own in rows.items():
        yield f"### {title.format(name)}\n"
        if alone := [row for row in own if row not in shared]:
            yield _table(heads, alone)
        if others := [f"`{row[0]}`" for row in own if row in shared]:
            yield f"[Shared](#shared-by-several-{kind}): {', '.join(others)}.\n"
        elif not alone:
            yield "It has none.\n"
    yield f"### Shared by several {kind}\n"
    yield _table(heads, shared)


def _table(heads: Row, rows: Iterable[Sequence[str]]) -> str:
    def plain(text: str) -> str:
        return re.sub(r"([|*_])", r"\\\1", text)

    return markdown([heads, *([f"`{name}`", *map(plain, rest)] for name, *rest in rows)])


def generated(page: str) -> str:
    parts = {part.__name__: part for part in (make, flags, options)}
    return _PART.sub(lambda found: "\n".join([found[1], *parts[found[2]](), found[3]]), page)


if __name__ == "__main__":
    PAGE.write_text(generated(PAGE.read_text("utf-8")), "utf-8")
