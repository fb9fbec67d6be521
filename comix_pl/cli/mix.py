"""`comix mix`."""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from comix_pl.cli import flags
from comix_pl.cli.output import print_json
from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.data.inputs import Inputs
from comix_pl.data.mixing_resources import TASK, MixingResources
from comix_pl.errors import ComixError
from comix_pl.examples import Parallel
from comix_pl.formats.examples.bitext import text_of
from comix_pl.formats.reading import STDIN
from comix_pl.formats.records.documents import Document
from comix_pl.runs import Run
from comix_pl.text.mixing.alignment import MOST_PAIRS

log = logging.getLogger(__name__)


def mix_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a model folder from any stage")
    parser.add_argument(
        "file",
        nargs="?",
        default=str(STDIN),
        help="parallel text: a file, a folder or a catalogue name (default: standard input)",
    )
    level = parser.add_mutually_exclusive_group()
    level.add_argument(
        "--tau",
        type=float,
        default=1.0,
        help="a word switches with chance tau x p(POS) (default: 1)",
    )
    level.add_argument("--cmi", type=float, help="find the tau that gives this Code-Mixing Index")
    parser.add_argument("--variants", type=int, default=1, help="draws for each pair (default: 1)")
    parser.add_argument("--seed", type=int, default=1, help="of random draws (default: 1)")
    parser.add_argument("--like", help="real code-mixed text to learn p(POS) from: a name or path")
    parser.add_argument("--dictionary", help="word pairs that help alignment: a name or path")
    parser.add_argument(
        "--parallel",
        type=flags.names,
        help="more text to learn alignment from (default: what the model's chain trained on)",
    )
    flags.add_reading(parser)
    flags.add_lexicon(parser)
    flags.add_store(parser)
    flags.add_device(parser)


def mix_command(options: Namespace) -> None:
    """Mix parallel text into code-mixed text, as JSON Lines of source, target, tokens and tags."""
    if not (options.tau >= 0 and options.variants >= 1 and 0 <= (options.cmi or 0) <= 50):
        raise ComixError("--tau must be at least 0, --variants at least 1, and --cmi from 0 to 50")
    record = Run.load(options.model)
    inputs = Inputs(
        replace(record.language_pair, direction="to-mixed"),
        flags.store(options),
        lexicon=options.lexicon or record.inputs.get("lexicon"),
        data_reading=flags.reading(options),
    )
    pairs = _read(inputs, options)
    examples = [example for _, example in pairs]
    trained_on = [n for run in record.lineage for n in run.sets if n in run.inputs["parallel"]]
    names = [n for n in dict.fromkeys(options.parallel or trained_on) if n != options.file]
    more = replace(inputs, parallel=names).preparations if names else []
    taught = _some(examples) + (
        _some(PreparedCorpus.open(*(p.run() for p in more))) if more else []
    )
    like = f"./{TASK}" if options.like == TASK else options.like
    mixer = MixingResources(inputs, list(dict.fromkeys(taught)), options.dictionary, like).mixer

    from comix_pl.method.synthesis import Synthesizer, gather
    from comix_pl.models.opening import load_model

    model = load_model(options.model, options.device)
    synthesizer = Synthesizer(model, mixer, options.seed, options.variants)
    tau = options.tau if options.cmi is None else synthesizer.tau_for(options.cmi, examples)
    for made in gather(synthesizer(pairs, tau), tau):
        print_json(asdict(made))


def _read(inputs: Inputs, options: Namespace) -> list[tuple[str, Parallel]]:
    """Each prepared pair, with its English as it was typed."""
    with TemporaryDirectory() as folder:
        name, reading = options.file, inputs.data_reading
        if name == str(STDIN):  # preparing reads its input twice
            name = f"{folder}/standard input"
            with Document(STDIN).open() as piped:
                Path(name).write_bytes(piped.read())
        [preparation] = replace(inputs, parallel=[name], parallel_reading=reading).preparations
        corpus = PreparedCorpus.open(preparation.run())
        return [(text_of(row[0]), corpus[n]) for n, row in enumerate(preparation.rows())]


def _some(corpus: PreparedCorpus | list[Parallel]) -> list[Parallel]:
    numbers = Random(0).sample(range(len(corpus)), min(len(corpus), MOST_PAIRS))
    return [corpus[number] for number in sorted(numbers)]
