"""Measure `comix detect` and `comix normalize` on data that they are not built from.

Usage: python -m benchmarks.text_tools [--mirror DIR] [--tuning] [--only hi es normalize]

HingLID and hinglishNorm have no other part here, so a fifth of each is held out. With --tuning,
it is another fifth, and the other sets' training parts take the place of their validation parts.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import TypeVar

from benchmarks.habits import is_held_out
from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.data.datasets import locate
from comix_pl.data.lexicons import read_lexicon
from comix_pl.data.store import Store
from comix_pl.data.text_tools import TextTools
from comix_pl.formats.examples.tokens import LANGUAGE_TAGS
from comix_pl.formats.reading import Reading
from comix_pl.text.detecting import TOKENS, Detector, Sentence
from comix_pl.text.pairs import load_pair
from comix_pl.text.words import bare_words, sentence_key

Row = TypeVar("Row", Sentence, tuple[str, str])


def fifth(rows: Sequence[Row], tuning: bool) -> tuple[list[Row], list[Row]]:
    """The rest, and the fifth, which has no text of the rest."""
    rest = [row for number, row in enumerate(rows) if number % 5 != tuning]
    seen = {sentence_key("".join(row[0])) for row in rest}
    return rest, [row for row in rows[tuning::5] if sentence_key("".join(row[0])) not in seen]


def detector_and_tests(
    tools: TextTools, tuning: bool
) -> tuple[Detector, dict[str, list[Sentence]]]:
    train, tests = list[Sentence](), {}
    for name in tools.pair.sets.tagged:
        own = tools.tagged([name])
        parts = locate(name, None, tools.store, Reading()).read(LANGUAGE_TAGS).parts
        if tuning or "validation" not in parts:
            own, tests[name] = fifth(own, tuning)
        else:
            rows = parts["validation"]
            tests[name] = [(e.tokens, list(map(tools.pair.is_matrix, e.tags))) for e in rows]
        train += own
    if "hinglid" in tests:  # whose automatic tags call kr, h and the like English
        tests["hinglid, words with a vowel"] = [
            (
                tokens,
                [
                    tag if set(t) & set("aeiou") else None
                    for t, tag in zip(tokens, tags, strict=True)
                ],
            )
            for tokens, tags in tests["hinglid"]
        ]
    return tools.train_detector(train, fifth(tools.respellings(), tuning)[0]), tests


def detection(detector: Detector, tests: dict[str, list[Sentence]]) -> dict[str, float]:
    """The share of the two languages' words that get their tag. A word has a letter."""
    figures, began = {}, time.process_time()
    texts = [" ".join(tokens) for sentences in tests.values() for tokens, _ in sentences]
    texts = list(dict.fromkeys(texts))
    count = sum(len(detector(TOKENS.findall(text))) for text in texts)
    figures["words_per_second"] = count / (time.process_time() - began)
    for name, sentences in tests.items():
        rows = (
            row
            for tokens, tags in sentences
            for row in zip(tokens, detector(tokens), tags, strict=True)
        )
        words = ((own, tag) for t, own, tag in rows if tag is not None and any(map(str.isalpha, t)))
        figures[name] = _share(own == detector.languages[tag] for own, tag in words)
    return figures


def normalization(
    tools: TextTools, detector: Detector, tagged: Iterable[Sentence], tuning: bool
) -> dict[str, float]:
    """A changed word *stays* the same word if it is changed to a spelling that its word has."""
    rest, held = fifth(every := tools.respellings(), tuning)
    part = tools.store.fetch_set("dakshina-hi")["train" if tuning else "validation"][0][0]
    listed = [
        (w, spelling) for w, spelling, _ in read_lexicon(part) if not tuning or is_held_out(w)
    ]
    if tuning:
        vars(tools)["lexicon"] = [row for row in tools.lexicon if not is_held_out(row[0])]
    normalizer = tools.train_normalizer(rest)
    known = {(s, word) for s, words in tools.meanings(every).items() for word in [*words]}
    meant = tools.meanings(held)
    rows = [
        (word, spelling, written)
        for typed, normal in (map(bare_words, pair) for pair in held)
        if len(typed) == len(normal)
        for word, spelling, written in zip(
            normal, typed, normalizer(" ".join(typed), detector).split(), strict=True
        )
        if word in meant.get(spelling, ())
    ]
    figures = {f"hinglishnorm_{name}": own for name, own in _joined(rows, known).items()}
    rows = [(word, spelling, normalizer.spell(spelling)) for word, spelling in listed]
    known = {(spelling, word) for word, spelling in listed}
    figures |= {f"dakshina_{name}": own for name, own in _joined(rows, known).items()}
    english = (
        before != after
        for tokens, tags in tagged
        for before, after, tag in zip(
            tokens, normalizer(" ".join(tokens), detector).split(" "), tags, strict=False
        )
        if tag is False
    )
    return figures | {"english_changed": _share(english)}


def _joined(rows: Sequence[tuple[str, str, str]], known: set[tuple[str, str]]) -> dict[str, float]:
    """`rows` have a word, its spelling, and what that became. A spelling goes by its usual fate."""
    fates: defaultdict[str, defaultdict[str, Counter[str]]]
    fates = defaultdict(lambda: defaultdict(Counter))
    for word, spelling, written in rows:
        fates[word][spelling][written] += 1
    ends = ([own.most_common(1)[0][0] for own in word.values()] for word in fates.values())
    changed = [(written, word) for word, spelling, written in rows if written != spelling]
    return {
        "pairs_joined": _share(a == b for own in ends for a, b in combinations(own, 2)),
        "changed": 100 * len(changed) / len(rows),
        "stays": _share(own in known or own[0] == own[1] for own in changed),
    }


def _share(flags: Iterable[bool]) -> float:
    return 100 * fmean(flags)


def measure(store: Store, tuning: bool, only: Sequence[str]) -> dict[str, dict[str, float]]:
    figures = {}
    for language in ["es"] * ("es" in only) + ["hi"] * bool({"hi", "normalize"} & {*only}):
        tools, began = TextTools(load_pair(f"{language}-en"), store), time.process_time()
        detector, tests = detector_and_tests(tools, tuning)
        figures[language] = {"seconds": time.process_time() - began} | detection(detector, tests)
    if "normalize" in only:
        vars(tools)["detector"] = detector
        tagged = (sentence for name in tests if "hinglid" not in name for sentence in tests[name])
        figures["normalize"] = normalization(tools, detector, tagged, tuning)
    return {name: {k: round(v, 2) for k, v in own.items()} for name, own in figures.items()}


def main() -> None:
    parser, parts = argparse.ArgumentParser(description=__doc__), ["hi", "es", "normalize"]
    parser.add_argument("--tuning", action="store_true", help="for choosing settings")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    flags.add_store(parser)
    options = parser.parse_args()
    print_json(measure(flags.store(options), options.tuning, options.only))


if __name__ == "__main__":
    main()
