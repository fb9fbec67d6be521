"""Predict for each input in a file: one output line each, in order.

An input is a line of text. For nli and qa it is a row: premise and hypothesis, or question and
context.
"""

from argparse import ArgumentParser, Namespace
from typing import Any

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.corpora.files import read_lines
from comix_pl.corpora.texts import read_inputs, read_texts


def arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    flags.add_file(parser)
    flags.add_reading(parser)
    flags.add_json(parser, "JSON Lines with the input's fields and the prediction")


def run(options: Namespace) -> None:
    model, reading = flags.model(options), flags.reading(options)
    inputs: list[Any]
    if len(model.fields) > 1:
        inputs = read_inputs(options.file, model.fields, reading)
    elif options.columns or options.file.suffix.lower() not in ("", ".txt"):
        inputs = read_texts([options.file], reading)
    else:
        inputs = read_lines(options.file, options.encoding)
    outputs = model.predict(inputs, beams=options.beams, batch_size=options.batch_size)
    for text, output in zip(inputs, outputs, strict=True):
        if options.json:
            tokens = {"tokens": str(text).split()} if isinstance(output, list) else {}
            record = dict(zip(model.fields, text if len(model.fields) > 1 else [text], strict=True))
            print_json(record | tokens | {"prediction": output})
        else:
            print(" ".join(output if isinstance(output, list) else output.splitlines()))
