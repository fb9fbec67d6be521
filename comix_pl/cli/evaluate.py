"""Score a model on sentence pairs, beside the echo baseline, which copies the input."""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import comix_pl
from comix_pl import metrics
from comix_pl.cli import flags
from comix_pl.cli.output import print_json, print_signatures, print_table, with_signatures
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.sources import Reading
from comix_pl.examples import Translation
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
    record = Run.load(options.model)
    inputs = Inputs(
        load_pair(record.pair), flags.store(options), data_reading=flags.reading(options)
    )
    names = options.files or ([] if options.own_test else ["-"])
    sets = {name: _examples(replace(inputs, data=name)) for name in names}
    if options.own_test:
        own = record.inputs
        reading = Reading(own["columns"], own["encoding"])
        sets[own["data"]] = replace(inputs, data=own["data"], data_reading=reading).splits.test
    if SAMPLE in sets:
        log.warning(SAMPLE_WARNING)
    mixing = flags.mixing(options, inputs.pair)
    model = comix_pl.load(options.model, options.device)

    results = {}
    for name, examples in sets.items():
        sources, references = [e.source for e in examples], [e.target for e in examples]
        outputs = model.predict(sources, beams=options.beams, batch_size=options.batch_size)
        scores, echo = (
            metrics.score(texts, references, scheme=options.scheme) | mixing(texts)
            for texts in (outputs, sources)
        )
        results[name] = with_signatures(scores) | {"echo": echo, "examples": len(examples)}
        if not options.json:
            print(f"{name}: {len(examples)} pairs")
            print_table({"model": scores, "echo": echo})
            print()
    if options.json:
        print_json(results)
    else:
        print_signatures(scores)


def _examples(inputs: Inputs) -> list[Translation]:
    parts = inputs.parts
    if inputs.data == "-" or Path(inputs.data).is_file():
        return parts["train"]
    return parts.get("test") or parts.get("validation") or inputs.splits.test
