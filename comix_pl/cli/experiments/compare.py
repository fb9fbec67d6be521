"""Run several chains with several seeds, and show what each gains over plain fine-tuning."""

from argparse import ArgumentParser, Namespace

from comix_pl.api import recipes_to_compare, summarise
from comix_pl.cli.experiments.series import add_series, run_recipes
from comix_pl.cli.output import print_cells, print_json
from comix_pl.cli.train.jobs import job_of
from comix_pl.data.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.errors import ComixError
from comix_pl.reports.comparison import COLUMNS, cells, title
from comix_pl.training.chain.overrides import parse_overrides


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "chains",
        nargs="*",
        default=["default"],
        metavar="CHAIN",
        help="such as none dkga dkga,wsg; each ends with finetune",
    )
    parser.add_argument(
        "--reference",
        default="none",
        metavar="CHAIN",
        help="the chain that gains are measured from, which is run too (default: none, which is "
        "plain fine-tuning)",
    )
    add_series(parser)


def run(options: Namespace) -> None:
    texts = [options.reference, *" ".join(options.chains).replace(", ", ",").split()]
    if any(map(str.isdecimal, texts)):
        raise ComixError("a number is not a chain; put several seeds in quotes: --seeds '1 2 3'")
    job = job_of(options, texts)
    recipes = recipes_to_compare(job, texts, parse_overrides(options.overrides))
    if not (folders := run_recipes(job, options, list(recipes.values()), options.metric)):
        return
    summary = summarise(job, recipes, folders, options.metric)
    if options.json:
        print_json(summary)
        return
    print(title(summary))
    print_cells([COLUMNS, *map(cells, summary["rows"])])
    if job.inputs.data == SAMPLE:
        print(f"\n{SAMPLE_WARNING}")
