"""Train a classifier on the rows that a user brings, and score it on the messages that it meets.

Usage: python -m benchmarks.transfer JOB [--chains default none] [--seeds 1 2 3] [--mirror DIR]

The rows are one CSV file, and the model is the one that the user is left with. Messages that occur
in the shared stage's text are not scored, by any system. Trained steps are kept in `runs/`.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

import yaml

import comix_pl
from benchmarks import baselines, figures
from benchmarks.intents import requests, write_rows
from comix_pl.cli import flags
from comix_pl.data.inputs import Inputs
from comix_pl.data.shared_text import SharedText
from comix_pl.data.store import Store
from comix_pl.examples import Example, Labelled
from comix_pl.logs import logging_to_stderr
from comix_pl.metrics.labels import label_scores
from comix_pl.text.pairs import load_pair
from comix_pl.text.words import sentence_key

FOLDER = Path("data/prepared/transfer")
OFF_TOPIC = "NO_NODES_DETECTED"  # HINT3's label for such a message
_TUNING_ROWS = 1200


@dataclass(frozen=True)
class Job:
    """Rows to train on, messages to score on, and messages that a user could give unlabelled."""

    rows: list[Labelled]
    messages: list[Labelled]
    unlabelled: list[str] = field(default_factory=list)
    pair: str = "hi-en"


def top(language: str, size: int, store: Store, tuning: bool) -> Job:
    """Hinglish-TOP's intents, from rows in English or in Hinglish."""
    train, test = requests(store, tuning)
    rows = [Labelled(getattr(row, language), row.intent) for row in train[:size]]
    messages = [Labelled(row.hinglish, row.intent) for row in test]
    return Job(rows, messages, unlabelled=[row.hinglish for row in train[size:]])


def tweets(store: Store, tuning: bool) -> Job:
    """The sentiment of SentiMix's tweets, from 2,000 English ones."""
    mixed = labelled_parts("sentimix-hi", store)
    messages = Random(0).sample(mixed["train"], _TUNING_ROWS) if tuning else mixed["validation"]
    return Job(labelled_parts("tweeteval-sentiment", store)["validation"], messages)


def banking(store: Store, tuning: bool) -> Job:
    """English intents from ten English rows each."""
    parts = labelled_parts("banking77", store)
    rows: list[Labelled] = []
    others: list[Labelled] = []
    counts: Counter[str] = Counter()
    for row in Random(0).sample(parts["train"], len(parts["train"])):
        counts[row.label] += 1
        (rows if counts[row.label] <= 10 else others).append(row)
    return Job(rows, others[:_TUNING_ROWS] if tuning else parts["test"])


def hint3(bot: str, store: Store, tuning: bool) -> Job:
    """A real bot: its builders' rows, and its users' messages, of which many are off topic."""
    if tuning:
        raise SystemExit("HINT3 has no validation part, and nothing may be tuned on its test part")
    parts = {}
    for part, [[path]] in store.fetch_set(f"hint3-{bot}").items():
        with path.open(encoding="utf-8", newline="") as file:
            parts[part] = [Labelled(row["sentence"], row["label"]) for row in csv.DictReader(file)]
    return Job(parts["train"], parts["test"])


def comments(name: str, pair: str, store: Store, tuning: bool) -> Job:
    """A public set of mixed comments, whose validation part is scored."""
    parts = labelled_parts(name, store)
    rows = Random(0).sample(parts["train"], len(parts["train"]))
    if tuning:
        return Job(rows[_TUNING_ROWS:], rows[:_TUNING_ROWS], pair=pair)
    scored = {sentence_key(message.text) for message in parts["validation"]}
    rows = [row for row in rows if sentence_key(row.text) not in scored]
    return Job(rows, parts["validation"], pair=pair)


def labelled_parts(name: str, store: Store) -> dict[str, list[Labelled]]:
    parts = Inputs(load_pair("hi-en"), store, name, task="classification").parts
    return {part: _labelled(examples) for part, examples in parts.items()}


def _labelled(examples: list[Example]) -> list[Labelled]:
    return [example for example in examples if isinstance(example, Labelled)]


JOBS: dict[str, Callable[[Store, bool], Job]] = {
    "top-english-2000": partial(top, "english", 2000),
    "top-english-300": partial(top, "english", 300),
    "top-hinglish-300": partial(top, "hinglish", 300),
    "top-hinglish-2000": partial(top, "hinglish", 2000),
    "tweets-english-2000": tweets,
    "banking77-10": banking,
    "hint3-curekart": partial(hint3, "curekart"),
    "hint3-sofmattress": partial(hint3, "sofmattress"),
    "dravidian-ta-3": partial(comments, "dravidian-ta-3", "ta-en"),
    "dravidian-ml-3": partial(comments, "dravidian-ml-3", "ml-en"),
}


def script_scores(job: Job, rows: Inputs) -> dict[str, float]:
    """The simple script's. With off-topic messages, the SVC's at its best threshold on those."""
    on_topic = [message for message in job.messages if message.label != OFF_TOPIC]
    validation = rows.splits.validation + rows.splits.test
    splits = replace(rows.splits, validation=validation, test=list(on_topic))
    best = baselines.best_scores("classification", splits)["test"]
    scores = {name: float(best[name]) for name in ("f1_weighted", "accuracy")}
    if len(on_topic) == len(job.messages):
        return scores
    model = baselines.linear_svc(1).fit(*zip(*((r.text, r.label) for r in job.rows), strict=True))
    margins = model.decision_function([message.text for message in job.messages])
    best_margins = margins.max(1)
    answers = model.classes_[margins.argmax(1)]

    def accuracy(threshold: float) -> float:
        return 100 * fmean(
            (answer if margin >= threshold else OFF_TOPIC) == message.label
            for answer, margin, message in zip(answers, best_margins, job.messages, strict=True)
        )

    return scores | {"accuracy_all": max(map(accuracy, best_margins))}


def model_scores(model: comix_pl.Predictor, job: Job) -> dict[str, float]:
    """On the messages that have a label, and with any off-topic ones, with the threshold auto."""
    on_topic = [message for message in job.messages if message.label != OFF_TOPIC]
    gold = [message.label for message in on_topic]
    texts = [message.text for message in on_topic]
    all_scores = label_scores(model.predict(texts), gold)
    scores = {name: float(all_scores[name]) for name in ("f1_weighted", "accuracy")}
    if len(on_topic) < len(job.messages):
        answers = model.predict([message.text for message in job.messages], threshold="auto")
        is_right = {
            number: (answer or OFF_TOPIC) == message.label
            for number, (answer, message) in enumerate(zip(answers, job.messages, strict=True))
        }
        scores["accuracy_all"] = 100 * fmean(is_right.values())
        scores["accuracy_auto"] = 100 * fmean(
            is_right[number] for number, row in enumerate(job.messages) if row.label != OFF_TOPIC
        )
    costs = [step.cost["seconds"] for step in model.run.lineage if step.stage != "distill"]
    return scores | {"minutes": sum(costs) / 60}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("--chains", nargs="*", default=["default"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--backbone", help="in place of the profile's")
    parser.add_argument("--unlabelled", action="store_true", help="give unlabelled messages too")
    parser.add_argument(
        "--switched", action="store_true", help="add a code-switched copy of each row"
    )
    parser.add_argument("--parallel", type=flags.names, help="in place of the profile's")
    parser.add_argument("--tuning", action="store_true", help="score on other messages")
    parser.add_argument("--option", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"))
    options = figures.parse(parser)
    store = flags.store(options)
    job = JOBS[options.job](store, options.tuning)
    pair = load_pair(job.pair)
    shared = SharedText(pair.sets.shared, pair, store.shared)
    unseen = _labelled(shared.seen.untrained(job.messages, ["text"]))
    sizes = {"scored": len(unseen), "left_out": len(job.messages) - len(unseen)}
    job = replace(job, messages=unseen)

    rows_file = FOLDER / f"{options.job}{'-switched' if options.switched else ''}.csv"
    table = [(row.text, row.label) for row in job.rows]
    if options.switched:
        table += [(shared.code_switch(text), label) for text, label in table]
    write_rows(rows_file, table)
    unlabelled_file = None
    if options.unlabelled:
        unlabelled_file = FOLDER / f"{options.job}-unlabelled.txt"
        unlabelled_file.write_text("\n".join(job.unlabelled), "utf-8")
    rows = Inputs(pair, store, str(rows_file), task="classification")
    results = {"script": script_scores(job, rows) | sizes}
    for chain in options.chains:
        for seed in options.seeds:
            with logging_to_stderr():
                model = comix_pl.train(
                    task="classification",
                    data=rows_file,
                    chain=chain,
                    pair=job.pair,
                    seed=seed,
                    backbone=options.backbone,
                    parallel=options.parallel,
                    unlabelled=unlabelled_file,
                    options={name: yaml.safe_load(value) for name, value in options.option},
                    data_dir=store.root,
                    mirror=store.mirror,
                )
            results[f"{model.run.chain}, seed {seed}"] = model_scores(model, job)
    figures.publish(options, results)


if __name__ == "__main__":
    main()
