"""Run several stages, each from the model of the last. Only stale steps are run."""

from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.cli.train.jobs import add_job, run_chain
from comix_pl.training.chain.choosing import choose_chain
from comix_pl.training.chain.jobs import JobArguments
from comix_pl.training.chain.overrides import parse_overrides
from comix_pl.training.chain.plan import scopes


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "chain", help="steps such as dkga:soft,wsg,finetune; `default` is the profile's"
    )
    parser.add_argument(
        "--until", metavar="STAGE", help="stop at this stage; finetune is added if missing"
    )
    parser.add_argument(
        "--pause-after",
        metavar="STAGE",
        help="check the whole chain, but train only as far as this stage, if the chain has it; "
        "make does so for each target before the one that you name. With --dry-run or --force "
        "it does nothing",
    )
    parser.add_argument(
        "--not-last",
        action="store_true",
        help="pass over the options that name no step of this chain; make does so when you name "
        "several targets, for all but the last",
    )
    add_job(parser)
    parser.epilog = (
        "--model.NAME=VALUE, --data.NAME=VALUE and --trainer.NAME=VALUE go to every step of the "
        "last stage. Put a stage or a step's number first for others: --dkga.model.lr=1e-4, "
        "--3.data.tokens=9000. `comix train STAGE --help` lists them."
    )


def run(options: Namespace) -> None:
    overrides = parse_overrides(options.overrides)
    given = flags.arguments(options, JobArguments)
    if options.not_last:
        labels = choose_chain(given, options.chain, options.until, []).labels
        named = scopes(labels) - {None}
        overrides = [o for o in overrides if o.scope in named or o.section == "backbone"]
    chain = choose_chain(given, options.chain, options.until, overrides)
    run_chain(chain, options, options.pause_after)
