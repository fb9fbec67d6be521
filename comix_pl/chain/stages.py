"""Find stages through their entry points, and read their YAML."""

from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import entry_points
from importlib.resources import files
from typing import Any

import yaml

from comix_pl.chain.options import Settings, merge
from comix_pl.corpora.inputs import Uses
from comix_pl.errors import choose


@dataclass(frozen=True)
class Stage:
    """What a `comix_pl.stages` entry point leads to. Getting it must not import torch.

    Attributes:
        package: Holds `module.py`, `datamodule.py`, and maybe `PROFILE.yaml` and `variants.yaml`.
        module: The name of the LightningModule in `module.py`.
        datamodule: The name of the LightningDataModule in `datamodule.py`.
        uses: The data that the stage reads.
        once: Whether a model can go through the stage only once.
    """

    package: str
    module: str
    datamodule: str
    uses: Uses
    once: bool = False

    def classes(self) -> tuple[Any, Any]:
        return (
            getattr(import_module(f"{self.package}.module"), self.module),
            getattr(import_module(f"{self.package}.datamodule"), self.datamodule),
        )

    def settings(self, profile: str, variant: str | None, previous: str | None) -> Settings:
        """The profile's settings, then its section for the previous stage, then the variant's."""
        settings = self._yaml(profile)
        after = settings.pop("after", {}).get(previous, {})
        named = choose("variant", variant, self._yaml("variants")) if variant else {}
        return merge(settings, after, named)

    def _yaml(self, name: str) -> dict[str, Any]:
        file = files(self.package) / f"{name}.yaml"
        return yaml.safe_load(file.read_text(encoding="utf-8")) if file.is_file() else {}


def find_stage(name: str) -> Stage:
    points = {point.name: point for point in entry_points(group="comix_pl.stages")}
    return choose("stage", name, points).load()
