"""Train Stanza POS taggers, which preparing then uses in place of the stock ones."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from comix_pl.cli import flags
from comix_pl.data.annotate.taggers import STEPS, train_catalogue_tagger, train_tagger
from comix_pl.errors import ComixError
from comix_pl.formats.examples.tokens import read_treebank
from comix_pl.text.pairs import load_pair


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lang", type=str.lower, help="a language code (default: both languages of the pair)"
    )
    flags.add_pair(parser)
    parser.add_argument("--train", type=Path, help="your treebank (default: the catalogue's)")
    parser.add_argument("--test", type=Path, help="a treebank to report accuracy on")
    parser.add_argument("--steps", type=int, default=STEPS, help=f"updates (default: {STEPS})")
    parser.add_argument("--seed", type=int, default=1, help="of random draws (default: 1)")
    flags.add_encoding(parser)
    flags.add_store(parser)


def run(options: Namespace) -> None:
    if (options.train and not options.lang) or (options.test and not options.train):
        raise ComixError("--train needs --lang, and --test needs --train")
    store = flags.store(options)
    for language in [options.lang] if options.lang else load_pair(options.pair).languages[::-1]:
        model = store.tagger(language)
        if options.train:
            train = read_treebank(options.train, options.encoding)
            test = read_treebank(options.test, options.encoding) if options.test else []
            accuracy = train_tagger(language, train, test, model, options.steps, options.seed)
        else:
            accuracy = train_catalogue_tagger(language, store, options.steps, options.seed)
        print(f"{model}" if accuracy is None else f"{model}: UPOS accuracy {accuracy:.1f}")
