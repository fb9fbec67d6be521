"""Run several stages, each from the model of the last. Only stale steps are run."""

from argparse import ArgumentParser, Namespace

from comix_pl.api.jobs import chain_labels
from comix_pl.cli.train.jobs import add_job, job_of, run_chain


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
    add_job(parser)
    parser.epilog = (
        "--model.NAME=VALUE, --data.NAME=VALUE and --trainer.NAME=VALUE go to every step of the "
        "last stage. Put a stage or a step's number first for others: --dkga.model.lr=1e-4, "
        "--3.data.tokens=9000. `comix train STAGE --help` lists them."
    )


def run(options: Namespace) -> None:
    chain, until = options.chain, options.until
    job = job_of(options, [until if chain == "default" and until else chain])
    labels = chain_labels(job, chain, until, bool(options.parent))
    run_chain(job, options, labels, options.pause_after)
