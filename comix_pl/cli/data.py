"""Download public data sets, or copy them from a mirror folder, and check their checksums."""

import logging
from argparse import ArgumentParser, Namespace

from comix_pl.chain.profiles import load_profile
from comix_pl.cli import flags
from comix_pl.corpora.catalogue import catalogue

log = logging.getLogger(__name__)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: the profile's sets")
    parser.add_argument("--list", action="store_true", help="list the catalogue and fetch nothing")
    flags.add_profile(parser)
    flags.add_sets(parser)
    flags.add_store(parser)


def run(options: Namespace) -> None:
    sets = catalogue().sets
    names = list(sets) if options.list else options.names
    if not names:
        profile = load_profile(options.profile)
        wanted = [
            options.data or profile.data,
            *(options.parallel or profile.parallel),
            profile.lexicon,
            *profile.treebanks,
        ]
        names = [name for name in wanted if name in sets]
        if not names:
            log.info("profile %s needs no public data; PROFILE=cpu does", profile.name)
    for name in names:
        if not options.list:
            flags.store(options).fetch_set(name, optional_too=True)
        print(f"{name} ({sets[name].kind}): {sets[name].credit}. Licence: {sets[name].licence}")
