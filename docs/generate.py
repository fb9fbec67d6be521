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


def generated(page: str) -> str:
    """Return the page's text with each part between `generated` and `end` comments made afresh."""
    writers = {"make": make, "flags": flags, "options": options}

    def fill(match: re.Match[str]) -> str:
        opening, name, closing = match.groups()
        return "\n".join([opening, *writers[name](), closing])

    return _PART.sub(fill, page)


def make() -> Iterator[str]:
    text = (PAGE.parents[1] / "Makefile").read_text("utf-8")
    targets = re.findall(r"^([a-z-]+):.*## (.*)", text, re.MULTILINE)
    variables = re.findall(r"^([A-Z]+) +\?= ?(\w*)# +## (.*)", text, re.MULTILINE)
    yield _table(("Target", "Does"), targets)
    yield _table(("Variable", "Default", "Is"), variables)


def flags() -> Iterator[str]:
    rows = {
        name: [_flag(action) for action in command_parser(name)._actions if action.dest != "help"]
        for name in COMMANDS
    }
    yield from _sections("comix {}", ("Flag", "Meaning"), rows, "commands")


def _flag(action: Action) -> Row:
    name = ", ".join(action.option_strings) or str(action.metavar or action.dest).upper()
    remarks = []
    if action.help and action.help != SUPPRESS:
        remarks.append(action.help % vars(action))
    if action.choices:
        remarks.append(f"one of {', '.join(map(str, action.choices))}")
    return name, "; ".join(remarks)


def options() -> Iterator[str]:
    rows: dict[str, list[Row]] = {
        name: [
            (f"--{section}.{field.name}", option_text(field.default), field.metadata["help"])
            for section, kind in find_stage(name).sections.items()
            for field in fields(kind)
            if field.init
        ]
        for name in sorted(stage_points())
    }
    yield from _sections("Options of {}", ("Option", "Default", "Meaning"), rows, "stages")


def _sections(title: str, heads: Row, rows: dict[str, list[Row]], kind: str) -> Iterator[str]:
    """Write a section for each command or stage, and a last one for the rows that they share."""
    owners = defaultdict(list)
    for name, section_rows in rows.items():
        for row in section_rows:
            owners[row].append(name)
    shared = [
        row for row, names in owners.items() if len(names) >= _SHARED and row[0].startswith("-")
    ]
    for name, section_rows in rows.items():
        yield f"### {title.format(name)}\n"
        alone = [row for row in section_rows if row not in shared]
        shared_flags = [f"`{row[0]}`" for row in section_rows if row in shared]
        if alone:
            yield _table(heads, alone)
        if shared_flags:
            yield f"[Shared](#shared-by-several-{kind}): {', '.join(shared_flags)}.\n"
        elif not alone:
            yield "It has none.\n"
    yield f"### Shared by several {kind}\n"
    yield _table(heads, shared)


def _table(heads: Row, rows: Iterable[Sequence[str]]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([|*_])", r"\\\1", text)

    return markdown([heads, *([f"`{name}`", *map(escaped, rest)] for name, *rest in rows)])


if __name__ == "__main__":
    PAGE.write_text(generated(PAGE.read_text("utf-8")), "utf-8")
