"""Measure how often a language's rules alone give a spelling that people have used.

Usage: python benchmarks/romanizer.py [--lang CODE] LEXICON [LEXICON ...]
"""

import argparse
from collections import defaultdict
from pathlib import Path

from comix_pl.text.romanizing import Romanizer


def read_spellings(path: Path) -> dict[str, set[str]]:
    """Read the attested spellings of each word from a lexicon in the Dakshina format."""
    spellings: defaultdict[str, set[str]] = defaultdict(set)
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if not line.strip():
            continue
        fields = line.split("\t")
        if len(fields) != 3:
            raise ValueError(f"line {number} is not: native TAB roman TAB count")
        spellings[fields[0]].add(fields[1].lower())
    if not spellings:
        raise ValueError("no entries")
    return spellings


def main() -> None:
    """Print, for each lexicon, the share of its words that get an attested spelling."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lexicons", nargs="+", type=Path, help="native TAB roman TAB count")
    parser.add_argument("--lang", default="hi", help="default: hi")
    options = parser.parse_args()
    romanize = Romanizer(options.lang)
    for path in options.lexicons:
        try:
            spellings = read_spellings(path)
        except (OSError, ValueError) as error:
            parser.error(f"{path}: {error}")
        hits = sum(romanize(word) in attested for word, attested in spellings.items())
        print(f"{path.name}: {hits / len(spellings):.1%} attested ({hits}/{len(spellings)} words)")


if __name__ == "__main__":
    main()
