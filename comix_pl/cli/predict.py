"""Translate a text file: one output line per input line, in order."""

from argparse import ArgumentParser, Namespace

import comix_pl
from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.corpora.files import read_lines


def arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    flags.add_file(parser)
    flags.add_json(parser, "JSON Lines with source and prediction")


def run(options: Namespace) -> None:
    model = comix_pl.load(options.model, options.device)
    sources = read_lines(options.file, options.encoding)
    outputs = model.predict(sources, beams=options.beams, batch_size=options.batch_size)
    for source, output in zip(sources, outputs, strict=True):
        if options.json:
            print_json({"source": source, "prediction": output})
        else:
            print(output)
