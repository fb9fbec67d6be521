"""The command `probe`, which shows how alike a model finds pairs of words."""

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

    cosines = similarities(load_model(options.model, options.device), pairs)
    if options.json:
        for pair, by_channel in zip(pairs, cosines, strict=True):
            first, second = pair.words
            print_json({"word1": first, "word2": second, "group": pair.group} | by_channel)
    else:
        titles = (
            f"{number}. {' '.join(pair.words)} {pair.group}" for number, pair in enumerate(pairs, 1)
        )
        print_table(dict(zip(titles, cosines, strict=True)))
    if options.plot:
        from comix_pl.reports.plots import plot_similarities

        plot_similarities([pair.group for pair in pairs], cosines, options.plot)
