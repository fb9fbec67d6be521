"""Measure `comix review`: how many planted label errors it finds, and what its chosen rows teach.

Usage: python -m benchmarks.review errors|choosing [--seeds 1 2 3] [--tuning] [--mirror DIR]

errors: of 400 rows, 30 get another label at random, and the planted ones among the first 30 are
counted. The simple script ranks by out-of-fold logistic regression.

choosing: a linear model of 200 rows reviews a pool without labels. The first 200 get their labels,
and the model is trained again. The score is weighted F1.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean

import numpy
from sklearn.model_selection import KFold, cross_val_predict

import comix_pl
from benchmarks import baselines, figures
from benchmarks.intents import requests, write_rows
from benchmarks.transfer import labelled_parts
from comix_pl.cli import flags
from comix_pl.data.store import Store
from comix_pl.examples import Labelled
from comix_pl.formats.reading import Reading
from comix_pl.metrics.labels import label_scores
from comix_pl.review import review

Rows = Sequence[Labelled]
_ROWS, _PLANTED = 400, 30
_FIRST, _ADDED, _POOL, _SCORED = 200, 200, 1800, 1000


def sets(store: Store, tuning: bool) -> Iterator[tuple[str, Rows]]:
    """Each set's name and rows. Those for tuning are other sets, or other labels of one set."""
    banking = labelled_parts("banking77", store)["train"]
    intents = sorted({row.label for row in banking})[tuning::4]
    yield "banking77, 20 intents", [row for row in banking if row.label in intents]
    train, test = requests(store, tuning=True)
    language = "english" if tuning else "hinglish"
    top = [Labelled(getattr(row, language), row.intent) for row in train + test]
    yield f"top-{language}", top
    commonest = dict(Counter(row.label for row in top).most_common(10))
    yield f"top-{language}, 10 intents", [row for row in top if row.label in commonest]


def errors(rows: Rows, seed: int, folder: Path) -> dict[str, float]:
    random = Random(seed)
    drawn = random.sample(rows, _ROWS)
    texts = [row.text for row in drawn]
    labels = [row.label for row in drawn]
    names = sorted(set(labels))
    planted = random.sample(range(_ROWS), _PLANTED)
    for row in planted:
        labels[row] = random.choice([name for name in names if name != labels[row]])

    script = baselines.logistic_regression(10)
    _, numbers = numpy.unique(labels, return_inverse=True)
    chances = cross_val_predict(script, texts, numbers, cv=KFold(5), method="predict_proba")
    by_script = chances[range(_ROWS), numbers].argsort()[:_PLANTED]

    noisy = list(map(Labelled, texts, labels))
    first = _reviewed(_trained(noisy, folder), noisy, folder)[:_PLANTED]
    return {
        "script": len(set(planted) & set(by_script)),
        "review": len({texts[row] for row in planted} & set(first)),
    }


def choosing(rows: Rows, seed: int, folder: Path) -> dict[str, float]:
    shuffled = Random(seed).sample(rows, len(rows))
    scored_count = min(_SCORED, len(rows) // 3)
    scored, first = shuffled[:scored_count], shuffled[scored_count:][:_FIRST]
    pool = shuffled[scored_count + _FIRST :][:_POOL]
    model = _trained(first, folder)
    by_text = {row.text: row for row in pool}
    unlabelled = [Labelled(row.text, "") for row in pool]
    chosen = [by_text[text] for text in _reviewed(model, unlabelled, folder)[:_ADDED]]
    models = {
        "before": model,
        "at random": _trained([*first, *pool[:_ADDED]], folder),
        "review": _trained([*first, *chosen], folder),
    }
    texts, gold = [row.text for row in scored], [row.label for row in scored]
    return {
        name: label_scores(trained.predict(texts), gold)["f1_weighted"]
        for name, trained in models.items()
    }


def _trained(rows: Rows, folder: Path) -> comix_pl.Predictor:
    data = [(row.text, row.label) for row in rows]
    return comix_pl.train(
        task="classification",
        data=data,
        chain="linear",
        label_separator="none",
        runs=folder,
        data_dir=folder,
    )


def _reviewed(model: comix_pl.Predictor, rows: Rows, folder: Path) -> list[str]:
    """The texts, in the order of the review."""
    write_rows(folder / "rows.csv", ((row.text, row.label) for row in rows))
    return [row["text"].strip() for row in review(model, folder / "rows.csv", Reading()).rows]


def main() -> None:
    measures = {"errors": errors, "choosing": choosing}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--tuning", action="store_true", help="for choosing settings")
    options = figures.parse(parser)
    results = {}
    for name, rows in sets(flags.store(options), options.tuning):
        with tempfile.TemporaryDirectory() as folder:
            runs = [measures[options.measure](rows, seed, Path(folder)) for seed in options.seeds]
        results[name] = {column: fmean(run[column] for run in runs) for column in runs[0]}
    figures.publish(options, results)


if __name__ == "__main__":
    main()
