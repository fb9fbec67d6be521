"""What a stage declares about itself, how it is found, and the settings in its YAML files."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.resources import files
from typing import Any, Literal

import yaml

from comix_pl.data.inputs import Uses
from comix_pl.errors import choose
from comix_pl.training.chain.options import BackboneOptions, Options, Sections, TrainerOptions
from comix_pl.training.chain.overrides import Settings, merge
from comix_pl.training.chain.profiles import profile_names
from comix_pl.types import JsonObject


@dataclass(frozen=True)
class Stage:
    """What a `comix_pl.stages` entry point leads to. Getting it must not import torch.

    Attributes:
        package: Holds `module.py`, `datamodule.py`, and maybe `PROFILE.yaml` and `variants.yaml`.
        module: The name of the LightningModule in `module.py`.
        datamodule: The name of the LightningDataModule in `datamodule.py`.
        model_options: What the module takes, as `--model.*`.
        data_options: What the DataModule takes, as `--data.*`.
        uses: The data that the stage reads, besides what its options lead to. With "shared" it
            reads nothing of a job's, so its model is made once, in the user's cache, for all jobs.
        needs: "encoder" or "generation", if the stage is for that sort of model alone.
        is_final: Whether it leaves a model for the task, with test scores.
        has_transformer: Whether it opens and leaves a transformer. If not, it is a chain by itself.
        has_direction: Whether it translates in the task's direction, though not the task's data.
        once: Whether a model can go through the stage only once.
        validates_parent: Whether the runner validates before training too, as `before/*`.
        trainer_options: What the Trainer takes, as `--trainer.*`.
        revision: Raise it when the stage's code changes its result, to make its models stale.
    """

    package: str
    module: str
    datamodule: str
    model_options: type[Options]
    data_options: type[Options]
    uses: Uses
    needs: str | None = None
    is_final: bool = False
    has_transformer: bool = True
    has_direction: bool = False
    once: bool = False
    validates_parent: bool = False
    trainer_options: type[TrainerOptions] = TrainerOptions
    revision: int = 1

    @property
    def is_shared(self) -> bool:
        return self.uses == "shared"

    @property
    def sections(self) -> Sections:
        """The class of options for each section that the stage has, such as "model"."""
        sections = {"model": self.model_options, "data": self.data_options}
        if not self.has_transformer:
            return sections
        return sections | {"backbone": BackboneOptions, "trainer": self.trainer_options}

    def load(self, part: Literal["module", "datamodule"]) -> Any:
        """Import the stage's module class or its DataModule class, and torch with it."""
        class_name = self.module if part == "module" else self.datamodule
        return getattr(import_module(f"{self.package}.{part}"), class_name)

    def settings(
        self, profile: str, selectors: Sequence[str], variant: str | None, earlier: Sequence[str]
    ) -> Settings:
        """Merge the stage's YAML: the profile's file, its `for` sections, and then the variant.

        Args:
            profile: Names the file, `PROFILE.yaml`.
            selectors: The `for` sections that apply. Later ones win.
            variant: An entry of `variants.yaml`.
            earlier: The stages that the model has been through. A section's `after: {"a,b": ...}`
                applies if the last of them were a and b.
        """
        general = self._yaml(profile)
        by_selector = general.pop("for", {})
        sections = [general, *(by_selector.get(selector, {}) for selector in selectors)]
        history = ",".join(earlier)
        layers = []
        for section in sections:
            layers.append({name: value for name, value in section.items() if name != "after"})
            for last_stages, settings in section.get("after", {}).items():
                if f",{history}".endswith(f",{last_stages}"):
                    layers.append(settings)
        if variant:
            layers.append(choose("variant", variant, self._yaml("variants")))
        return merge(*layers)

    def lacks_profile(self, profile: str) -> bool:
        """Whether the stage has settings for some profiles, but not for this one.

        The options' defaults are as small as the sample profile's, so that is never lacking.
        """
        file_names = {file.name.removesuffix(".yaml") for file in files(self.package).iterdir()}
        goes_by_profile = not file_names.isdisjoint(profile_names())
        return goes_by_profile and profile not in {*file_names, "sample"}

    def _yaml(self, name: str) -> JsonObject:
        file = files(self.package) / f"{name}.yaml"
        return yaml.safe_load(file.read_text(encoding="utf-8")) if file.is_file() else {}


def stage_points() -> dict[str, EntryPoint]:
    """The entry points of all installed stages, by stage name."""
    return {point.name: point for point in entry_points(group="comix_pl.stages")}


def find_stage(name: str) -> Stage:
    """Load the installed stage of this name, which has no `:variant`."""
    return choose("stage", name, stage_points()).load()
