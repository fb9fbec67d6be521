"""`comix probe`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from comix_pl.cli import flags
from comix_pl.cli.output import print_json, print_table
from comix_pl.formats.examples import Examples
from comix_pl.formats.examples.word_pairs import WORD_PAIRS


def probe_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model folder from any stage")
    flags.add_file(parser)
    flags.add_reading(parser)
    flags.add_device(parser)
    parser.add_argument("--plot", type=Path, help="draw the similarities into a .png, .svg or .pdf")
    flags.add_json(parser, "one object a pair")
    parser.epilog = (
        "The file has two words a row; or a header with word1 and word2, and optionally group "
        "(such as similar or different), and sentence1 and sentence2 to read the words in."
    )


def probe_command(options: Namespace) -> None:
    """How alike a model finds pairs of words, in its text channel and in its phonetic one."""
    pairs = list(Examples([options.file], WORD_PAIRS, flags.reading(options)))
    from comix_pl.models.opening import load_model
    from comix_pl.reports.probe import similarities

    found = similarities(load_model(options.model, options.device), pairs)
    if options.json:
        for pair, channels in zip(pairs, found, strict=True):
            print_json(
                {"word1": pair.words[0], "word2": pair.words[1], "group": pair.group} | channels
            )
    else:
        titles = (f"{n}. {' '.join(pair.words)} {pair.group}" for n, pair in enumerate(pairs, 1))
        print_table(dict(zip(titles, found, strict=True)))
    if options.plot:
        from comix_pl.reports.plots import plot_similarities

        plot_similarities([pair.group for pair in pairs], found, options.plot)
