"""Score a model on labelled files. Translations stand beside the echo baseline, a plain copy."""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from comix_pl import metrics
from comix_pl.cli import flags
from comix_pl.cli.output import (
    print_confusion,
    print_json,
    print_signatures,
    print_table,
    with_signatures,
)
from comix_pl.corpora.checks import warn_of_faults
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.corpora.inputs import Inputs
from comix_pl.errors import ComixError
from comix_pl.metrics import Score
from comix_pl.runs import Run
from comix_pl.text.pairs import load_pair

log = logging.getLogger(__name__)


def arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="a file, scored whole; or a folder or catalogue name, whose test part is scored "
        "(default: standard input)",
    )
    parser.add_argument(
        "--own-test", action="store_true", help="score the test part of the model's own data too"
    )
    flags.add_reading(parser)
    flags.add_scheme(parser)
    flags.add_mixing(parser)
    flags.add_json(parser, "the scores as one JSON object, by file")


def run(options: Namespace) -> None:
    record, model = Run.load(options.model), flags.model(options)
    inputs = Inputs(
        load_pair(record.pair),
        flags.store(options),
        data_reading=flags.reading(options),
        task=model.name,
    )
    names = options.files or ([] if options.own_test else ["-"])
    sets = {name: _examples(replace(inputs, data=name)) for name in names}
    if options.own_test:
        sets[record.inputs["data"]] = _own(inputs, record).splits.test
    for name, examples in sets.items():
        warn_of_faults(examples, name)
    if SAMPLE in sets:
        log.warning(SAMPLE_WARNING)
    mixing = flags.mixing(options, inputs.pair)

    def score(outputs: list[Any], examples: list[Any]) -> dict[str, Score]:
        if not model.codec.generative:
            return model.score(outputs, examples)
        references = [example.target for example in examples]
        return metrics.score(outputs, references, scheme=options.scheme) | mixing(outputs)

    results = {}
    for name, examples in sets.items():
        texts = [model.input_of(example) for example in examples]
        outputs = model.predict(texts, beams=options.beams, batch_size=options.batch_size)
        scores, confusion = score(outputs, examples), model.confusion(outputs, examples)
        baselines = {key: score(own, examples) for key, own in model.baselines(examples).items()}
        results[name] = with_signatures(scores) | baselines | {"examples": len(examples)}
        results[name] |= {"confusion": confusion} if confusion else {}
        if not options.json:
            print(f"{name}: {len(examples)} examples")
            print_table({"model": scores, **baselines})
            print_confusion(confusion)
            print()
    if options.json:
        print_json(results)
    else:
        print_signatures(scores)


def _examples(inputs: Inputs) -> list[Any]:
    parts = inputs.parts
    if inputs.data == "-" or Path(inputs.data).is_file():
        return parts["train"]
    return parts.get("test") or parts.get("validation") or inputs.splits.test


def _own(inputs: Inputs, record: Run) -> Inputs:
    own = Inputs.of(record, inputs.store)
    if own.task != inputs.task:
        raise ComixError(f"the model is for {inputs.task}, but its chain's data for {own.task}")
    return own
