"""Does `comix normalize` pay as a step before training, or before scoring?

Usage: python -m benchmarks.normalizing SET [SET ...] [--mirror DIR]

For each classification set, it gives the linear model's weighted F1 on the validation part. For
scoring, it gives the correlation of BLEU and chrF with the ratings of HinGE.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from statistics import correlation
from typing import Any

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


def trained(name: str, store: Store, rewrite: Rewrite) -> float:
    splits = Inputs(load_pair(DEFAULT_PAIR), store, name, task="classification").splits
    train, validation = (
        [replace(e, text=rewrite(e.text)) for e in part]
        for part in (splits.train, splits.validation)
    )
    task: Any = TextClassifier(LinearOnly())
    task.model.blend = fit_linear(task, train, validation, steps=())
    return task.score(task.predict(map(task.input_of, validation)), validation)["f1_weighted"]


def correlated(store: Store, rewrite: Rewrite) -> dict[str, float]:
    [[path, references]] = store.fetch_set("hinge")["train"]
    rated = read_ratings(path, references, Reading())
    hypotheses = [rewrite(own.hypothesis) for own in rated]
    rows = sentence_overlap(hypotheses, [list(map(rewrite, own.references)) for own in rated])
    ratings = [own.rating for own in rated]
    return {
        n: 100 * correlation([float(row[n]) for row in rows], ratings) for n in ("bleu", "chrf")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", metavar="SET", help="catalogue names or paths")
    options = figures.parse(parser)
    tools, rows = TextTools(load_pair(DEFAULT_PAIR), store := flags.store(options)), {}
    ways: dict[str, Rewrite] = {"as typed": str}
    ways["normalized"] = lambda text: tools.normalizer(text, tools.detector)
    for way, rewrite in ways.items():
        rows[way] = {name: trained(name, store, rewrite) for name in options.sets}
        rows[way] |= correlated(store, rewrite)
    figures.publish(options, rows)


if __name__ == "__main__":
    main()
