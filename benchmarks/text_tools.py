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
Respelled = tuple[str, str, str]  # a word, how it was spelled, and what the normalizer wrote


def hold_out_fifth(rows: Sequence[Row], tuning: bool) -> tuple[list[Row], list[Row]]:
    """Split the rows into four fifths to learn from, and a fifth that repeats none of them."""
    offset = 1 if tuning else 0
    rest = [row for number, row in enumerate(rows) if number % 5 != offset]
    seen = {sentence_key("".join(row[0])) for row in rest}
    return rest, [row for row in rows[offset::5] if sentence_key("".join(row[0])) not in seen]


def detector_and_tests(
    tools: TextTools, tuning: bool
) -> tuple[Detector, dict[str, list[Sentence]]]:
    """Train a detector, and return it with each set's sentences that it has not learned from."""
    train: list[Sentence] = []
    tests = {}
    for name in tools.pair.sets.tagged:
        sentences = tools.tagged([name])
        parts = locate(name, None, tools.store, Reading()).read(LANGUAGE_TAGS).parts
        if tuning or "validation" not in parts:
            sentences, tests[name] = hold_out_fifth(sentences, tuning)
        else:
            tests[name] = [
                (example.tokens, list(map(tools.pair.is_matrix, example.tags)))
                for example in parts["validation"]
            ]
        train += sentences
    if "hinglid" in tests:  # its automatic tags call kr, h and the like English
        tests["hinglid, words with a vowel"] = list(map(_untag_vowelless, tests["hinglid"]))
    respellings, _ = hold_out_fifth(tools.respellings(), tuning)
    return tools.train_detector(train, respellings), tests


def _untag_vowelless(sentence: Sentence) -> Sentence:
    tokens, tags = sentence
    tagged = zip(tokens, tags, strict=True)
    return tokens, [tag if set(token) & set("aeiou") else None for token, tag in tagged]


def detection(detector: Detector, tests: dict[str, list[Sentence]]) -> dict[str, float]:
    """The speed, and the share of the two languages' words that get their tag, in each set.

    A word is a token that has a letter.
    """
    began = time.process_time()
    texts = [" ".join(tokens) for sentences in tests.values() for tokens, _ in sentences]
    count = sum(len(detector(TOKENS.findall(text))) for text in dict.fromkeys(texts))
    figures = {"words_per_second": count / (time.process_time() - began)}
    for name, sentences in tests.items():
        is_right = []
        for tokens, tags in sentences:
            for token, detected, tag in zip(tokens, detector(tokens), tags, strict=True):
                if tag is not None and any(map(str.isalpha, token)):
                    is_right.append(detected == detector.languages[tag])
        figures[name] = _share(is_right)
    return figures


def normalization(
    tools: TextTools, detector: Detector, tagged: Iterable[Sentence], tuning: bool
) -> dict[str, float]:
    """Train a normalizer, and score it on hinglishNorm, Dakshina and `tagged`'s English words."""
    respellings = tools.respellings()
    train, held_out = hold_out_fifth(respellings, tuning)
    lexicon = tools.store.fetch_set("dakshina-hi")["train" if tuning else "validation"][0][0]
    listed = [(word, spelling) for word, spelling, _ in read_lexicon(lexicon)]
    if tuning:
        listed = [(word, spelling) for word, spelling in listed if is_held_out(word)]
        vars(tools)["lexicon"] = [row for row in tools.lexicon if not is_held_out(row[0])]
    normalizer = tools.train_normalizer(train)

    all_meanings = tools.meanings(respellings)
    attested = {(spelling, word) for spelling, words in all_meanings.items() for word in words}
    held_out_meanings = tools.meanings(held_out)
    rows = []
    for pair in held_out:
        typed, normal = map(bare_words, pair)
        if len(typed) != len(normal):
            continue
        normalized = normalizer(" ".join(typed), detector).split()
        for word, spelling, written in zip(normal, typed, normalized, strict=True):
            if word in held_out_meanings.get(spelling, ()):
                rows.append((word, spelling, written))
    figures = _spelling_figures("hinglishnorm", rows, attested)

    rows = [(word, spelling, normalizer.spell(spelling)) for word, spelling in listed]
    attested = {(spelling, word) for word, spelling in listed}
    figures |= _spelling_figures("dakshina", rows, attested)

    english_changed = []
    for tokens, tags in tagged:
        normalized = normalizer(" ".join(tokens), detector).split(" ")
        for before, after, is_matrix in zip(tokens, normalized, tags, strict=False):
            if is_matrix is False:
                english_changed.append(before != after)
    return figures | {"english_changed": _share(english_changed)}


def _spelling_figures(
    set_name: str, rows: Sequence[Respelled], attested: set[tuple[str, str]]
) -> dict[str, float]:
    """How often a word's spellings end up the same, change, and stay spellings of that word.

    In a pair of spellings, each counts as what it most often became. `attested` holds pairs of a
    spelling and its word.
    """
    outcomes: defaultdict[str, defaultdict[str, Counter[str]]]
    outcomes = defaultdict(lambda: defaultdict(Counter))
    for word, spelling, written in rows:
        outcomes[word][spelling][written] += 1
    joined: list[bool] = []
    for by_spelling in outcomes.values():
        usual = [counts.most_common(1)[0][0] for counts in by_spelling.values()]
        joined += [first == second for first, second in combinations(usual, 2)]
    changed = [(written, word) for word, spelling, written in rows if written != spelling]
    stays = [(written, word) in attested or written == word for written, word in changed]
    return {
        f"{set_name}_pairs_joined": _share(joined),
        f"{set_name}_changed": 100 * len(changed) / len(rows),
        f"{set_name}_stays": _share(stays),
    }


def _share(outcomes: Iterable[bool]) -> float:
    return 100 * fmean(outcomes)


def measure(store: Store, tuning: bool, only: Sequence[str]) -> dict[str, dict[str, float]]:
    languages = ["es"] if "es" in only else []
    if "hi" in only or "normalize" in only:
        languages.append("hi")  # last, since the normalizer is measured with its tools and tests
    figures = {}
    for language in languages:
        tools = TextTools(load_pair(f"{language}-en"), store)
        began = time.process_time()
        detector, tests = detector_and_tests(tools, tuning)
        figures[language] = {"seconds": time.process_time() - began} | detection(detector, tests)
    if "normalize" in only:
        vars(tools)["detector"] = detector  # the cached one has learned from the held-out text
        tagged = (sentence for name in tests if "hinglid" not in name for sentence in tests[name])
        figures["normalize"] = normalization(tools, detector, tagged, tuning)
    return {
        part: {name: round(figure, 2) for name, figure in row.items()}
        for part, row in figures.items()
    }


def main() -> None:
    parts = ["hi", "es", "normalize"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="for choosing settings")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    flags.add_store(parser)
    options = parser.parse_args()
    print_json(measure(flags.store(options), options.tuning, options.only))


if __name__ == "__main__":
    main()
