"""Score a model on labelled files. Translations stand beside the echo baseline, a plain copy."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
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
from comix_pl.corpora.checks import check_known_labels, warn_of_faults
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.corpora.inputs import Inputs
from comix_pl.corpora.own import own_data
from comix_pl.corpora.seen import Seen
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
        help="a file; or a folder or catalogue name, whose test part is scored "
        "(default: standard input)",
    )
    parser.add_argument(
        "--own-test", action="store_true", help="score the test part of the model's own data too"
    )
    parser.add_argument(
        "--keep-trained", action="store_true", help="score the examples that were trained on too"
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
        data_reading=replace(flags.reading(options), remembered=record.columns),
        task=model.name,
    )
    names = options.files or ([] if options.own_test else ["-"])
    sets = {name: _examples(replace(inputs, data=name)) for name in names}
    if options.own_test:
        sets[record.inputs["data"]] = _own_test(options.model, record, inputs)
    seen, group_by, trained_on = _seen(options), _group_by(record, inputs), {}
    for name, examples in sets.items():
        sets[name] = seen.unseen(examples, group_by)
        trained_on[name] = len(examples) - len(sets[name])
        if not sets[name]:
            raise ComixError(
                f"{name}: the model has trained on all {len(examples)} examples, so a score would "
                "flatter it. Give other data; --keep-trained scores these all the same"
            )
        if trained_on[name]:
            message = "%s: %d of %d examples were trained on, and are left out"
            log.warning(message, name, trained_on[name], len(examples))
        warn_of_faults(sets[name], name)
        check_known_labels(sets[name], getattr(model, "labels", ()), name)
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
        results[name]["trained_on"] = trained_on[name]
        results[name] |= {"confusion": confusion} if confusion else {}
        if not options.json:
            left_out = f", without {trained_on[name]} that were trained on" * bool(trained_on[name])
            print(f"{name}: {len(examples)} examples{left_out}")
            print_table({"model": scores, **baselines})
            print_confusion(confusion)
            print()
    if options.json:
        print_json(results)
    else:
        print_signatures(scores)


def _examples(inputs: Inputs) -> list[Any]:
    parts = inputs.parts
    if inputs.data == "-" or Path(inputs.data).expanduser().is_file():
        return parts["train"]
    return parts.get("test") or parts.get("validation") or inputs.splits.test


def _own_test(folder: Path, record: Run, inputs: Inputs) -> list[Any]:
    if (task := record.inputs.get("task", inputs.task)) != inputs.task:
        raise ComixError(f"the model is for {inputs.task}, but its chain's data for {task}")
    own, is_same = own_data(folder, inputs.store)
    if not is_same:
        if not record.files:
            raise ComixError(
                f"{own.data} has changed since {folder} was trained, and a folder of format 1 "
                "does not say which rows it trained on: name a file of other examples"
            )
        log.warning("the test part of %s has changed since %s was trained", own.data, folder)
    return own.splits.test


def _group_by(record: Run, inputs: Inputs) -> Sequence[str]:
    """The fields by which the model's own parts were kept apart."""
    if record.inputs.get("task") == inputs.task:
        inputs = replace(inputs, data=record.inputs["data"], group_by=record.inputs.get("group_by"))
    return inputs.splitter.group_by


def _seen(options: Namespace) -> Seen:
    folders = [] if options.keep_trained else [options.model, *options.ensemble]
    for folder in folders:
        if options.files and any(run.format_version == 1 for run in Run.load(folder).lineage):
            log.warning("%s goes back to format 1, which does not say what was trained on", folder)
    return Seen.load(*folders)
