"""Find stages through their entry points, and read their YAML."""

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
        uses: The data that the stage reads, besides what its options lead to.
        needs: The one sort of model that the stage is for, if it is not for both.
        is_final: Whether it leaves a model for the task, with test scores.
        has_transformer: Whether it opens one and leaves one. A chain cannot have both sorts.
        has_direction: Whether it translates in the task's direction, though not the task's data.
        once: Whether a model can go through the stage only once.
        validates_parent: Whether the runner validates before training too, as `before/*`.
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
    def sections(self) -> Sections:
        own = {"model": self.model_options, "data": self.data_options}
        if not self.has_transformer:
            return own
        return own | {"backbone": BackboneOptions, "trainer": self.trainer_options}

    def load(self, part: Literal["module", "datamodule"]) -> Any:
        return getattr(import_module(f"{self.package}.{part}"), getattr(self, part))

    def settings(
        self, profile: str, selectors: Sequence[str], variant: str | None, earlier: Sequence[str]
    ) -> Settings:
        """The profile's settings, its `for` sections in the order of `selectors`, the variant's.

        A section's `after` applies to a model whose last stages were those, as in "a,b".
        """
        settings = self._yaml(profile)
        named = settings.pop("for", {})
        layers = []
        for section in [settings, *(named.get(selector, {}) for selector in selectors)]:
            after = section.get("after", {})
            layers.append({name: value for name, value in section.items() if name != "after"})
            layers += [
                after[last] for last in after if f",{','.join(earlier)}".endswith(f",{last}")
            ]
        varied = choose("variant", variant, self._yaml("variants")) if variant else {}
        return merge(*layers, varied)

    def lacks_profile(self, profile: str) -> bool:
        """Whether its settings go by profile, and it has none for this one.

        The options' own defaults are as small as the sample's, so they serve for that.
        """
        listed = {file.name.removesuffix(".yaml") for file in files(self.package).iterdir()}
        return profile not in {*listed, "sample"} and not listed.isdisjoint(profile_names())

    def _yaml(self, name: str) -> JsonObject:
        file = files(self.package) / f"{name}.yaml"
        return yaml.safe_load(file.read_text(encoding="utf-8")) if file.is_file() else {}


def stage_points() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="comix_pl.stages")}


def find_stage(name: str) -> Stage:
    return choose("stage", name, stage_points()).load()
