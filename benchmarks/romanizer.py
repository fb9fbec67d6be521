"""Measure how often a language's rules give a spelling that Dakshina's dev lexicon has.

Usage: python -m benchmarks.romanizer [--mirror DIR]
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.data.lexicons import read_lexicon
from comix_pl.text.romanizing import Romanizer


def measure(language: str, lexicon: Path) -> dict[str, float]:
    romanize = Romanizer(language)
    spellings = defaultdict(set)
    for word, spelling, _ in read_lexicon(lexicon):
        spellings[word].add(spelling.lower())
    hits = sum(romanize(word) in attested for word, attested in spellings.items())
    return {"words": len(spellings), "attested": 100 * hits / len(spellings)}


def main() -> None:
    options = figures.parse(argparse.ArgumentParser(description=__doc__))
    rows = {}
    for language in "hi", "ta":
        [[lexicon]] = flags.store(options).fetch_set(f"dakshina-{language}")["validation"]
        rows[language] = measure(language, lexicon)
    figures.publish(options, rows)


if __name__ == "__main__":
    main()
