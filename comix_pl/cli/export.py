"""The command `export`, which writes a model in a form that predicts without torch."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from comix_pl.cli import flags
from comix_pl.data.model_data import find_model_data
from comix_pl.errors import ComixError, needing
from comix_pl.formats.reading import ReadingArguments
from comix_pl.hub import find_model
from comix_pl.prediction.predictor import Predictor
from comix_pl.prediction.runtimes.exported import Export, Precision
from comix_pl.reports.card import card
from comix_pl.runs import Run, checksum_of

log = logging.getLogger(__name__)


def export_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a fine-tuned model folder, or its name on the Hub")
    parser.add_argument("out", type=Path, help="a new folder, or an earlier export to replace")
    parser.add_argument("--data", help="labelled examples to compare on, in place of validation's")
    parser.add_argument(
        "--precision", choices=get_args(Precision), help="keep this one, whatever it scores"
    )
    flags.add_reading(parser)
    flags.add_store(parser)


def export_command(options: Namespace) -> None:
    """Write a small, quick form of a fine-tuned model, which predicts on a CPU without torch.

    It is int8 if that nearly always gives the model's answer, on the model's own data and on
    --data. For a model that writes text, it must lose at most half a point there.
    It comes with a Dockerfile and all that `docker build` needs, as does a linear model's export.
    """
    folder = find_model(options.model)
    out = options.out.resolve()
    record = Run.load(folder)
    if record.is_export or record.image_files:
        raise ComixError(f"{folder} is an export already")
    _check_replaceable(out)
    with needing("export"):
        from comix_pl.deploy.export import Evidence, export, export_linear

    if not record.has_transformer:
        export_linear(folder, out, flags.store(options))
        print(f"{options.out}: the linear model as it is; {_size_text(out)}")
        return

    try:
        inputs, _ = find_model_data(folder, flags.store(options))
        splits = inputs.splits
        if _trained_on_validation(record):
            evidence = Evidence(trained=splits.validation + splits.train)
        else:
            evidence = Evidence("its validation part", splits.validation, trained=splits.train)
    except ComixError:
        log.info("the model's own data, %s, cannot be read from here", record.inputs["data"])
        evidence = Evidence()
    if options.data:
        evaluator = Predictor(folder, "cpu").evaluator
        reading_arguments = flags.arguments(options, ReadingArguments)
        test = evaluator.test_set(
            options.data, keep_trained=False, reading_arguments=reading_arguments
        )
        evidence = Evidence(Path(options.data).name, test.examples, trained=evidence.trained)

    form = export(folder, out, evidence, only=options.precision, store=flags.store(options))
    sizes = f"{_size_text(out)}, where the model has {_size_text(folder)}"
    print(f"{options.out}: {form.precision}, for {form.runtime}; {sizes}")
    for line in form.findings:
        print(line)
    if not (form.check or options.precision):
        print("There was no data to tell whether int8 is as good. Name some with --data.")


def _trained_on_validation(record: Run) -> bool:
    """Whether the model was fitted again on all rows, or was trained with no validations."""
    validations = record.settings.get("data", {}).get("validations", 1)
    return bool(record.refitted) or not validations


def _check_replaceable(out: Path) -> None:
    """Refuse to replace `out` if that would lose anything but what an export wrote."""
    if not out.exists():
        return
    if not out.is_dir():
        raise ComixError(f"{out} is a file; name a new folder")
    other_files = {path.name for path in out.iterdir()}
    earlier = Run.find(str(out))
    if earlier and (earlier.is_export or earlier.image_files):
        other_files -= {*earlier.files, *earlier.image_files, "run.json", "README.md"}
    if other_files:
        raise ComixError(
            f"{out} holds {min(other_files)}, which is no part of an export; name a new folder"
        )
    if not earlier:
        return
    edited = [
        out / name
        for name, checksum in earlier.image_files.items()
        if (out / name).exists() and checksum_of(out / name) != checksum
    ]
    readme = out / "README.md"
    if readme.exists():
        # A card of format 2 may name a form that is no longer made.
        text = readme.read_text("utf-8", "replace").replace(" with the task's vocabulary", "")
        if text != card(earlier, Export.load(out) if earlier.is_export else None):
            edited.append(readme)
    if edited:
        raise ComixError(f"{edited[0]} has been edited; move it away, or name a new folder")


def _size_text(folder: Path) -> str:
    size = sum(file.stat().st_size for file in folder.iterdir() if file.is_file())
    return f"{size / 1e6:,.1f} MB"
