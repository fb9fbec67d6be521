"""`comix evaluate`."""

from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.cli.output import (
    print_breakdown,
    print_json,
    print_signatures,
    print_table,
)
from comix_pl.formats.reading import ReadingArguments


def evaluate_arguments(parser: ArgumentParser) -> None:
    flags.add_model(parser)
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="a file; or a folder or catalogue name, whose test part is scored "
        "(default: standard input)",
    )
    parser.add_argument(
        "--own-test", action="store_true", help="score the test part of the model's own data too"
    )
    parser.add_argument(
        "--keep-trained", action="store_true", help="score the examples that were trained on too"
    )
    flags.add_reading(parser)
    flags.add_scheme(parser)
    flags.add_mixing(parser)
    flags.add_json(parser, "the scores as one JSON object, by file")


def evaluate_command(options: Namespace) -> None:
    """Score a model on labelled files. A classifier or a tagger stands beside its linear baseline,
    and translations beside the echo, a plain copy.
    """
    model, given = flags.model(options), flags.arguments(options, ReadingArguments)
    evaluator = model.evaluator
    names = options.files or ([] if options.own_test else ["-"])
    sets = {name: evaluator.test_set(name, options.keep_trained, given) for name in names}
    if options.own_test:
        sets[model.run.inputs["data"]] = evaluator.test_set(None, options.keep_trained, given)
    mixing, results = flags.mixing(options, model.run.language_pair), {}
    for name, test in sets.items():
        found = evaluator.score(test, options.beams, options.batch_size, options.scheme, mixing)
        results[name], scores = found, {score: found[score] for score in found["signatures"]}
        if not options.json:
            title = f"{name}: {found['examples']} examples"
            if test.trained_on:
                title += f", without {test.trained_on} that were trained on or chose the model"
            if test.recorded:
                title += ", as recorded before the model was fitted again on all rows"
            print(title)
            print_table(
                {"model": scores} | {n: found[n] for n in ("echo", "baseline") if n in found}
            )
            if "by_label" in found:
                print_breakdown(found)
            print()
    if options.json:
        print_json(results)
    else:
        print_signatures(scores)
