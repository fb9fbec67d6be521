"""The command `evaluate`, which scores a model on labelled files."""

from argparse import ArgumentParser, Namespace

from comix_pl.cli import flags
from comix_pl.cli.output import (
    print_breakdown,
    print_json,
    print_signatures,
    print_table,
    print_worst,
)
from comix_pl.formats.reading import ReadingArguments
from comix_pl.metrics import Score
from comix_pl.types import JsonObject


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
    model = flags.load_predictor(options)
    evaluator = model.evaluator
    reading_arguments = flags.arguments(options, ReadingArguments)
    names = options.files
    if not (names or options.own_test):
        names = ["-"]
    tests = {
        name: evaluator.test_set(name, options.keep_trained, reading_arguments) for name in names
    }
    if options.own_test:
        name = model.run.inputs["data"]
        if name in tests:
            name += " (own test)"
        tests[name] = evaluator.test_set(None, options.keep_trained, reading_arguments)

    score_cmi = flags.cmi_scorer(options, model.run.language_pair)
    results = {}
    for name, test in tests.items():
        results[name] = evaluator.score(
            test,
            beams=options.beams,
            batch_size=options.batch_size,
            scheme=options.scheme,
            more_scores=score_cmi,
        )
        if not options.json:
            _print_result(name, results[name])
    if options.json:
        print_json(results)
    else:
        *_, last_result = results.values()
        print_signatures(_model_scores(last_result))


def _print_result(name: str, result: JsonObject) -> None:
    """Print what `Evaluator.score` returned for the test set with this name."""
    title = f"{name}: {result['examples']} examples"
    if result["trained_on"]:
        title += f", without {result['trained_on']} that were trained on or chose the model"
    if result.get("recorded"):
        title += ", as recorded before the model was fitted again on all rows"
    print(title)
    baselines = {system: result[system] for system in ("echo", "baseline") if system in result}
    print_table({"model": _model_scores(result)} | baselines)
    if "by_label" in result:
        print_breakdown(result)
    print_worst(result.get("worst", []))
    print()


def _model_scores(result: JsonObject) -> dict[str, Score]:
    """Pick the model's scores out of a result. They are the entries that have a signature."""
    return {metric: result[metric] for metric in result["signatures"]}
