"""Flags that several commands share.

Each `add_NAME` adds flags to a parser. The other functions turn the parsed flags into the objects
that the library takes.
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, cast, get_args

import comix_pl
from comix_pl.data.store import Store
from comix_pl.formats.examples.terms import read_glossary
from comix_pl.formats.reading import SEPARATORS, STDIN, Reading
from comix_pl.metrics import Score, cmi
from comix_pl.prediction.tasks.table import DEFAULT_TASK, TASKS
from comix_pl.text.glossary import Glossary
from comix_pl.text.pairs import DEFAULT_PAIR, Direction, Pair
from comix_pl.text.phonetics import NEWEST, SCHEMES

Arguments = TypeVar("Arguments")

MOST_CMI = 50  # the Code-Mixing Index of a text that is half in each of two languages


def names(text: str) -> list[str]:
    """Split a flag's value at its commas, unless the whole of it is a path that exists."""
    return [text] if Path(text).exists() else [name.strip() for name in text.split(",")]


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", type=Path, default=STDIN, help="the input (default: standard input)"
    )
    add_encoding(parser)


def add_lines(parser: ArgumentParser) -> None:
    meaning = "a text on each line (default: standard input)"
    parser.add_argument("file", nargs="?", type=Path, default=STDIN, help=meaning)
    add_encoding(parser)


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of your files (default: utf-8)")


def add_reading(parser: ArgumentParser, prefix: str = "", of: str = "your data") -> None:
    """Add the flags that settle how a table is read.

    Args:
        parser: The command's parser.
        prefix: What the flags begin with, such as `hyp-`, if they are for a command's further
            files. `--label-separator` and `--encoding` are added only without a prefix.
        of: What the help's heading calls the files.
    """
    group = parser.add_argument_group(f"reading {of}")
    group.add_argument(
        f"--{prefix}columns",
        help="names or numbers in the task's order: en,text or 1,2",
    )
    group.add_argument(
        f"--{prefix}header", action=BooleanOptionalAction, help="whether a row names the columns"
    )
    group.add_argument(f"--{prefix}sheet", help="a workbook's sheet, by name or number")
    group.add_argument(
        f"--{prefix}separator",
        type=_separator_name,
        choices=SEPARATORS,
        help="what parts the columns; with none, each line is one text",
    )
    if not prefix:
        group.add_argument(
            "--label-separator",
            metavar="MARK",
            help="for classification, what parts a text's labels: | ; , #, rows or none",
        )
        add_encoding(parser)


def _separator_name(text: str) -> str:
    """The name of a separator, which the user may have typed by its name or as the mark itself."""
    name_by_mark = {mark: name for name, mark in SEPARATORS.items()}
    return name_by_mark.get(text, text.lower())


def reading(options: Namespace, prefix: str = "") -> Reading:
    """How to read a table, by the flags that `add_reading` added with this prefix."""
    return Reading.of(vars(options), prefix)


def arguments(options: Namespace, typed_dict: type[Arguments]) -> Arguments:
    """Pick the flags that `typed_dict` declares, as the arguments for a function of the library."""
    return cast(Arguments, {name: getattr(options, name) for name in typed_dict.__annotations__})


def add_store(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir", type=Path, default=Path("data"), help="for raw/ and prepared/ (default: data)"
    )
    parser.add_argument(
        "--mirror", type=Path, help="copy public files from this folder instead of downloading"
    )


def store(options: Namespace) -> Store:
    """The data folder and the mirror that the flags of `add_store` name."""
    return Store.of(vars(options))


def add_pair(parser: ArgumentParser, default: str | None = DEFAULT_PAIR) -> None:
    usual = f"{DEFAULT_PAIR}, or that of a model to start from"
    meaning = f"two language codes, or a .yaml file that defines the pair (default: {usual})"
    parser.add_argument("--pair", default=default, help=meaning)


def add_direction(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--direction",
        type=str.lower,
        choices=get_args(Direction),
        help="of translation (default: to-mixed)",
    )


def add_profile(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--profile",
        type=str.lower,
        help="sample, cpu or paper (default: cpu if you name data, and otherwise sample)",
    )


def add_lexicon(parser: ArgumentParser) -> None:
    parser.add_argument("--lexicon", help="spellings for romanizing: a catalogue name or a file")


def add_json(parser: ArgumentParser, what: str) -> None:
    """Add `--json`. `what` says what it prints, for the help."""
    parser.add_argument("--json", action="store_true", help=f"print {what}")


def add_task(parser: ArgumentParser, default: str | None = DEFAULT_TASK) -> None:
    parser.add_argument("--task", default=default, type=str.lower, choices=TASKS)


def add_sets(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data", help="the task's data: a catalogue name, a folder, a file or hf:NAME"
    )
    parser.add_argument("--parallel", type=names, help="parallel corpora, separated by commas")


def add_threshold(parser: ArgumentParser) -> None:
    def probability_or_auto(text: str) -> float | str:
        return "auto" if text.lower() == "auto" else float(text)

    parser.add_argument(
        "--threshold",
        type=probability_or_auto,
        metavar="P",
        help="give no label or entity that is less likely; with auto, none to an off-topic text",
    )


def add_glossary(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--glossary",
        type=Path,
        metavar="FILE",
        help="a translator's terms that stay as they are, or have the rendering beside them",
    )


def glossary(options: Namespace) -> Glossary | None:
    """The glossary that the flag of `add_glossary` names, if it is given."""
    return options.glossary and read_glossary(
        options.glossary, vars(options).get("encoding", "utf-8")
    )


def add_scheme(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheme",
        default="soundex",
        type=str.lower,
        choices=[*SCHEMES, *NEWEST],
        help="the phonetic code (default: soundex)",
    )


def add_batch_size(parser: ArgumentParser) -> None:
    parser.add_argument("--batch-size", type=int, default=32, help="most sentences (default: 32)")


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a fine-tuned model folder, its export, or a name on the Hub")
    parser.add_argument(
        "--beams", type=int, help="the search's width (default: as saved with the model)"
    )
    add_batch_size(parser)
    parser.add_argument(
        "--with",
        dest="ensemble",
        action="append",
        default=[],
        metavar="MODEL",
        help="average logits with this model's; repeat for more",
    )
    add_device(parser)


def load_predictor(options: Namespace) -> "comix_pl.Predictor":
    """Load the model, or the ensemble, that the flags of `add_model` name."""
    return comix_pl.load(options.model, options.device, ensemble=options.ensemble)


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--device",
        choices=["cpu", "cuda", "mps"],
        help="where to run (default: a GPU if there is one)",
    )


def add_mixing(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--cmi",
        type=names,
        metavar="CORPORA",
        help="add the Code-Mixing Index, telling words' languages from these parallel corpora",
    )
    add_lexicon(parser)
    add_store(parser)


def cmi_scorer(options: Namespace, pair: Pair) -> Callable[[Sequence[str]], dict[str, Score]]:
    """A function from texts to `{"cmi": score}`, or without `--cmi`, to no scores at all."""
    if not options.cmi:
        return lambda texts: {}
    from comix_pl.data.inputs import Inputs  # only now, so that `score` starts quickly

    inputs = Inputs(pair, store(options), parallel=options.cmi, lexicon=options.lexicon)
    languages = inputs.word_languages()
    return lambda texts: {"cmi": cmi(map(languages, texts))}
