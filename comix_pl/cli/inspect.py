"""Show what the reader sees in a file, a folder or a catalogue set."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict
from statistics import fmean
from textwrap import shorten
from typing import Any

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.corpora.inputs import Inputs
from comix_pl.examples import Question, Tokens
from comix_pl.text.pairs import load_pair

_SHOWN = 3
_TEXTS = ("source", "target", "text", "premise", "hypothesis", "question", "context")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", help="default: standard input")
    flags.add_task(parser)
    flags.add_pair(parser)
    flags.add_reading(parser)
    flags.add_mixing(parser)
    flags.add_json(parser, "every example, one a line")


def run(options: Namespace) -> None:
    pair, reading = load_pair(options.pair), flags.reading(options)
    store = flags.store(options)
    parts = Inputs(pair, store, options.file, data_reading=reading, task=options.task).parts
    if options.json:
        for name, examples in parts.items():
            for example in examples:
                print_json(asdict(example) | ({"part": name} if len(parts) > 1 else {}))
        return

    mixing = flags.mixing(options, pair)
    for name, examples in parts.items():
        title = name if len(parts) > 1 else options.file
        repeats = len(examples) - len(set(examples))
        print(f"{title}: {len(examples)} examples, {repeats} of them repeats")
        fields = [field for field in _TEXTS if hasattr(examples[0], field)]
        for field in fields:
            texts = [getattr(example, field) for example in examples]
            lengths = [len(text.split()) for text in texts]
            mixed = "".join(f", CMI {value:.1f}" for value in mixing(texts).values())
            print(
                f"  {field}: {fmean(lengths):.1f} words on average, {max(lengths)} at most{mixed}"
            )
        if labels := Counter(label for example in examples for label in _labels(example)):
            print("  labels: " + ", ".join(f"{label} {n}" for label, n in labels.most_common()))
        for example in examples[:_SHOWN]:
            shown = [*(getattr(example, field) for field in fields), " ".join(_labels(example))]
            print("  " + "  ->  ".join(shorten(text, 200) for text in shown if text))


def _labels(example: Any) -> list[str]:
    if isinstance(example, Tokens):
        return list(example.tags)
    if isinstance(example, Question):
        return ["answerable" if example.answers else "unanswerable"]
    return [example.label] if hasattr(example, "label") else []
