"""Measure how much meaning translations keep: those of models, or else the human references.

Usage: python -m benchmarks.meaning [MODEL ...] [--tuning] [--outputs FOLDER] [--mirror DIR]

The sets are LinCE's dev set, Hinglish-TOP's, and the everyday messages. `negations` counts only the
texts whose source and reference both have one. `flagged` is the share of outputs with any flag.
With --outputs, each model's answers are written there, to be read.
"""

import argparse
from pathlib import Path
from statistics import fmean

import comix_pl
from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.data.datasets import EVERYDAY
from comix_pl.data.inputs import Inputs
from comix_pl.data.store import Store
from comix_pl.examples import Translation
from comix_pl.formats.writing import write_rows
from comix_pl.metrics.meaning import meaning_scores
from comix_pl.text.meaning import Meaning
from comix_pl.text.pairs import load_pair

_MOST_TRANSLATED = 200  # of a set's texts, evenly spaced; all that are negated come on top


def pairs_of(name: str, store: Store, tuning: bool) -> list[Translation]:
    parts = Inputs(load_pair("hi-en"), store, name).parts
    tuning_part, part = ("validation", "test") if name == EVERYDAY else ("train", "validation")
    return [
        pair for pair in parts[tuning_part if tuning else part] if isinstance(pair, Translation)
    ]


def scores(outputs: list[str], pairs: list[Translation], meaning: Meaning) -> dict[str, float]:
    found = meaning_scores(outputs, [pair.source for pair in pairs], meaning)
    return {name: found[name] for name in ("negations", "names", "content", "untranslated")}


def negations_kept(outputs: list[str], pairs: list[Translation], meaning: Meaning) -> float:
    """Of the sources with a negation that their reference has too."""
    negations = meaning.negations
    return 100 * fmean(
        not negations.lost(pair.source, output)
        for output, pair in zip(outputs, pairs, strict=True)
        if negations.of(pair.source, pair.target) and not negations.lost(pair.source, pair.target)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--sets", nargs="+", default=["lince-mt", "hinglish-top", EVERYDAY])
    parser.add_argument("--tuning", action="store_true", help="score on other texts")
    parser.add_argument("--outputs", type=Path)
    options = figures.parse(parser)
    meaning = Meaning(load_pair("hi-en"))
    results = {}
    for name in options.sets:
        pairs = pairs_of(name, flags.store(options), options.tuning)
        if options.models:
            spaced = pairs[:: max(len(pairs) // _MOST_TRANSLATED, 1)][:_MOST_TRANSLATED]
            negated = [pair for pair in pairs if meaning.negations.of(pair.source, pair.target)]
            pairs = list(dict.fromkeys(spaced + negated))
        else:
            results[name] = scores([pair.target for pair in pairs], pairs, meaning)
        for folder in options.models:
            answers = comix_pl.load(folder).answers(pair.source for pair in pairs)
            outputs = [answer["prediction"] for answer in answers]
            results[f"{name}: {folder.name}"] = scores(outputs, pairs, meaning) | {
                "negations": negations_kept(outputs, pairs, meaning),
                "flagged": 100 * fmean(len(answer) > 1 for answer in answers),
            }
            if options.outputs:
                rows = [
                    {"source": pair.source} | answer
                    for pair, answer in zip(pairs, answers, strict=True)
                ]
                write_rows(options.outputs / f"{name}-{folder.name}.jsonl", [rows])
    figures.publish(options, results)


if __name__ == "__main__":
    main()
