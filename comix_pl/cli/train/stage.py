"""Run one stage, from the backbone or from a model folder."""

from argparse import Action, ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.cli.train.jobs import add_job, run_chain
from comix_pl.training.chain.choosing import Chain
from comix_pl.training.chain.jobs import JobArguments, make_job
from comix_pl.training.chain.options import options_parser
from comix_pl.training.chain.overrides import parse_overrides
from comix_pl.training.chain.plan import stage_name
from comix_pl.training.chain.stages import find_stage, stage_points


class _HelpWithStageOptions(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, *_: object, **__: object
    ) -> None:
        parser.print_help()
        if namespace.stage:
            sections = find_stage(stage_name(namespace.stage)).sections
            print(options_parser(sections).format_help().removeprefix("usage: "))
        parser.exit()


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "stage",
        type=str.lower,
        help=f"one of {', '.join(stage_points())}; maybe with :VARIANT",
    )
    parser.add_argument(
        "-h",
        "--help",
        action=_HelpWithStageOptions,
        nargs=0,
        help="after a stage, list its options too",
    )
    add_job(parser)


def run(options: Namespace) -> None:
    given = flags.arguments(options, JobArguments)
    job = make_job(given, [options.stage])
    run_chain(Chain(job, [options.stage], parse_overrides(options.overrides), given), options)
