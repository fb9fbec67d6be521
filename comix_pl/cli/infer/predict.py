"""Predict for each input in a file: one output line each, in order.

An input is a line of text or a row of a table, read as in training. Labels are ignored.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.formats.examples import read_inputs
from comix_pl.pairs import load_pair
from comix_pl.tasks.table import TASKS


def arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    flags.add_file(parser)
    flags.add_reading(parser)
    flags.add_json(parser, "JSON Lines with the input's fields and the prediction")


def run(options: Namespace) -> None:
    model = flags.model(options)
    form = TASKS[model.task].form(load_pair(model.run.pair))
    reading = replace(flags.reading(options), remembered=model.run.columns)
    inputs = read_inputs([options.file], form, reading)
    outputs = model.predict(inputs, beams=options.beams, batch_size=options.batch_size)
    for given, output in zip(inputs, outputs, strict=True):
        if not options.json:
            print(" ".join(output if isinstance(output, list) else output.splitlines()))
        elif isinstance(output, list):
            text, tokens = (
                (given, given.split()) if isinstance(given, str) else (" ".join(given), given)
            )
            print_json({"text": text, "tokens": tokens, "prediction": output})
        else:
            texts = given if len(model.fields) > 1 else [given]
            print_json(dict(zip(model.fields, texts, strict=True)) | {"prediction": output})
