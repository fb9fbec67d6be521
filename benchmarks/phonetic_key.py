"""Measure how well each phonetic scheme brings the spellings of a word together.

Of all pairs of different spellings: recall is the share of those that spell one word which get one
code, and precision the share of those with one code which spell one word.

Usage: python -m benchmarks.phonetic_key LEXICON
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from comix_pl.cli.output import print_table
from comix_pl.corpora.lexicons import read_lexicon
from comix_pl.metrics.matches import Matches
from comix_pl.text.phonetics import SCHEMES


def pairs(keyed: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """The pairs of spellings that share a key."""
    spellings = defaultdict(set)
    for key, spelling in keyed:
        spellings[key].add(spelling)
    return {pair for own in spellings.values() for pair in combinations(sorted(own), 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path, help="native TAB roman TAB count")
    entries = [(word, spelling) for word, spelling, _ in read_lexicon(parser.parse_args().lexicon)]
    rows = {}
    for name, code in SCHEMES.items():
        found = Matches.between(pairs((code(s), s) for _, s in entries), pairs(entries))
        rows[name] = {"recall": found.recall, "precision": found.precision}
    print_table(rows, digits=1)


if __name__ == "__main__":
    main()
