"""How a benchmark prints its figures: as a table, or as JSON to keep in results/."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from comix_pl.cli import flags
from comix_pl.cli.output import print_json, print_table


def parse(parser: ArgumentParser) -> Namespace:
    """Add the flags that every benchmark has, and parse the command line."""
    flags.add_store(parser)
    flags.add_json(parser, "the figures and their command, as one JSON object")
    return parser.parse_args()


def publish(options: Namespace, rows: Mapping[str, Mapping[str, float]], digits: int = 1) -> None:
    """Print the rows with `digits` decimals, or with `--json` as JSON that has their command."""
    if not options.json:
        print_table(rows, digits)
        return
    # The recorded command leaves out `--json`, and where this machine keeps its data.
    local = ArgumentParser(allow_abbrev=False)
    flags.add_store(local)
    flags.add_json(local, "")
    module = sys.modules["__main__"].__spec__
    program = ["-m", module.name] if module else sys.argv[:1]
    _, settings = local.parse_known_args()
    command = shlex.join(["python", *program, *settings])
    print_json({"command": command, "digits": digits, "rows": rows})
