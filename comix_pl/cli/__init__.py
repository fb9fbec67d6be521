"""The `comix` command.

A subcommand NAME is two functions in one of this package's files: `NAME_arguments(parser)` adds
its flags, and `NAME_command(options)` runs it, and may return an exit status. The docstring of
the second heads its `--help`.
"""

import argparse
import gc
import io
import logging
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import Any, Literal

from comix_pl import __version__
from comix_pl.cli.help import CommandParser
from comix_pl.devices import is_out_of_memory
from comix_pl.errors import ComixError, needing
from comix_pl.fetching import fetching_nothing
from comix_pl.logs import logging_to_stderr

log = logging.getLogger(__name__)

# The commands, grouped by job. Each has the module that defines it, and its line in `--help`.
JOBS = {
    "train a model": {
        "chain": ("train", "run several stages, each from the last"),
        "train": ("train", "run one stage"),
    },
    "use a model": {
        "predict": ("predict", "one result per input, in order"),
        "evaluate": ("evaluate", "score a model on labelled files"),
        "review": ("review", "list the rows most worth checking or labelling"),
        "export": ("export", "write a small, quick form of a model"),
        "serve": ("serve", "answer predictions over HTTP"),
    },
    "compare runs": {
        "compare": ("compare", "run chains over seeds, and show what each gains"),
        "sweep": ("compare", "search a grid of options on validation data"),
        "report": ("report", "write an HTML page about fine-tuned models"),
        "dashboard": ("report", "make the W&B workspace"),
    },
    "work with data": {
        "inspect": ("inspect", "show what the reader sees in a file"),
        "data": ("data", "download and check public data"),
        "prepare": ("data", "tag, romanize and cache parallel text"),
        "tagger": ("data", "train a POS tagger from a treebank"),
        "translate": ("data", "translate and romanize an English intermediate-task set"),
        "mix": ("mix", "write synthetic code-mixed text from parallel text"),
    },
    "score and study": {
        "score": ("score", "score generated text against references"),
        "correlate": ("score", "how well each metric agrees with human ratings"),
        "probe": ("probe", "how alike a model finds pairs of words"),
    },
    "work with text": {
        "detect": ("text", "tell each word's language, or keep the mixed lines"),
        "normalize": ("text", "give each word one spelling"),
        "romanize": ("text", "write native script as people type it"),
        "phonetic": ("text", "write words as phonetic codes"),
    },
}
COMMANDS = {name: entry for commands in JOBS.values() for name, entry in commands.items()}

# Exit statuses, as a shell reports a process that these signals ended.
_SIGINT_STATUS = 130
_SIGPIPE_STATUS = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, or else the process's arguments, and return the exit status."""
    if argv is None:
        argv = sys.argv[1:]
    gc.set_threshold(50_000)  # at the usual 700, collecting takes a tenth of the time of imports
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as input is, whatever the locale
    with logging_to_stderr():
        try:
            with needing():
                return _dispatch([*argv, *make_arguments()]) or 0
        except BrokenPipeError:  # the reader, such as `head`, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _SIGPIPE_STATUS
        except (ComixError, OSError) as error:
            log.error("error: %s", error)
            return 1
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            log.error("error: out of memory; give a smaller --batch-size, or another --device")
            return 1
        except KeyboardInterrupt:
            return _SIGINT_STATUS


def make_arguments() -> list[str]:
    """Split make's ARGS into arguments. They come in COMIX_ARGS, so that no shell reads them."""
    try:
        return shlex.split(os.environ.get("COMIX_ARGS", ""))
    except ValueError as error:
        raise ComixError(f"ARGS: {error}") from error


def command_parser(name: str) -> argparse.ArgumentParser:
    """Build the parser of the subcommand with this name."""
    parser = CommandParser(name, _import_function(name, "command").__doc__)
    add_arguments = _import_function(name, "arguments")
    add_arguments(parser)
    return parser


def _import_function(command: str, role: Literal["arguments", "command"]) -> Callable[..., Any]:
    """Import `COMMAND_ROLE`. No other command's file is imported, so that it starts quickly."""
    module, _ = COMMANDS[command]
    return getattr(import_module(f"{__name__}.{module}"), f"{command}_{role}")


def _top_parser() -> argparse.ArgumentParser:
    """Build the parser of the first argument, whose `--help` lists the commands by job."""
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


def _dispatch(argv: list[str]) -> int | None:
    """Run the command that the first argument names, with the others as its flags."""
    name = _top_parser().parse_args(argv[:1]).command
    arguments = argv[1:]
    parser = command_parser(name)
    run = _import_function(name, "command")
    takes_overrides = parser.get_default("overrides") is not None
    if not takes_overrides:
        return run(parser.parse_intermixed_args(arguments))
    # A command that trains takes every unknown flag for a stage's option, such as --model.lr.
    options, overrides = parser.parse_known_args(arguments)
    options.overrides = overrides
    options.argv = arguments
    with fetching_nothing() if options.dry_run else nullcontext():
        return run(options)
