"""Download public data sets, or copy them from a mirror folder, and check their checksums."""

import logging
from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.data.catalogue import catalogue
from comix_pl.data.datasets import SAMPLE, locate
from comix_pl.data.hub import is_on_hub
from comix_pl.formats.reading import Reading
from comix_pl.prediction.tasks.table import DEFAULT_TASK
from comix_pl.text.pairs import load_pair
from comix_pl.training.chain.profiles import load_profile

log = logging.getLogger(__name__)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="catalogue names (default: the profile's sets)"
    )
    parser.add_argument("--list", action="store_true", help="list the catalogue and fetch nothing")
    flags.add_profile(parser)
    flags.add_pair(parser)
    flags.add_task(parser, default=None)
    flags.add_sets(parser)
    flags.add_store(parser)


def run(options: Namespace) -> None:
    sets = catalogue().sets
    names = list(sets) if options.list else options.names
    if not names:
        wanted = dict.fromkeys(filter(None, _wanted(options)))
        names = [name for name in wanted if name in sets or is_on_hub(name)]
        if not names:
            log.info("this profile needs no public data; PROFILE=cpu does")
    for name in names:
        if is_on_hub(name):
            locate(name, None, flags.store(options), Reading())
            print(f"{name}: its page on the Hugging Face Hub has its credit and licence")
            continue
        if not options.list:
            flags.store(options).fetch_set(name, optional_too=True)
        print(f"{name} ({sets[name].kind}): {sets[name].credit}. Licence: {sets[name].licence}")


def _wanted(options: Namespace) -> list[str | None]:
    """What the profile reads for the pair: for one task if that is named, and otherwise for all."""
    pair = load_pair(options.pair)
    sets = load_profile(options.profile, options.task or DEFAULT_TASK, pair, options.data).sets
    tasks = [options.task] if options.task else list(sets.tasks)
    parallel = options.parallel or sets.parallel
    tagging = [f"treebank-{language}" for language in (pair.matrix, pair.embedded)]
    return [
        *([options.data] if options.data else map(sets.tasks.get, tasks)),
        *(name for side in (sets.english, sets.matrix) for t in tasks for name in side.get(t, [])),
        *parallel,
        sets.lexicon,
        *(tagging if sets.parallel != [SAMPLE] else []),
    ]
