"""Check a step's settings against the constructors that declare them, and fill in defaults."""

import json
from dataclasses import dataclass
from typing import Literal

from jsonargparse import ArgumentError
from jsonargparse.typing import NonNegativeFloat, PositiveInt
from lightning.pytorch.cli import LightningArgumentParser

from comix_pl.chain.options import Settings
from comix_pl.chain.stages import Stage
from comix_pl.errors import ComixError


@dataclass
class BackboneOptions:
    """How much of the starting model to keep.

    Args:
        encoder_layers: Cut the encoder to this many evenly spaced layers.
        decoder_layers: Cut the decoder likewise.
    """

    encoder_layers: PositiveInt | None = None
    decoder_layers: PositiveInt | None = None


@dataclass
class TrainerOptions:
    """Where and how to run.

    Args:
        accelerator: auto takes a CUDA GPU if there is one.
        precision: auto is bf16 on hardware that has it, and fp32 elsewhere.
        checkpoint_minutes: How often to save the state from which a stopped run resumes.
    """

    accelerator: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "32-true", "bf16-mixed"] = "auto"
    checkpoint_minutes: NonNegativeFloat = 5


def stage_parser(stage: Stage) -> LightningArgumentParser:
    module, datamodule = stage.classes()
    parser = LightningArgumentParser(
        description=module.__doc__, exit_on_error=False, add_help=False, usage=""
    )
    parser.add_class_arguments(module, "model", skip={"model", "pair"})
    parser.add_class_arguments(datamodule, "data", skip={"inputs", "model", "seed"})
    parser.add_class_arguments(BackboneOptions, "backbone")
    parser.add_class_arguments(TrainerOptions, "trainer")
    return parser


def resolve(name: str, stage: Stage, settings: Settings) -> Settings:
    """Every option's value, as plain data."""
    parser = stage_parser(stage)
    try:
        parsed = parser.parse_object(settings)
    except ArgumentError as error:
        raise ComixError(
            f"{name}: {error}\n`comix train {name} --help` lists the options"
        ) from error
    return json.loads(parser.dump(parsed, format="json", skip_unset=False))
