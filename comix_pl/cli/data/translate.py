"""Make the matrix side of an intermediate task: translate an English set, and romanize it.

The output is JSON Lines, which `--data.matrix` reads.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import get_args

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.data.annotate.carrying import romanize_examples
from comix_pl.data.annotate.translating import translate_examples
from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Intermediate
from comix_pl.errors import choose
from comix_pl.text.pairs import load_pair


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default="-", help="a file, or a folder or catalogue name's train part"
    )
    parser.add_argument("--task", required=True, type=str.lower, choices=get_args(Intermediate))
    parser.add_argument(
        "--translator", help="a hub name or folder; without one, the file is only romanized"
    )
    flags.add_pair(parser)
    flags.add_reading(parser)
    flags.add_lexicon(parser)
    flags.add_store(parser)


def run(options: Namespace) -> None:
    pair, store, name = load_pair(options.pair), flags.store(options), options.file
    reading = flags.reading(options)
    inputs = Inputs(pair, store, name, (), options.lexicon, reading, task=options.task)
    examples = choose("part", "train", inputs.parts)
    if options.translator:
        cache = store.prepared / "translations"
        examples = translate_examples(examples, options.translator, pair, cache, name)
    for example in romanize_examples(examples, inputs.romanizer, name):
        record = asdict(example)
        for answer in record.get("answers", ()):
            answer["answer_start"] = answer.pop("start")
        print_json(record)
