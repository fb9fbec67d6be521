"""Score Hinglish translation models on Hinglish-TOP and HinGE, beside the echo, a plain copy.

Of each set it takes evenly spaced sources, each once, with all the references that people wrote.

Usage: python -m benchmarks.out_of_domain MODEL [MODEL ...] [--most N] [--mirror DIR]
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import comix_pl
from benchmarks import figures
from comix_pl import metrics
from comix_pl.cli import flags
from comix_pl.data.inputs import Inputs
from comix_pl.data.store import Store
from comix_pl.formats.examples.ratings import read_ratings
from comix_pl.formats.reading import Reading
from comix_pl.runs import Run
from comix_pl.text.pairs import load_pair

SHOWN = "bleu", "phobleu", "chrf"
Pairs = Iterable[tuple[str, str]]


def hinglish_top(store: Store) -> Pairs:
    test = Inputs(load_pair("hi-en"), store, "hinglish-top").splits.test
    return [(example.source, example.target) for example in test]


def hinge(store: Store) -> Pairs:
    [[ratings, references]] = store.fetch_set("hinge", "ratings")["train"]
    rated = read_ratings(ratings, references, Reading())
    return [(row.source, reference) for row in rated for reference in row.references]


def sampled(pairs: Pairs, most: int) -> dict[str, list[str]]:
    """Take at most `most` evenly spaced sources, each with its distinct references."""
    references: dict[str, list[str]] = {}
    for source, reference in dict.fromkeys(pairs):
        references.setdefault(source, []).append(reference)
    items = list(references.items())
    count = min(most, len(references))
    return dict(items[n * len(items) // count] for n in range(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    parser.add_argument("--most", type=int, default=300, help="sources from each set")
    options = figures.parse(parser)
    models = {}
    for folder in options.models:
        run = Run.load(folder)
        if (run.task, run.pair) != ("translation", "hi-en"):
            parser.error(f"{folder} is not a model for translation into Hinglish")
        models[f"{run.chain} ({run.id})"] = comix_pl.load(folder)
    rows = {}
    for read in hinglish_top, hinge:
        references = sampled(read(flags.store(options)), options.most)
        sources = list(references)
        outputs = {"echo": sources}
        outputs |= {name: model.predict(sources) for name, model in models.items()}
        for name, hypotheses in outputs.items():
            scores = metrics.score(hypotheses, list(references.values()))
            rows[f"{read.__name__}: {name}"] = {key: scores[key] for key in SHOWN}
    figures.publish(options, rows)


if __name__ == "__main__":
    main()
