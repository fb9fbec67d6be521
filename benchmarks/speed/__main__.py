"""Run each contender in turn, in a process of its own, and print how they compare."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import AutoTokenizer

from benchmarks.speed import time_to_score
from benchmarks.speed.random_weights import INDICBART, random_backbone
from benchmarks.speed.trial import COMIX, MAX_LENGTH, Timing, Trial, apart, environment
from comix_pl import ComixError
from comix_pl.cli import flags, make_arguments
from comix_pl.cli.output import print_json, print_table
from comix_pl.data.inputs import Inputs
from comix_pl.data.splits import Splits
from comix_pl.devices import usual_device
from comix_pl.text.pairs import load_pair
from comix_pl.training import hardware
from comix_pl.training.chain.profiles import load_profile

TRAINING = ("classification", "mlm", "translation")
STEPS = {"classification": 6, "mlm": 2, "translation": 4, "guided": 3}  # fewer where they are slow
_PREDICTING = ("classification", "translation")
_COMMAND_RUNS = 5
_SCORED_LINES = 1000
Figures = dict[str, Any]


def main() -> None:
    options = _parse_options()
    with TemporaryDirectory() as folder:
        if options.random_weights:
            options.generator = random_backbone(Path(folder), **INDICBART)
            options.translation = options.parallel = "sample"
            options.only = [name for name in options.only if name in ("translation", "guided")]
        figures = {name: MEASURES[name](name, options) for name in options.only}
    if options.json:
        print_json(figures)
        return
    print(hardware.describe(torch.device(usual_device())))
    for name, measured in figures.items():
        print(f"\n{name}")
        if runs := measured.pop("runs", None):
            print_table(runs)
        if name == "inference":
            for work, work_figures in measured.items():
                print(f"{work}  {_as_line(work_figures)}")
        else:
            print(_as_line(measured))


def _as_line(figures: Figures) -> str:
    return "  ".join(
        f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in figures.items()
    )


def _parse_options() -> argparse.Namespace:
    pair = load_pair("hi-en")
    encoding = load_profile("cpu", "sentiment", pair)
    writing = load_profile("cpu", "translation", pair)
    parser = argparse.ArgumentParser("make bench ARGS=", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--steps", type=int, help=f"timed steps (default: {STEPS})")
    parser.add_argument(
        "--lines", type=int, default=96, help="to translate, and a tenth of those to classify"
    )
    parser.add_argument("--scored", type=int, default=3000, help="the most texts to score on")
    parser.add_argument("--predict", nargs="+", choices=_PREDICTING, default=_PREDICTING)
    parser.add_argument("--encoder", default="distilbert/distilbert-base-multilingual-cased")
    parser.add_argument("--generator", default=writing.backbone)
    parser.add_argument("--small-encoder", default=encoding.plain_backbone, help="to predict with")
    parser.add_argument("--tokens", type=int, default=100_000, help="to fine-tune those two for")
    parser.add_argument("--classifier", help="a fine-tuned folder to predict with instead")
    parser.add_argument("--translator", help="another")
    parser.add_argument("--student", help="a smaller classifier, to compare with the first's peers")
    parser.add_argument("--keep", type=Path, help="a new folder for the models of time_to_score")
    parser.add_argument("--sentiment", default=encoding.sets.tasks["sentiment"])
    parser.add_argument("--translation", default=writing.sets.tasks["translation"])
    parser.add_argument("--parallel", default="ud-pud", help="for DKGA and WSG (default: ud-pud)")
    parser.add_argument(
        "--random-weights",
        action="store_true",
        help="time translation and the guided steps at IndicBART's size, on the sample",
    )
    flags.add_store(parser)
    flags.add_json(parser, "only one JSON object")
    options = parser.parse_args([*sys.argv[1:], *make_arguments()])
    if min(options.lines, options.scored, 1 if options.steps is None else options.steps) < 1:
        parser.error("--steps, --lines and --scored must be at least 1")
    if options.keep and options.keep.exists():  # its finished runs would take no time
        parser.error(f"--keep: {options.keep} exists already")
    return options


def _training(work: str, options: argparse.Namespace) -> Figures:
    if work == "translation":
        backbone = options.generator
        rows = [
            (example.source, example.target) for example in _splits("translation", options).train
        ]
    else:
        backbone = options.encoder
        rows = [(example.text, example.label) for example in _splits("sentiment", options).train]
    # Only what fits, since the contenders treat a long example differently.
    encode = AutoTokenizer.from_pretrained(backbone).encode

    def fits(text: str) -> bool:
        return len(encode(text, verbose=False)) < MAX_LENGTH - 2

    rows = [row for row in rows if all(map(fits, row))]
    trial = Trial(work, backbone, rows, options.steps or STEPS[work])
    runs: dict[str, Timing] = {
        "default": apart("peer.train", trial, tuned=False),
        "tuned": apart("peer.train", trial, tuned=True),
        "ours": apart("ours.train", trial),
    }
    rate = apart("trial.multiply_rate")
    best = hardware.precision()
    if best != trial.precision:
        runs["ours_bf16"] = apart("ours.train", replace(trial, precision=best))
    ours = runs["ours"]
    peers = runs["default"], runs["tuned"]
    return {
        "vs_default": ours.speed / runs["default"].speed,
        "vs_tuned": ours.speed / runs["tuned"].speed,
        "memory_vs_peer": ours.memory_gb / min(peer.memory_gb for peer in peers),
        "matmul_share": ours.flops / rate,
        "machine_gflops": rate / 1e9,
        "runs": {
            name: {"tokens_per_second": run.speed, "peak_memory_gb": run.memory_gb}
            for name, run in runs.items()
        },
    }


def _guided(work: str, options: argparse.Namespace) -> Figures:
    """DKGA without a guide is our plain step, and the three stages get the same batches."""
    trial = Trial("translation", options.generator, [], options.steps or STEPS[work])
    job_flags = [
        f"--parallel={options.parallel}",
        f"--data={options.translation}",
        f"--data-dir={options.data_dir}",
        "--task=translation",
    ]
    if options.parallel == "sample":
        job_flags.append(f"--lexicon={os.devnull}")
    if options.mirror:
        job_flags.append(f"--mirror={options.mirror}")

    def seconds(label: str, *stage_flags: str) -> float:
        return apart("ours.run_stage", trial, label, [*job_flags, *stage_flags]).seconds

    plain = seconds("dkga:none")
    dkga = seconds("dkga")
    wsg = seconds("wsg", "--data.tau=1")
    return {"dkga_vs_plain": dkga / plain, "wsg_vs_plain": wsg / plain}


def _inference(_: str, options: argparse.Namespace) -> Figures:
    def measure(task: str, backbone: str, folders: dict[str, str | None], timed: int) -> Figures:
        """Models that the user does not name are trained briefly."""
        splits = _splits(task, options)
        with TemporaryDirectory() as scratch:
            models = {}
            for name, folder in folders.items():
                job = task, backbone, splits, options.tokens, scratch
                models[name] = Path(folder or apart("ours.finetune_briefly", *job))
            return apart("inference.measure", models, splits, timed, options.scored)

    classifiers = {"classification": options.classifier}
    if options.student:
        classifiers["classification_small"] = options.student
    translators = {"translation": options.translator}
    figures: Figures = {}
    if "classification" in options.predict:
        figures |= measure("sentiment", options.small_encoder, classifiers, 10 * options.lines)
    if "translation" in options.predict:
        figures |= measure("translation", options.generator, translators, options.lines)
    return figures


def _commands(_: str, options: argparse.Namespace) -> Figures:
    """Time `comix --help` and `comix score`, each as the median of several runs."""

    def seconds(*arguments: str) -> float:
        began = time.perf_counter()
        subprocess.run([*COMIX, *arguments], check=True, capture_output=True, env=environment())
        return time.perf_counter() - began

    examples = list(islice(cycle(_splits("translation", options).train), _SCORED_LINES))
    with TemporaryDirectory() as folder:
        files = []
        for flag, field in {"hyp": "source", "ref": "target"}.items():
            lines = (" ".join(getattr(example, field).split()) for example in examples)
            Path(folder, flag).write_text("\n".join(lines), "utf-8")
            files.append(f"--{flag}={Path(folder, flag)}")
        return {
            "help_seconds": median(seconds("--help") for _ in range(_COMMAND_RUNS)),
            "score_seconds": median(seconds("score", *files) for _ in range(_COMMAND_RUNS)),
        }


MEASURES: dict[str, Callable[[str, argparse.Namespace], Figures]] = {
    **dict.fromkeys(TRAINING, _training),
    "guided": _guided,
    "inference": _inference,
    "time_to_score": time_to_score.measure,
    "commands": _commands,
}


def _splits(task: str, options: argparse.Namespace) -> Splits:
    return Inputs(
        load_pair("hi-en"), flags.store(options), getattr(options, task), task=task
    ).splits


if __name__ == "__main__":
    try:
        main()
    except ComixError as error:
        sys.exit(f"error: {error}")
