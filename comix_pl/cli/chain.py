"""Run several stages, each from the model of the last. Only stale steps are run."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from comix_pl.chain.plan import parse_chain, stage_name
from comix_pl.chain.profiles import DEFAULT_CHAIN, ENCODER_CHAIN
from comix_pl.cli.jobs import add_job, job_of, run_chain
from comix_pl.corpora.kinds import KINDS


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
    chain, until = options.chain, options.until
    job = job_of(
        options,
        parse_chain(until or "finetune") if chain == "default" else parse_chain(chain, until),
    )
    if chain == "default":
        usual = DEFAULT_CHAIN if KINDS[job.inputs.task].model == "generation" else ENCODER_CHAIN
        # A model folder stands for the steps before the one that is asked for.
        chains = [] if options.parent and until else [job.profile.chain, usual]
        reaching = (c for c in chains if until in (None, *map(stage_name, parse_chain(c))))
        chain = next(reaching, until)
    run_chain(job, options, parse_chain(chain, until), options.pause_after)
