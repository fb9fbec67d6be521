"""The time from a command to a classifier that scores as well as the tuned Trainer's.

Each contender gets the same Hinglish intents in one file, and is scored on other messages.
"""

import argparse
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import comix_pl
from benchmarks.intents import requests, write_rows
from benchmarks.speed.trial import COMIX, apart, environment
from comix_pl.cli import flags
from comix_pl.metrics.labels import label_scores
from comix_pl.training.chain.plan import is_shared, parse_chain

# The chains that the manual offers, each with its flags.
CHAINS = {
    "linear": ["linear"],
    "head": ["distill,finetune", "--data.tokens=0"],
    "small": ["distill:small,finetune"],
    "default": ["distill,finetune"],
}


def measure(_: str, options: argparse.Namespace) -> dict[str, Any]:
    """Train and score the tuned Trainer, and then each of `CHAINS`."""
    train, test = requests(flags.store(options), tuning=False)
    rows = [(request.hinglish, request.intent) for request in train]
    texts = [request.hinglish for request in test]
    gold = [request.intent for request in test]

    def score(labels: list[str]) -> float:
        return float(label_scores(labels, gold)["f1_weighted"])

    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        began = time.perf_counter()
        apart("peer.finetune_classifier", options.small_encoder, rows, scratch / "peer")
        peer = {
            "seconds": time.perf_counter() - began,
            "shared_seconds": 0.0,
            "f1_weighted": score(apart("peer.classify", scratch / "peer", texts)),
        }
        runs = {"tuned": peer}
        write_rows(scratch / "intents.csv", rows)
        for name, arguments in CHAINS.items():
            kept = (options.keep or scratch) / name
            seconds = _train(arguments, scratch / "intents.csv", kept, options)
            model = comix_pl.load(kept / "latest")
            shared = (step for step in model.run.lineage if is_shared(step.stage))
            runs[name] = {
                "seconds": seconds,
                "shared_seconds": float(sum(step.cost["seconds"] for step in shared)),
                "f1_weighted": score(model.predict(texts)),
            }
    return {**quickest_to_reach(runs), "runs": runs}


def quickest_to_reach(runs: Mapping[str, Mapping[str, float]]) -> dict[str, str | float]:
    """The quickest chain that scores as well as the run `tuned`, and how much sooner it ends."""
    peer = runs["tuned"]
    reaching = [name for name in CHAINS if runs[name]["f1_weighted"] >= peer["f1_weighted"]]
    if not reaching:
        return {}
    quickest = min(reaching, key=lambda name: runs[name]["seconds"])
    return {"quickest": quickest, "vs_tuned": peer["seconds"] / runs[quickest]["seconds"]}


def _train(arguments: list[str], data: Path, runs: Path, options: argparse.Namespace) -> float:
    """The seconds of `comix chain`, once any shared stage is in the cache."""
    job = ["--task=classification", f"--data={data}", f"--runs={runs}"]
    job += [f"--data-dir={options.data_dir}"]
    if options.mirror:
        job.append(f"--mirror={options.mirror}")

    def run(*chain: str) -> None:
        command = [*COMIX, "chain", *chain, *job]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=environment())

    first_step, *_ = parse_chain(arguments[0])
    if is_shared(first_step):
        run(first_step)
    began = time.perf_counter()
    run(*arguments)
    return time.perf_counter() - began
