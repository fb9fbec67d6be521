"""The command `mix`, which writes synthetic code-mixed text from parallel text."""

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
    is_cmi_possible = 0 <= (options.cmi or 0) <= flags.MOST_CMI
    if not (options.tau >= 0 and options.variants >= 1 and is_cmi_possible):
        raise ComixError(
            f"--tau must be at least 0, --variants at least 1, and --cmi from 0 to {flags.MOST_CMI}"
        )
    record = Run.load(options.model)
    inputs = Inputs(
        replace(record.language_pair, direction="to-mixed"),
        flags.store(options),
        lexicon=options.lexicon or record.inputs.get("lexicon"),
        data_reading=flags.reading(options),
    )
    pairs = _prepare_input(inputs, options.file)
    examples = [example for _, example in pairs]

    # Word alignment is learned from the input, and from more parallel text if there is any.
    corpora = dict.fromkeys(options.parallel or _parallel_sets(record))
    other_corpora = [name for name in corpora if name != options.file]
    aligned = _sample(examples)
    if other_corpora:
        preparations = replace(inputs, parallel=other_corpora).preparations
        paths = [preparation.run() for preparation in preparations]
        aligned += _sample(PreparedCorpus.open(*paths))
    # To the library, `TASK` stands for a task's data. Here it can only be the name of a path.
    like = f"./{TASK}" if options.like == TASK else options.like
    mixer = MixingResources(inputs, list(dict.fromkeys(aligned)), options.dictionary, like).mixer

    from comix_pl.method.synthesis import Synthesizer, collect_sentences
    from comix_pl.models.opening import load_model

    model = load_model(options.model, options.device)
    synthesizer = Synthesizer(model, mixer, options.seed, options.variants)
    tau = options.tau if options.cmi is None else synthesizer.tau_for(options.cmi, examples)
    for mixed in collect_sentences(synthesizer(pairs, tau), tau):
        print_json(asdict(mixed))


def _prepare_input(inputs: Inputs, name: str) -> list[tuple[str, Parallel]]:
    """Prepare the parallel text to mix. Each pair comes back after its English as it was typed."""
    with TemporaryDirectory() as folder:
        if name == str(STDIN):  # preparing reads its input twice, so a pipe is copied first
            name = f"{folder}/standard input"
            with Document(STDIN).open() as piped:
                Path(name).write_bytes(piped.read())
        inputs = replace(inputs, parallel=[name], parallel_reading=inputs.data_reading)
        [preparation] = inputs.preparations
        corpus = PreparedCorpus.open(preparation.run())
        return [(text_of(row[0]), corpus[index]) for index, row in enumerate(preparation.rows())]


def _parallel_sets(record: Run) -> list[str]:
    """The names of the parallel corpora that the steps of a model's chain trained on."""
    return [
        name for step in record.lineage for name in step.sets if name in step.inputs["parallel"]
    ]


def _sample(corpus: PreparedCorpus | list[Parallel]) -> list[Parallel]:
    """Draw at most `MOST_PAIRS` pairs, the same every time, and keep them in their order."""
    numbers = Random(0).sample(range(len(corpus)), min(len(corpus), MOST_PAIRS))
    return [corpus[number] for number in sorted(numbers)]
