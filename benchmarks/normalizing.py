"""Does `comix normalize` pay as a step before training, or before scoring?

Usage: python -m benchmarks.normalizing SET [SET ...] [--mirror DIR]

For each classification set, it gives the linear model's weighted F1 on the validation part. For
scoring, it gives the correlation of BLEU and chrF with the ratings of HinGE.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from statistics import correlation

from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.data.inputs import Inputs
from comix_pl.data.store import Store
from comix_pl.data.text_tools import TextTools
from comix_pl.formats.examples.ratings import read_ratings
from comix_pl.formats.reading import Reading
from comix_pl.metrics.generation import sentence_overlap
from comix_pl.prediction.model import LinearOnly
from comix_pl.prediction.tasks.classification import TextClassifier
from comix_pl.text.pairs import DEFAULT_PAIR, load_pair
from comix_pl.training.linear import fit_linear

Rewrite = Callable[[str], str]


def linear_f1(name: str, store: Store, rewrite: Rewrite) -> float:
    """Fit the linear model to a set's rewritten texts, and return its F1 on validation."""
    splits = Inputs(load_pair(DEFAULT_PAIR), store, name, task="classification").splits
    train = [replace(example, text=rewrite(example.text)) for example in splits.train]
    validation = [replace(example, text=rewrite(example.text)) for example in splits.validation]
    model = LinearOnly()
    task = TextClassifier(model)
    model.blend = fit_linear(task, train, validation, steps=())
    predictions = task.predict([task.input_of(example) for example in validation])
    return task.score(predictions, validation)["f1_weighted"]


def rating_correlations(store: Store, rewrite: Rewrite) -> dict[str, float]:
    """Correlate BLEU and chrF of the rewritten texts with HinGE's ratings, in percent."""
    [[path, references_path]] = store.fetch_set("hinge")["train"]
    rated = read_ratings(path, references_path, Reading())
    hypotheses = [rewrite(row.hypothesis) for row in rated]
    references = [list(map(rewrite, row.references)) for row in rated]
    overlaps = sentence_overlap(hypotheses, references)
    ratings = [row.rating for row in rated]
    return {
        metric: 100 * correlation([float(overlap[metric]) for overlap in overlaps], ratings)
        for metric in ("bleu", "chrf")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", metavar="SET", help="catalogue names or paths")
    options = figures.parse(parser)
    store = flags.store(options)
    tools = TextTools(load_pair(DEFAULT_PAIR), store)
    rewrites: dict[str, Rewrite] = {
        "as typed": lambda text: text,
        "normalized": lambda text: tools.normalizer(text, tools.detector),
    }
    rows = {}
    for way, rewrite in rewrites.items():
        rows[way] = {name: linear_f1(name, store, rewrite) for name in options.sets}
        rows[way] |= rating_correlations(store, rewrite)
    figures.publish(options, rows)


if __name__ == "__main__":
    main()
