"""Run several stages, each from the model of the last. Only stale steps are run."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from comix_pl.chain.plan import parse_chain
from comix_pl.chain.profiles import DEFAULT_CHAIN, load_profile
from comix_pl.cli.jobs import add_job, run_chain


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "chain", help="steps such as dkga:soft,wsg,finetune; `default` is the profile's"
    )
    parser.add_argument(
        "--until", metavar="STAGE", help="stop at this stage; finetune is added if missing"
    )
    parser.add_argument("--pause-after", help=SUPPRESS)  # for a make target run as a prerequisite
    add_job(parser)
    parser.epilog = (
        "--model.NAME=VALUE, --data.NAME=VALUE and --trainer.NAME=VALUE go to every step of the "
        "last stage. Put a stage or a step's number first for others: --dkga.model.lr=1e-4, "
        "--3.data.tokens=9000. `comix train STAGE --help` lists them."
    )


def run(options: Namespace) -> None:
    chain = options.chain
    if chain == "default" and options.parent and options.until:
        chain = options.until  # the model folder stands for the steps before it
    elif chain == "default":
        chain = load_profile(options.profile).chain
        if options.until and options.until not in chain.split(","):
            chain = DEFAULT_CHAIN
    run_chain(options, parse_chain(chain, options.until), options.pause_after)
