"""The options that stages share, and the check of a step's settings against them. No torch."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, TypeVar

from jsonargparse import ArgumentError, ArgumentParser
from jsonargparse.typing import (
    ClosedUnitInterval,
    NonNegativeFloat,
    NonNegativeInt,
    OpenUnitInterval,
    PositiveFloat,
    PositiveInt,
)

from comix_pl.data.inputs import Inputs
from comix_pl.data.mixing_resources import content_hashes
from comix_pl.errors import ComixError
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.training.chain.overrides import Settings

Value = TypeVar("Value")
Auto = Literal["auto"]

GRADIENT_CLIP = 1.0
MAX_LENGTH = 128  # pieces, unless a profile or the user says otherwise


def option(default: Value, meaning: str, *, changes_result: bool = True) -> Value:
    """Declare a dataclass field as an option.

    Args:
        default: Its value unless a profile or the user gives another.
        meaning: Its help text.
        changes_result: If not, it is in no step's hash, and so makes no model stale.
    """
    return field(default=default, metadata={"help": meaning, "changes_result": changes_result})


def fixed(value: Value) -> Value:
    """Fix an inherited option at a value, so that the stage does not offer it."""
    return field(default=value, init=False)


@dataclass(frozen=True)
class Options:
    """A section of a stage's options."""

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        """Refuse what cannot work on these inputs, after the `earlier` stages."""

    def reads(self, inputs: Inputs) -> dict[str, str]:
        """Hashes of the data that these options lead to, which must all be there."""
        return {}


Sections = Mapping[str, type[Options]]  # by the section's name, such as "model"


@dataclass(frozen=True)
class RefitOptions(Options):
    """`--model.*` for a stage that leaves a classifier or a tagger."""

    refit: bool = option(
        True,
        "Once the chain's last step is scored, fit its linear model again with the rows that were "
        "set aside from the training part.",
    )


@dataclass(frozen=True)
class BackboneOptions(Options):
    """`--backbone.*`: how the model is changed before a step."""

    encoder_layers: PositiveInt | None = option(
        None, "Cut the encoder to this many evenly spaced layers."
    )
    decoder_layers: PositiveInt | None = option(None, "Cut the decoder likewise.")
    whole_words: bool = option(
        False,
        "For translation by a model of BART's kind: give frequent matrix words a token each. "
        "It does nothing with --model.lora, which trains no embedding.",
    )

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if self.whole_words and not TASKS[inputs.task].is_parallel:
            raise ComixError("--backbone.whole_words is for translation")

    def reads(self, inputs: Inputs) -> dict[str, str]:
        return {"task": inputs.hashes("task")["train"]} if self.whole_words else {}


@dataclass(frozen=True)
class TrainerOptions(Options):
    """`--trainer.*`: the hardware, the updates and the checkpoints."""

    accelerator: Literal["auto", "cpu", "cuda", "mps"] = option(
        "auto", "auto takes a CUDA GPU or a Mac's, if there is one.", changes_result=False
    )
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"] = option(
        "auto", "auto is bf16 on hardware that has it, fp16 on other CUDA GPUs, and else fp32."
    )
    accumulate_grad_batches: PositiveInt = option(1, "So many batches make one update.")
    gradient_clip_val: NonNegativeFloat = option(
        GRADIENT_CLIP, "The greatest norm of an update's gradient; 0 allows any."
    )
    checkpoint_minutes: NonNegativeFloat = option(
        5, "How often to save the state from which a stopped run resumes.", changes_result=False
    )


@dataclass(frozen=True)
class InferenceTrainerOptions(TrainerOptions):
    """`--trainer.*` for a stage that trains nothing."""

    accumulate_grad_batches: PositiveInt = fixed(1)
    gradient_clip_val: NonNegativeFloat = fixed(0)
    checkpoint_minutes: NonNegativeFloat = fixed(0)


@dataclass(frozen=True)
class ModelOptions(Options):
    """`--model.*` for a stage that trains: the optimizer, regularization and memory."""

    lr: PositiveFloat | Auto = option(
        1e-4, "The peak learning rate. auto is lower for a wider or deeper backbone."
    )
    phonetic_lr: PositiveFloat | None = option(
        None, "The peak rate of the phonetic channel's weights, if it differs."
    )
    embedding_lr: PositiveFloat | None = option(
        None, "The peak rate of the backbone's token embeddings, if it differs."
    )
    lora: NonNegativeInt = option(
        0, "Train LoRA adapters of this rank, and merge them in at the end. 0 trains every weight."
    )
    lora_lr: PositiveFloat = option(5e-4, "The adapters' peak rate.")
    warmup: ClosedUnitInterval = option(
        0.1, "The share of steps over which the rate rises. It then falls to zero."
    )
    weight_decay: NonNegativeFloat = option(0.01, "AdamW's decay, on matrices only.")
    adam_beta2: OpenUnitInterval = option(0.98, "AdamW's decay of the squared gradients' mean.")
    adam_epsilon: PositiveFloat = option(1e-6, "What AdamW adds to the root of that mean.")
    average_weights: bool = option(
        False, "Validate and keep a running average of the weights, mostly of the last third."
    )
    label_smoothing: ClosedUnitInterval = option(0.1, "For the training loss; validation has none.")
    dropout: ClosedUnitInterval = option(0.1, "On embeddings and on each block's output.")
    inner_dropout: ClosedUnitInterval = option(
        0.0, "On attention weights and feed-forward activations. Slow on a CPU."
    )
    rows_in_use: bool = option(True, "Train only the embedding rows that the training text uses.")
    other_rows: NonNegativeInt = option(
        0,
        "With rows_in_use: how many unused rows join each step's sampled softmax, weighted to "
        "stand for all of them.",
    )
    gradient_checkpointing: bool = option(
        False,
        "Save memory by computing each layer again in the backward pass.",
        changes_result=False,
    )
    batch_parts: PositiveInt = option(
        1,
        "Save memory by taking a batch in so many parts. On one device, it doubles as needed.",
        changes_result=False,
    )


@dataclass(frozen=True)
class DataOptions(Options):
    """`--data.*` for a stage that trains: the budget and the batches."""

    tokens: NonNegativeInt = option(
        100_000, "How long to train: text pieces in sources and targets, without padding."
    )
    most_epochs: PositiveFloat | Auto | None = option(
        None,
        "The most epochs to train for, even if tokens allows more. auto is 2 to 12 epochs, for "
        "about 1,000 updates, but never fewer than 200 updates.",
    )
    epochs: PositiveFloat | None = option(
        None, "Train for exactly so many epochs, in place of tokens and most_epochs."
    )
    batch_tokens: PositiveInt | Auto = option(
        800,
        "The most subword tokens in a batch, with padding. auto gives 16 examples a batch, or up "
        "to 32 for a large set.",
    )
    batch_size: PositiveInt | None = option(
        None, "So many examples a batch, in place of batch_tokens."
    )
    max_length: PositiveInt | Auto = option(
        MAX_LENGTH,
        "The most pieces in a sequence; auto is all that the model reads."
        " The log counts what is cut or left out.",
    )
    validations: NonNegativeInt = option(
        2, "How often to validate. The last time is at the last step."
    )

    @property
    def trains(self) -> bool:
        """Whether there is any budget to train with."""
        return bool(self.tokens or self.epochs)


@dataclass(frozen=True)
class UntrainedDataOptions(DataOptions):
    """`--data.*` for a stage that trains nothing."""

    tokens: NonNegativeInt = fixed(0)
    most_epochs: PositiveFloat | Auto | None = fixed(None)
    epochs: PositiveFloat | None = fixed(None)
    validations: NonNegativeInt = fixed(1)


@dataclass(frozen=True)
class ParallelOptions(DataOptions):
    """`--data.*` for a stage that reads parallel text."""

    dictionary: str | None = option(
        None, "Word pairs that help alignment, where that is used: a name or a path."
    )
    nearest: PositiveInt | None = option(
        None, "Use only so many pairs: those whose English is most like the task's."
    )
    task_style: bool = option(
        False, "Write the text as the task's is written: its spellings, capitals and spacing."
    )
    like: str | None = fixed(None)

    def check(self, inputs: Inputs, earlier: Sequence[str]) -> None:
        if self.nearest and not TASKS[inputs.task].is_parallel:
            raise ComixError("--data.nearest is for translation, which has English to compare")

    def reads(self, inputs: Inputs) -> dict[str, str]:
        task = {"task": inputs.hashes("task")["train"]} if self.nearest or self.task_style else {}
        return content_hashes(inputs, self.dictionary, self.like) | task


def options_parser(sections: Sections) -> ArgumentParser:
    """A parser with a `--SECTION.NAME` flag for each option, to check values and to give help."""
    parser = ArgumentParser(exit_on_error=False, add_help=False, usage="")
    for section, options_class in sections.items():
        group = parser.add_argument_group(f"{section} options")
        for offered in _offered_options(options_class):
            meaning = offered.metadata["help"].replace("%", "%%")
            flag = f"--{section}.{offered.name}"
            group.add_argument(flag, type=offered.type, default=offered.default, help=meaning)
    return parser


def resolve(name: str, sections: Sections, settings: Settings) -> Settings:
    """Check settings against a stage's options, and fill in the defaults.

    Args:
        name: The stage's name, for errors.
        sections: The stage's options.
        settings: The values that its YAML and the user give.

    Returns:
        Every option's value, as plain data.
    """
    parser = options_parser(sections)
    if unknown_sections := settings.keys() - sections.keys():
        raise ComixError(f"{name} has no --{unknown_sections.pop()}.* options")

    complete: Settings = {}
    for section, options_class in sections.items():
        defaults = {offered.name: offered.default for offered in _offered_options(options_class)}
        values = settings.get(section, {})
        if unknown_options := values.keys() - defaults.keys():
            known = ", ".join(defaults) or "none"
            raise ComixError(
                f"{name} has no option --{section}.{unknown_options.pop()}; it has: {known}"
            )
        if defaults:
            complete[section] = defaults | values
    try:
        parsed = parser.parse_object(complete)
    except ArgumentError as error:
        raise ComixError(
            f"{name}: {error}\n`comix train {name} --help` lists the options"
        ) from error
    return json.loads(parser.dump(parsed, format="json", skip_unset=False))


def result_settings(sections: Sections, settings: Settings) -> dict[str, object]:
    """Pick the resolved settings that can change a step's result, by `section.name`."""
    return {
        f"{section}.{offered.name}": settings[section][offered.name]
        for section, options_class in sections.items()
        for offered in _offered_options(options_class)
        if offered.metadata["changes_result"]
    }


def _offered_options(options_class: type[Options]) -> list[Field[Any]]:
    """The fields that are declared with `option`, and not `fixed`."""
    return [declared for declared in fields(options_class) if declared.init]
