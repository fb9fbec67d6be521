"""Tag, romanize and cache parallel text. Training does this by itself when it needs to."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.data.inputs import Inputs
from comix_pl.prediction.tasks.table import DEFAULT_TASK
from comix_pl.text.pairs import load_pair
from comix_pl.training.chain.profiles import load_profile


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "corpora",
        nargs="*",
        metavar="CORPUS",
        help="names, files or folders (default: the profile's)",
    )
    flags.add_profile(parser)
    flags.add_pair(parser)
    flags.add_reading(parser)
    flags.add_lexicon(parser)
    flags.add_store(parser)
    flags.add_json(parser, "every prepared pair, one a line")


def run(options: Namespace) -> None:
    pair = load_pair(options.pair)
    sets = load_profile(options.profile, DEFAULT_TASK, pair).sets
    inputs = Inputs(
        pair,
        flags.store(options),
        parallel=options.corpora or sets.parallel,
        lexicon=options.lexicon or sets.lexicon,
        parallel_reading=flags.reading(options),
    )
    for name, preparation in zip(inputs.parallel, inputs.preparations, strict=True):
        path = preparation.run()
        corpus = PreparedCorpus.open(path)
        if options.json:
            for index in range(len(corpus)):
                print_json(asdict(corpus[index]))
        else:
            print(f"{name}: {len(corpus)} pairs in {path}")
