"""`comix inspect`."""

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
from comix_pl.data.splits import keys_of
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

_SHOWN = 3
_TEXTS = ("source", "target", "text", "premise", "hypothesis", "question", "context")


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
    pair, reading = load_pair(options.pair, options.direction or "to-mixed"), flags.reading(options)
    store = flags.store(options)
    inputs = Inputs(pair, store, options.file, data_reading=reading, task=options.task)
    parts = inputs.parts
    if options.json:
        for name, examples in parts.items():
            for example in examples:
                print_json(asdict(example) | ({"part": name} if len(parts) > 1 else {}))
        return

    mixing, too_long = _mixing(inputs, options), _too_long(inputs, options)
    for name, examples in parts.items():
        title = name if len(parts) > 1 else options.file
        repeats = len(examples) - len(set(examples))
        print(f"{title}: {len(examples)} examples, {repeats} of them repeats")
        fields = [field for field in _TEXTS if hasattr(examples[0], field)]
        for field in fields:
            texts = [getattr(example, field) for example in examples]
            print(f"  {field}: {_describe(texts)}{mixing(texts)}")
        if labels := Counter(label for example in examples for label in labels_of(example)):
            print("  labels: " + ", ".join(f"{label} {n}" for label, n in labels.most_common()))
        print(f"  too long: {too_long(examples)}")
        numbers = garbled(examples)
        print(f"  garbled: {len(numbers)}" + "".join(f", such as example {n}" for n in numbers[:1]))
        for example in examples[:_SHOWN]:
            shown = [*(getattr(example, field) for field in fields), " ".join(labels_of(example))]
            print("  " + "  ->  ".join(shorten(text, 200) for text in shown if text))
        warn_of_placeholders(examples, title)
    _print_overlap(parts, inputs.splitter.group_by)


def _describe(texts: Sequence[str]) -> str:
    lengths = [len(text.split()) for text in texts]
    scripts = ", ".join(f"{name} {share:.1%}" for name, share in script_shares(texts).items())
    return (
        f"{fmean(lengths):.1f} words on average, {max(lengths)} at most; {scripts or 'no letters'}"
    )


def _mixing(inputs: Inputs, options: Namespace) -> Callable[[Sequence[str]], str]:
    """Without `--cmi`, a pair that has a sample gets a rough figure from its few words."""
    if (
        not options.cmi
        and SAMPLE not in load_profile(SAMPLE, inputs.task, inputs.pair).sets.parallel
    ):
        log.info("for the Code-Mixing Index, name parallel text with --cmi")
        return lambda texts: ""
    corpora = replace(inputs, parallel=options.cmi or [SAMPLE], lexicon=options.lexicon)
    languages, rough = corpora.word_languages(), "" if options.cmi else " (rough, without --cmi)"
    return lambda texts: f"; CMI {cmi(map(languages, texts)):.1f}{rough}"


def _too_long(inputs: Inputs, options: Namespace) -> Callable[[Sequence[Example]], str]:
    from comix_pl.models.opening import open_tokenizer

    profile, task = (
        load_profile(options.profile, inputs.task, inputs.pair),
        TASKS[inputs.task].task_class,
    )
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
    limit = tokenizer.positions if limit == "auto" else limit
    reader = task(SimpleNamespace(tokenizer=tokenizer), limit=limit)  # windows need no weights

    def describe(examples: Sequence[Example]) -> str:
        count = sum(not reader.fits(example) for example in examples)
        return f"{count} ({count / len(examples):.1%}) exceed {limit} pieces, and {task.if_long}"

    return describe


def _print_overlap(parts: Mapping[str, Sequence[Example]], fields: Sequence[str]) -> None:
    order = sorted(parts, key=lambda name: (name != "train", name == "test"))
    for first, second in combinations(order, 2):
        keys = keys_of(parts[first], fields)
        count = sum(not keys.isdisjoint(keys_of([example], fields)) for example in parts[second])
        print(
            f"overlap: {count} of {second} ({count / len(parts[second]):.1%}) "
            f"share a {' or '.join(fields)} with {first}"
        )
