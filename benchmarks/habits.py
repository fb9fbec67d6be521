"""Learn the weights with which the Hindi romanizer corrects its rules, into the package.

Usage: python -m benchmarks.habits [--mirror DIR] [--hold-out]

They make it likely that a training word of Dakshina gets any attested spelling, with an L1 penalty.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from zlib import crc32

import numpy
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array

from comix_pl.cli import flags
from comix_pl.data.lexicons import find_lexicon, read_lexicon
from comix_pl.text.romanizing import habits
from comix_pl.text.romanizing.devanagari import RULES, parts_of

PENALTY, STEPS, FEWEST = 0.4, 100, 3  # the last is how many parts must have a feature
LEAST = 3  # the smallest weight that is kept
Floats = NDArray[numpy.float64]
HEADER = "# Learned from Dakshina (Roark et al. 2020). CC BY-SA 4.0. Feature, spelling, weight.\n"


def is_held_out(word: str) -> bool:
    """A tenth of the words, with a word's forms together, as in Dakshina's own parts."""
    return not crc32(word[:4].encode()) % 10


def learn(lexicon: Mapping[str, Counter[str]]) -> dict[str, dict[str, int]]:
    """A *row* is one spelling of one part, and a *way* the rows of one attested spelling."""
    rows: list[list[tuple[str, str]]] = []
    part_starts, word_starts, ways = list[int](), list[int](), list[list[int]]()
    for word, attested in lexicon.items():
        parts = parts_of(word)
        options = [habits.choices(parts, place) for place in range(len(parts))]
        pattern = re.compile("".join(f"({'|'.join(own)})" for own in options))
        if not (right := [found.groups() for own in attested if (found := pattern.fullmatch(own))]):
            continue
        firsts = {}
        for place in (place for place, own in enumerate(options) if own[1:]):
            firsts[place], seen = len(rows), habits.features(parts, place)
            rows += [[(feature, spelling) for feature in seen] for spelling in options[place]]
        part_starts += firsts.values()
        word_starts.append(len(ways))
        ways += [[at + options[p].index(own[p]) for p, at in firsts.items()] for own in right]
    counts = Counter(key for row in rows for key in row)
    keys = {key: n for n, key in enumerate(key for key in counts if counts[key] >= FEWEST)}
    table = _flags([[keys[key] for key in row if key in keys] for row in rows], len(keys))
    paths, lead = _flags(ways, len(rows)), numpy.zeros(len(rows))
    lead[part_starts] = habits.RULES_LEAD / habits.UNITS
    part_of, word_of = _owners(part_starts, len(rows)), _owners(word_starts, len(ways))

    def loss(signed: Floats) -> tuple[float, Floats]:
        """A weight is the first half's less the second's, which makes its penalty smooth."""
        logits = table @ numpy.subtract(*signed.reshape(2, -1)) + lead
        logs = logits - numpy.logaddexp.reduceat(logits, part_starts)[part_of]
        likelihoods = numpy.logaddexp.reduceat(by_way := paths @ logs, word_starts)
        wanted = paths.T @ numpy.exp(by_way - likelihoods[word_of])
        slope = table.T @ (numpy.exp(logs) - wanted)
        return PENALTY * signed.sum() - likelihoods.sum(), numpy.append(slope, -slope) + PENALTY

    start, bounds = numpy.zeros(2 * len(keys)), Bounds(0, numpy.inf)
    fitted = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": STEPS}).x
    weights: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (feature, spelling), own in zip(keys, numpy.subtract(*fitted.reshape(2, -1)), strict=True):
        if abs(rounded := round(own * habits.UNITS)) >= LEAST:
            weights[feature][spelling] = rounded
    return dict(weights)


def _flags(rows: list[list[int]], width: int) -> csr_array:
    columns, ends = [n for row in rows for n in row], numpy.cumsum([0, *map(len, rows)])
    return csr_array((numpy.ones(len(columns)), columns, ends), (len(rows), width))


def _owners(starts: list[int], count: int) -> NDArray[numpy.int64]:
    return numpy.repeat(numpy.arange(len(starts)), numpy.diff([*starts, count]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hold-out", action="store_true", help="score a tenth, and write nothing")
    flags.add_store(parser)
    options = parser.parse_args()
    lexicon: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, spelling, count in read_lexicon(find_lexicon("dakshina-hi", flags.store(options))):
        lexicon[RULES.normalize(word)][spelling] += count
    held = {w: lexicon.pop(w) for w in list(lexicon) if options.hold_out and is_held_out(w)}
    weights = learn(lexicon)
    lines = [
        f"{f}\t{s}\t{w}\n" for f, own in sorted(weights.items()) for s, w in sorted(own.items())
    ]
    if held:
        right = sum(habits.spell(word, weights) in own for word, own in held.items())
        print(f"{right / len(held):.1%} attested, with {len(lines)} weights")
    else:
        Path(str(habits.TABLE)).write_text(HEADER + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
