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

PENALTY = 0.4
STEPS = 100
FEWEST_PARTS = 3  # how many parts of words must have a feature, for it to get a weight
LEAST_WEIGHT = 3  # the smallest weight that is kept
Floats = NDArray[numpy.float64]
HEADER = "# Learned from Dakshina (Roark et al. 2020). CC BY-SA 4.0. Feature, spelling, weight.\n"


def is_held_out(word: str) -> bool:
    """A tenth of the words, with a word's forms together, as in Dakshina's own parts."""
    return not crc32(word[:4].encode()) % 10


def learn(lexicon: Mapping[str, Counter[str]]) -> dict[str, dict[str, int]]:
    """Fit the weights, by feature and spelling, to each word's attested spellings.

    A *row* is one spelling of one part of a word, and a *way* the rows of one attested spelling.
    """
    rows: list[list[tuple[str, str]]] = []
    ways: list[list[int]] = []
    part_starts: list[int] = []  # each part's first row
    word_starts: list[int] = []  # each word's first way
    for word, attested in lexicon.items():
        parts = parts_of(word)
        choices = [habits.choices(parts, place) for place in range(len(parts))]
        pattern = re.compile("".join(f"({'|'.join(spellings)})" for spellings in choices))
        reachable = [match.groups() for match in map(pattern.fullmatch, attested) if match]
        if not reachable:
            continue
        first_rows = {}
        for place, spellings in enumerate(choices):
            if len(spellings) > 1:
                first_rows[place] = len(rows)
                features = habits.features(parts, place)
                rows += [[(feature, spelling) for feature in features] for spelling in spellings]
        part_starts += first_rows.values()
        word_starts.append(len(ways))
        for spelled in reachable:
            ways.append(
                [row + choices[place].index(spelled[place]) for place, row in first_rows.items()]
            )

    counts = Counter(key for row in rows for key in row)
    keys = [key for key, count in counts.items() if count >= FEWEST_PARTS]
    columns = {key: column for column, key in enumerate(keys)}
    row_columns = [[columns[key] for key in row if key in columns] for row in rows]
    row_keys = _indicator_matrix(row_columns, len(keys))
    way_rows = _indicator_matrix(ways, len(rows))
    rules_lead = numpy.zeros(len(rows))
    rules_lead[part_starts] = habits.RULES_LEAD / habits.UNITS
    part_of_row = _group_numbers(part_starts, len(rows))
    word_of_way = _group_numbers(word_starts, len(ways))

    def loss_and_gradient(halves: Floats) -> tuple[float, Floats]:
        logits = row_keys @ _weights_of(halves) + rules_lead
        row_logs = logits - numpy.logaddexp.reduceat(logits, part_starts)[part_of_row]
        way_logs = way_rows @ row_logs
        word_logs = numpy.logaddexp.reduceat(way_logs, word_starts)
        wanted = way_rows.T @ numpy.exp(way_logs - word_logs[word_of_way])
        slope = row_keys.T @ (numpy.exp(row_logs) - wanted)
        loss = PENALTY * halves.sum() - word_logs.sum()
        return loss, numpy.append(slope, -slope) + PENALTY

    fitted = minimize(
        loss_and_gradient,
        numpy.zeros(2 * len(keys)),
        jac=True,
        bounds=Bounds(0, numpy.inf),
        options={"maxiter": STEPS},
    )
    weights: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (feature, spelling), weight in zip(keys, _weights_of(fitted.x), strict=True):
        rounded = round(weight * habits.UNITS)
        if abs(rounded) >= LEAST_WEIGHT:
            weights[feature][spelling] = rounded
    return dict(weights)


def _weights_of(halves: Floats) -> Floats:
    """A weight is the difference of two non-negative numbers, which makes its penalty smooth."""
    positive, negative = halves.reshape(2, -1)
    return positive - negative


def _indicator_matrix(rows: list[list[int]], width: int) -> csr_array:
    """[rows, width], with a 1 in each column that a row lists."""
    columns = [column for row in rows for column in row]
    ends = numpy.cumsum([0, *map(len, rows)])
    return csr_array((numpy.ones(len(columns)), columns, ends), (len(rows), width))


def _group_numbers(starts: list[int], count: int) -> NDArray[numpy.int64]:
    """[count], the group of each item, for consecutive groups that begin at `starts`."""
    return numpy.repeat(numpy.arange(len(starts)), numpy.diff([*starts, count]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hold-out", action="store_true", help="score a tenth, and write nothing")
    flags.add_store(parser)
    options = parser.parse_args()
    lexicon: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for word, spelling, count in read_lexicon(find_lexicon("dakshina-hi", flags.store(options))):
        lexicon[RULES.normalize(word)][spelling] += count
    held_out = {}
    if options.hold_out:
        held_out = {word: lexicon.pop(word) for word in list(lexicon) if is_held_out(word)}
    weights = learn(lexicon)
    lines = [
        f"{feature}\t{spelling}\t{weight}\n"
        for feature, by_spelling in sorted(weights.items())
        for spelling, weight in sorted(by_spelling.items())
    ]
    if held_out:
        right = sum(habits.spell(word, weights) in attested for word, attested in held_out.items())
        print(f"{right / len(held_out):.1%} attested, with {len(lines)} weights")
    else:
        Path(str(habits.TABLE)).write_text(HEADER + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
