"""The command `evaluate`, which scores a model on labelled files."""

from argparse import ArgumentParser, Namespace
from functools import partial
from itertools import islice

import comix_pl
from comix_pl.cli import flags
from comix_pl.cli.output import (
    one_line,
    print_breakdown,
    print_cells,
    print_json,
    print_signatures,
    print_table,
    print_worst,
)
from comix_pl.formats.reading import ReadingArguments
from comix_pl.metrics import Score
from comix_pl.metrics.labels import MOST_TABULATED
from comix_pl.reports import release
from comix_pl.reports.evaluation import Evaluator, TestSet
from comix_pl.types import JsonObject

# The exit statuses of --against, the gravest first. Any other verdict has 0.
_STATUSES = {"worse": 3, "too few rows": 4}
_VERDICTS = {
    "better": "The new model is better, beyond chance.",
    "no worse": "The new model is no worse: the difference may be chance.",
    "worse": "The new model is worse, beyond chance.",
    "too few rows": "There are too few rows to tell. Label more that neither model has seen.",
}
_SHOWN_ROWS = 10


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
    parser.add_argument(
        "--against",
        metavar="OLD",
        help=f"compare with this model; exit with {_STATUSES['worse']} if MODEL is worse, and "
        f"{_STATUSES['too few rows']} if there are too few rows to tell",
    )
    flags.add_reading(parser)
    flags.add_scheme(parser)
    flags.add_mixing(parser)
    flags.add_json(parser, "the scores as one JSON object, by file")


def evaluate_command(options: Namespace) -> int:
    """Score a model on labelled files. A classifier or a tagger stands beside its linear baseline,
    and translations or summaries beside the echo, a plain copy of the input or of its start.
    """
    model = flags.load_predictor(options)
    evaluator = model.evaluator
    reading_arguments = flags.arguments(options, ReadingArguments)
    names = options.files
    if not (names or options.own_test):
        names = ["-"]
    old = comix_pl.load(options.against, options.device).evaluator if options.against else None
    if old:
        release.check_comparable(evaluator, old)
    test_set = partial(
        evaluator.test_set,
        keep_trained=options.keep_trained,
        reading_arguments=reading_arguments,
        rival=old,
    )
    tests = {name: test_set(name) for name in names}
    if options.own_test:
        name = model.run.inputs["data"]
        if name in tests:
            name += " (own test)"
        tests[name] = test_set(None)
    if old:
        return _compare(evaluator, old, tests, options)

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
    return 0


def _compare(new: Evaluator, old: Evaluator, tests: dict[str, TestSet], options: Namespace) -> int:
    """Print how the models differ on each test set, and return the exit status."""
    results = {
        name: release.difference(new, old, test, options.beams, options.batch_size)
        for name, test in tests.items()
    }
    if options.json:
        print_json(results)
    else:
        for name, result in results.items():
            _print_difference(name, result)
    verdicts = [result["verdict"] for result in results.values()]
    return next((status for verdict, status in _STATUSES.items() if verdict in verdicts), 0)


def _print_difference(name: str, result: JsonObject) -> None:
    """Print what `release.difference` returned for the test set with this name."""
    left_out = f", without {result['trained_on']} that a model has seen"
    print(f"{name}: {result['examples']} examples{left_out if result['trained_on'] else ''}")
    if by_label := result.get("by_label"):
        print("\nF1 by label, the greatest loss first:")
        cells = (
            [label, *"{old:.2f} {new:.2f} {difference:+.2f} {support}".format(**scores).split()]
            for label, scores in by_label.items()
        )
        print_cells([["", "old", "new", "difference", "support"], *islice(cells, MOST_TABULATED)])
    for change, verb in {"broken": "breaks", "mended": "mends"}.items():
        rows = result.get(change, [])
        if rows:
            rest = "; --json has them all" if rows[_SHOWN_ROWS:] else ""
            print(f"\nrows that the new model {verb}: {len(rows)}{rest}")
        for row in rows[:_SHOWN_ROWS]:
            print(f"  {one_line(row['input'])}")
            for side in ("right", "old", "new"):
                print(f"    {side + ':':7}{one_line(row[side])}")
    if "metric" in result:
        line = "{metric}: old {old:.2f}, new {new:.2f}, difference {difference:+.2f}"
        line += ", with a 95% interval of [{low:+.2f}, {high:+.2f}]"
        print("\n" + line.format(**result))
    print(_VERDICTS[result["verdict"]])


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
