"""The `comix` command. Each subcommand is a module with `arguments(parser)` and `run(options)`."""

import argparse
import gc
import io
import logging
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from types import ModuleType

from comix_pl import __version__
from comix_pl.cli.help import CommandParser
from comix_pl.devices import is_out_of_memory
from comix_pl.errors import ComixError
from comix_pl.fetching import fetching_nothing
from comix_pl.logs import logging_to_stderr

log = logging.getLogger(__name__)

# By job, each command's module and what it does.
JOBS = {
    "train a model": {
        "chain": ("train.chain", "run several stages, each from the last"),
        "train": ("train.stage", "run one stage"),
    },
    "use a model": {
        "predict": ("infer.predict", "one result per input, in order"),
        "evaluate": ("infer.evaluate", "score a model on labelled files"),
        "export": ("infer.export", "write a small, quick form of a model"),
        "serve": ("infer.serve", "answer predictions over HTTP"),
    },
    "compare runs": {
        "compare": ("experiments.compare", "run chains over seeds, and show what each gains"),
        "sweep": ("experiments.sweep", "search a grid of options on validation data"),
        "report": ("experiments.report", "write an HTML page about fine-tuned models"),
        "dashboard": ("experiments.dashboard", "make the W&B workspace"),
    },
    "work with data": {
        "inspect": ("data.inspect", "show what the reader sees in a file"),
        "data": ("data.fetch", "download and check public data"),
        "prepare": ("data.prepare", "tag, romanize and cache parallel text"),
        "tagger": ("data.tagger", "train a POS tagger from a treebank"),
        "translate": ("data.translate", "translate and romanize an English intermediate-task set"),
        "mix": ("infer.mix", "write synthetic code-mixed text from parallel text"),
    },
    "score and study": {
        "score": ("score.texts", "score generated text against references"),
        "correlate": ("score.correlate", "how well each metric agrees with human ratings"),
        "probe": ("infer.probe", "how alike a model finds pairs of words"),
    },
    "work with text": {
        "detect": ("text.detect", "tell each word's language, or keep the mixed lines"),
        "normalize": ("text.normalize", "give each word one spelling"),
        "romanize": ("text.romanize", "write native script as people type it"),
        "phonetic": ("text.phonetic", "write words as phonetic codes"),
    },
}
COMMANDS = {name: entry for commands in JOBS.values() for name, entry in commands.items()}


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a tenth of the time of imports
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as input is, whatever the locale
    with logging_to_stderr():
        try:
            _dispatch([*(sys.argv[1:] if argv is None else argv), *make_arguments()])
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except (ComixError, OSError) as error:
            log.error("error: %s", error)
            return 1
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            log.error("error: out of memory; give a smaller --batch-size, or another --device")
            return 1
        except KeyboardInterrupt:
            return 130
    return 0


def make_arguments() -> list[str]:
    """COMIX_ARGS carries make's ARGS here without a shell ever reading them."""
    try:
        return shlex.split(os.environ.get("COMIX_ARGS", ""))
    except ValueError as error:
        raise ComixError(f"ARGS: {error}") from error


def _module(command: str) -> ModuleType:
    return import_module(f"{__name__}.{COMMANDS[command][0]}")  # only this one, to start quickly


def command_parser(name: str) -> argparse.ArgumentParser:
    command = _module(name)
    parser = CommandParser(name, command.__doc__)
    command.arguments(parser)
    return parser


def _top_parser() -> argparse.ArgumentParser:
    lines = []
    for job, commands in JOBS.items():
        lines += ["", f"to {job}:"]
        lines += [f"  {name:11}{summary}" for name, (_, summary) in commands.items()]
    parser = argparse.ArgumentParser(
        prog="comix",
        description="\n".join(["Models for code-mixed text.", *lines]),
        epilog="`comix COMMAND --help` lists a command's flags.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of those above")
    parser.add_argument("--version", action="version", version=__version__)
    return parser


def _dispatch(argv: list[str]) -> None:
    name = _top_parser().parse_args(argv[:1]).command
    parser, command = command_parser(name), _module(name)
    if parser.get_default("overrides") is None:
        command.run(parser.parse_intermixed_args(argv[1:]))
    else:
        options, overrides = parser.parse_known_args(argv[1:])
        options.overrides, options.argv = overrides, argv[1:]
        with fetching_nothing() if options.dry_run else nullcontext():
            command.run(options)
