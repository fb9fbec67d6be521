"""Measure how well each phonetic scheme brings the spellings of a word together.

Of all pairs of different spellings: recall is the share of those that spell one word which get one
code, and precision the share of those with one code which spell one word.

Usage: python -m benchmarks.phonetic_key [LEXICON] [--mirror DIR]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.data.lexicons import read_lexicon
from comix_pl.metrics.labels import Matches
from comix_pl.text.phonetics import SCHEMES


def pairs(keyed: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """The pairs of spellings that share a key."""
    spellings = defaultdict(set)
    for key, spelling in keyed:
        spellings[key].add(spelling)
    return {pair for group in spellings.values() for pair in combinations(sorted(group), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path, nargs="?", help="default: Dakshina's Hindi dev part")
    options = figures.parse(parser)
    lexicon = options.lexicon or flags.store(options).fetch_set("dakshina-hi")["validation"][0][0]
    entries = [(word, spelling) for word, spelling, _ in read_lexicon(lexicon)]
    same_word = pairs(entries)
    rows = {}
    for name, code in SCHEMES.items():
        same_code = pairs((code(spelling), spelling) for _, spelling in entries)
        matches = Matches.between(same_code, same_word)
        rows[name] = {"recall": matches.recall, "precision": matches.precision}
    figures.publish(options, rows)


if __name__ == "__main__":
    main()
