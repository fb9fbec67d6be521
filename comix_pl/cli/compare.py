"""Run several chains with several seeds, and show what each gains over plain fine-tuning."""

from argparse import ArgumentParser, Namespace

from comix_pl.chain.options import parse_overrides
from comix_pl.chain.plan import parse_chain, scopes
from comix_pl.cli.jobs import job_of, link_latest
from comix_pl.cli.output import print_cells, print_json
from comix_pl.cli.series import add_series, run_series
from comix_pl.corpora.datasets import SAMPLE, SAMPLE_WARNING
from comix_pl.errors import ComixError
from comix_pl.reports.comparison import COLUMNS, PLAIN, Result, cells, compare, title


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "chains",
        nargs="*",
        default=["default"],
        metavar="CHAIN",
        help="such as none dkga dkga,wsg; each ends with finetune, and none is always run",
    )
    add_series(parser)


def run(options: Namespace) -> None:
    texts = ["none", *" ".join(options.chains).replace(", ", ",").split()]
    job = job_of(options, [n for t in texts if t != "default" for n in parse_chain(t, PLAIN)])
    labels = (parse_chain(job.profile.chain if t == "default" else t, PLAIN) for t in texts)
    chains = {",".join(own): own for own in labels}
    overrides = parse_overrides(options.overrides)
    for override in overrides:
        if not any(override.scope in scopes(own) for own in chains.values()):
            raise ComixError(f"--{override.scope}.* matches no step of these chains")
    recipes = [(own, [o for o in overrides if o.scope in scopes(own)]) for own in chains.values()]
    if not (folders := run_series(job, options, recipes)):
        return
    link_latest(folders[-1][0])
    groups = {
        name: [Result(folder, job.inputs) for folder in own]
        for name, own in zip(chains, folders, strict=True)
    }
    summary = compare(groups, options.metric)
    if options.json:
        given = {"backbone": options.backbone, "from": options.parent}
        print_json(summary | {"options": options.overrides, "start": given})
        return
    print(title(summary))
    print_cells([COLUMNS, *map(cells, summary["rows"])])
    if job.inputs.data == SAMPLE:
        print(f"\n{SAMPLE_WARNING}")
