"""The command `inspect`, which describes a data set as training would read it."""

import logging
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import combinations
from statistics import fmean
from textwrap import shorten
from types import SimpleNamespace

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.data.checks import garbled, labels_of, warn_of_placeholders
from comix_pl.data.datasets import SAMPLE
from comix_pl.data.inputs import Inputs
from comix_pl.data.splits import sentence_keys
from comix_pl.errors import ComixError
from comix_pl.examples import Example
from comix_pl.metrics import cmi
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.pairs import load_pair
from comix_pl.text.words import script_shares
from comix_pl.training.chain.options import MAX_LENGTH
from comix_pl.training.chain.profiles import load_profile, selectors
from comix_pl.training.chain.stages import find_stage

log = logging.getLogger(__name__)

_SHOWN_EXAMPLES = 3  # of each part
_SHOWN_CHARACTERS = 200  # of each of their fields
# The fields that hold text, of every kind of example.
_TEXT_FIELDS = ("source", "target", "text", "premise", "hypothesis", "question", "context")

DescribeTexts = Callable[[Sequence[str]], str]
DescribeExamples = Callable[[Sequence[Example]], str]


def inspect_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default="-", help="a file or folder (default: standard input)"
    )
    flags.add_task(parser)
    flags.add_pair(parser)
    flags.add_direction(parser)
    flags.add_reading(parser)
    flags.add_mixing(parser)
    parser.add_argument(
        "--profile", default="cpu", type=str.lower, help="whose length limit to use (default: cpu)"
    )
    parser.add_argument("--backbone", help="whose tokenizer to use (default: the profile's)")
    parser.add_argument("--max-length", type=int, help="in pieces (default: the profile's)")
    flags.add_json(parser, "every example, one a line")


def inspect_command(options: Namespace) -> None:
    """Show what the reader sees in a file, a folder or a catalogue set, before you train on it."""
    if options.max_length is not None and options.max_length < 1:
        raise ComixError("--max-length must be at least 1")
    pair = load_pair(options.pair, options.direction or "to-mixed")
    reading = flags.reading(options)
    store = flags.store(options)
    inputs = Inputs(pair, store, data=options.file, data_reading=reading, task=options.task)
    parts = inputs.parts
    if options.json:
        _print_as_json(parts)
        return

    describe_mixing = _mixing_describer(inputs, options)
    describe_too_long = _too_long_describer(inputs, options)
    for name, examples in parts.items():
        title = name if len(parts) > 1 else options.file
        _print_part(title, examples, describe_mixing, describe_too_long)
        warn_of_placeholders(examples, title)
    _print_overlap(parts, inputs.splitter.group_by)


def _print_as_json(parts: Mapping[str, Sequence[Example]]) -> None:
    """Print every example, with the name of its part if there are several."""
    for name, examples in parts.items():
        for example in examples:
            record = asdict(example)
            if len(parts) > 1:
                record["part"] = name
            print_json(record)


def _print_part(
    title: str,
    examples: Sequence[Example],
    describe_mixing: DescribeTexts,
    describe_too_long: DescribeExamples,
) -> None:
    """Print figures about a part's texts and labels, and then its first examples."""
    repeats = len(examples) - len(set(examples))
    print(f"{title}: {len(examples)} examples, {repeats} of them repeats")
    fields = [field for field in _TEXT_FIELDS if hasattr(examples[0], field)]
    for field in fields:
        texts = [getattr(example, field) for example in examples]
        print(f"  {field}: {_describe_words(texts)}{describe_mixing(texts)}")
    labels = Counter(label for example in examples for label in labels_of(example))
    if labels:
        print("  labels: " + ", ".join(f"{label} {count}" for label, count in labels.most_common()))
    print(f"  too long: {describe_too_long(examples)}")
    garbled_numbers = garbled(examples)
    instance = f", such as example {garbled_numbers[0]}" if garbled_numbers else ""
    print(f"  garbled: {len(garbled_numbers)}{instance}")
    for example in examples[:_SHOWN_EXAMPLES]:
        shown = [getattr(example, field) for field in fields]
        shown.append(" ".join(labels_of(example)))
        print("  " + "  ->  ".join(shorten(text, _SHOWN_CHARACTERS) for text in shown if text))


def _describe_words(texts: Sequence[str]) -> str:
    """Say how many words the texts have, and in which scripts."""
    lengths = [len(text.split()) for text in texts]
    scripts = ", ".join(f"{name} {share:.1%}" for name, share in script_shares(texts).items())
    return (
        f"{fmean(lengths):.1f} words on average, {max(lengths)} at most; {scripts or 'no letters'}"
    )


def _mixing_describer(inputs: Inputs, options: Namespace) -> DescribeTexts:
    """Make a function that states the Code-Mixing Index of texts, as the end of a line.

    Without `--cmi`, a pair that has a sample gets a rough figure from the sample's few words, and
    any other pair gets none.
    """
    if options.cmi:
        corpora = options.cmi
        caveat = ""
    elif SAMPLE in load_profile(SAMPLE, inputs.task, inputs.pair).sets.parallel:
        corpora = [SAMPLE]
        caveat = " (rough, without --cmi)"
    else:
        log.info("for the Code-Mixing Index, name parallel text with --cmi")
        return lambda texts: ""
    languages = replace(inputs, parallel=corpora, lexicon=options.lexicon).word_languages()
    return lambda texts: f"; CMI {cmi(map(languages, texts)):.1f}{caveat}"


def _too_long_describer(inputs: Inputs, options: Namespace) -> DescribeExamples:
    """Make a function that states how many examples exceed the length limit of fine-tuning."""
    from comix_pl.models.opening import open_tokenizer

    profile = load_profile(options.profile, inputs.task, inputs.pair)
    task_class = TASKS[inputs.task].task_class
    sections = selectors(inputs.task, inputs.pair)
    settings = find_stage("finetune").settings(profile.name, sections, None, [])
    limit = options.max_length or settings["data"].get("max_length", MAX_LENGTH)
    try:
        tokenizer = open_tokenizer(
            options.backbone or profile.backbone_for(profile.chain.split(",")),
            TASKS[inputs.task].writes,
            inputs.pair.languages,
        )
    except ComixError as error:
        if options.backbone:
            raise
        log.warning("%s", error)
        return lambda examples: "unknown without the backbone's tokenizer"
    if limit == "auto":
        limit = tokenizer.positions
    task = task_class(SimpleNamespace(tokenizer=tokenizer), limit=limit)  # windows need no weights

    def describe(examples: Sequence[Example]) -> str:
        count = sum(not task.fits(example) for example in examples)
        return f"{count} ({count / len(examples):.1%}) exceed {limit} pieces, and {task.if_long}"

    return describe


def _print_overlap(parts: Mapping[str, Sequence[Example]], fields: Sequence[str]) -> None:
    """For every two parts, print how many of the later one's examples share any of the fields."""
    train_to_test = sorted(parts, key=lambda name: (name != "train", name == "test"))
    for earlier, later in combinations(train_to_test, 2):
        keys = sentence_keys(parts[earlier], fields)
        count = sum(
            not keys.isdisjoint(sentence_keys([example], fields)) for example in parts[later]
        )
        print(
            f"overlap: {count} of {later} ({count / len(parts[later]):.1%}) "
            f"share a {' or '.join(fields)} with {earlier}"
        )
