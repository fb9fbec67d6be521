"""Show what the reader sees in a file, a folder or a catalogue set."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from statistics import fmean

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.corpora.inputs import Inputs
from comix_pl.text.pairs import load_pair

_SHOWN = 3


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", default="-", help="default: standard input")
    flags.add_task(parser)
    flags.add_pair(parser)
    flags.add_reading(parser)
    flags.add_mixing(parser)
    flags.add_json(parser, "every example, one a line")


def run(options: Namespace) -> None:
    pair = load_pair(options.pair)
    parts = Inputs(
        pair, flags.store(options), options.file, data_reading=flags.reading(options)
    ).parts
    if options.json:
        for name, examples in parts.items():
            for example in examples:
                print_json(asdict(example) | ({"part": name} if len(parts) > 1 else {}))
        return

    mixing = flags.mixing(options, pair)
    for name, examples in parts.items():
        title = name if len(parts) > 1 else options.file
        print(
            f"{title}: {len(examples)} pairs, {len(examples) - len(set(examples))} of them repeats"
        )
        for side in ("source", "target"):
            texts = [getattr(example, side) for example in examples]
            lengths = [len(text.split()) for text in texts]
            mixed = "".join(f", CMI {value:.1f}" for value in mixing(texts).values())
            print(f"  {side}: {fmean(lengths):.1f} words on average, {max(lengths)} at most{mixed}")
        for example in examples[:_SHOWN]:
            print(f"  {example.source}  ->  {example.target}")
