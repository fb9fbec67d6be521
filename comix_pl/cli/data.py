"""The commands `data`, `prepare`, `tagger` and `translate`, which get data ready to train on."""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.data.annotate.carrying import romanize_examples
from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.data.annotate.taggers import STEPS, train_catalogue_tagger, train_tagger
from comix_pl.data.annotate.translating import translate_examples
from comix_pl.data.catalogue import catalogue
from comix_pl.data.datasets import SAMPLE, locate
from comix_pl.data.hub import is_on_hub
from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Intermediate
from comix_pl.errors import ComixError, choose
from comix_pl.formats.examples.tokens import read_treebank
from comix_pl.formats.reading import Reading
from comix_pl.prediction.tasks.table import DEFAULT_TASK
from comix_pl.text.pairs import load_pair
from comix_pl.training.chain.plan import is_shared, parse_chain
from comix_pl.training.chain.profiles import load_profile

log = logging.getLogger(__name__)


def data_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="catalogue names (default: the profile's sets)"
    )
    parser.add_argument("--list", action="store_true", help="list the catalogue and fetch nothing")
    flags.add_profile(parser)
    flags.add_pair(parser)
    flags.add_task(parser, default=None)
    flags.add_sets(parser)
    flags.add_store(parser)


def data_command(options: Namespace) -> None:
    """Download public data sets, or copy them from a mirror folder, and check their checksums."""
    sets = catalogue().sets
    names = list(sets) if options.list else options.names
    shared_names: list[str] = []
    if not names:
        shared_names = _shared_sets(options)
        wanted = dict.fromkeys(_profile_sets(options) + shared_names)
        names = [name for name in wanted if name in sets or is_on_hub(name)]
        if not names:
            log.info("this profile needs no public data; PROFILE=cpu does")
    for name in names:
        if is_on_hub(name):
            locate(name, None, flags.store(options), Reading())
            print(f"{name}: its page on the Hugging Face Hub has its credit and licence")
            continue
        if not options.list:
            store = flags.store(options)
            (store.shared if name in shared_names else store).fetch_set(name, optional_too=True)
        print(f"{name} ({sets[name].kind}): {sets[name].credit}. Licence: {sets[name].licence}")


def _shared_sets(options: Namespace) -> list[str]:
    """Name the sets of the shared stage, if the default chain for classifiers has that stage."""
    pair = load_pair(options.pair)
    profile = load_profile(options.profile, options.task or "classification", pair, options.data)
    has_shared_stage = any(map(is_shared, parse_chain(profile.chain)))
    return profile.sets.shared if has_shared_stage and not options.parallel else []


def _profile_sets(options: Namespace) -> list[str]:
    """Name the sets that the profile reads for the pair: for `--task`, or else for every task."""
    pair = load_pair(options.pair)
    sets = load_profile(options.profile, options.task or DEFAULT_TASK, pair, options.data).sets
    tasks = [options.task] if options.task else list(sets.tasks)
    names = [options.data] if options.data else [sets.tasks.get(task) for task in tasks]
    for intermediate_sets in (sets.english, sets.matrix):
        for task in tasks:
            names += intermediate_sets.get(task, [])
    names += options.parallel or sets.parallel
    names.append(sets.lexicon)
    if sets.parallel != [SAMPLE]:
        names += [f"treebank-{language}" for language in (pair.matrix, pair.embedded)]
    return [name for name in names if name]


def prepare_arguments(parser: ArgumentParser) -> None:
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


def prepare_command(options: Namespace) -> None:
    """Tag, romanize and cache parallel text. Training does this by itself when it needs to."""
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


def tagger_arguments(parser: ArgumentParser) -> None:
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


def tagger_command(options: Namespace) -> None:
    """Train Stanza POS taggers, which preparing then uses in place of the stock ones."""
    lacks_lang = options.train and not options.lang
    lacks_train = options.test and not options.train
    if lacks_lang or lacks_train:
        raise ComixError("--train needs --lang, and --test needs --train")
    store = flags.store(options)
    languages = [options.lang] if options.lang else load_pair(options.pair).languages[::-1]
    for language in languages:
        model = store.tagger(language)
        if options.train:
            train = read_treebank(options.train, options.encoding)
            test = read_treebank(options.test, options.encoding) if options.test else []
            accuracy = train_tagger(language, train, test, model, options.steps, options.seed)
        else:
            accuracy = train_catalogue_tagger(language, store, options.steps, options.seed)
        print(f"{model}" if accuracy is None else f"{model}: UPOS accuracy {accuracy:.1f}")


def translate_arguments(parser: ArgumentParser) -> None:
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


def translate_command(options: Namespace) -> None:
    """Make the matrix side of an intermediate task: translate an English set, and romanize it.

    The output is JSON Lines, which `--data.matrix` reads.
    """
    pair = load_pair(options.pair)
    store = flags.store(options)
    inputs = Inputs(
        pair,
        store,
        data=options.file,
        lexicon=options.lexicon,
        data_reading=flags.reading(options),
        task=options.task,
    )
    examples = choose("part", "train", inputs.parts)
    if options.translator:
        cache = store.prepared / "translations"
        examples = translate_examples(examples, options.translator, pair, cache, options.file)
    for example in romanize_examples(examples, inputs.romanizer, options.file):
        record = asdict(example)
        for answer in record.get("answers", ()):  # written with SQuAD's key
            answer["answer_start"] = answer.pop("start")
        print_json(record)
