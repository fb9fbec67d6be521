"""The command `review`, which lists the rows that are most worth a person's time."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import comix_pl
from comix_pl.cli import flags
from comix_pl.errors import ComixError
from comix_pl.formats.writing import WRITERS, write_rows


def review_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a classifier's folder, its export, or a name on the Hub")
    flags.add_file(parser)
    parser.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help=f"a new file to write: {', '.join(WRITERS)}",
    )
    flags.add_batch_size(parser)
    flags.add_device(parser)
    flags.add_reading(parser)


def review_command(options: Namespace) -> None:
    """Write a file's rows with those first that are most worth checking or labelling.

    Each has the model's suggestion, and the reason. Once corrected, the file serves as --data.
    """
    from comix_pl.review import review

    output = options.output
    if output.suffix.lower() not in WRITERS:
        raise ComixError(f"--output takes a file that ends in one of: {', '.join(WRITERS)}")
    _require_new(output)
    model = comix_pl.load(options.model, options.device)
    result = review(model, options.file, flags.reading(options), options.batch_size)
    _require_new(output)
    write_rows(output, [result.rows])

    print(f"{output} is written. Edit only the column {result.label_column!r}, from the top down.")
    counts = {
        "labels that may be wrong": result.doubtful,
        "rows to label": result.unlabelled,
        "rows in no doubt": len(result.rows) - result.doubtful - result.unlabelled,
        "unlabelled repeats, which are left out": result.repeats,
    }
    for meaning, count in counts.items():
        if count:
            print(f"  {meaning}: {count}")


def _require_new(output: Path) -> None:
    if output.exists() or output.is_symlink():
        raise ComixError(f"{output} exists, and may hold someone's corrections; name a new file")
