"""The classifier or tagger that a job goes on from, in the same task."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from comix_pl.errors import ComixError
from comix_pl.examples import Example, Inference, Labelled, MultiLabelled, Tokens, classes_of
from comix_pl.formats.examples.classes import with_labels_renamed
from comix_pl.formats.examples.label_sets import with_known_labels
from comix_pl.prediction.linear import Blend, untrained_model
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import Run, require_whole
from comix_pl.text.labels import respelled

_UNSTATED_EXAMPLES = 1000  # for a folder of format 1, which does not say how many it learned from


@dataclass(frozen=True)
class EarlierModel:
    """A finished model that is to learn more of the task that it has.

    Attributes:
        run: Its record.
        blend: Its labels and its linear model, which for a folder of format 1 has no weights.
        learned_from: How many examples it has learned the task from.
    """

    run: Run
    blend: Blend
    learned_from: int

    @classmethod
    def find(cls, folder: Path, task: str) -> Self | None:
        """The model in `folder`, if it is a finished one for this task and the task has labels."""
        run = Run.find(str(folder))
        if not (run and run.task == task and TASKS[task].has_labels):
            return None
        require_whole(folder)
        blend = Blend.find(folder)
        if not blend and run.stage == "finetune":
            names = json.loads((folder / "config.json").read_bytes())["id2label"]
            linear = untrained_model(TASKS[task].example is Tokens, len(names))
            blend = Blend(linear, tuple(names.values()), scales=(1.0, 0.0))
        if not blend:
            return None
        trained = run.parts.get("train", {}).get("examples", _UNSTATED_EXAMPLES)
        return cls(run, blend, run.learned_from or trained)

    def respell_labels(self, examples: list[Example], name: str) -> list[Example]:
        """Respell the labels of the set called `name` as this model has them, where it has them."""
        labels = self.blend.labels
        respelled_examples: list[Example] = []
        for example in examples:
            if isinstance(example, Tokens):
                tags = tuple(respelled(example.tags, labels))
                respelled_examples.append(replace(example, tags=tags))
                continue
            assert isinstance(example, Labelled | Inference)
            if isinstance(example, Labelled) and self.blend.multi_label:
                example = with_known_labels(example, labels)
            elif isinstance(example, MultiLabelled):
                raise ComixError(
                    f"{name} has several labels for a text, but {self.run.id} gives one. To start "
                    "a new model from its weights, name it as BACKBONE in place of FROM"
                )
            classes = classes_of(example)
            spellings = dict(zip(classes, respelled(classes, labels), strict=True))
            respelled_examples.append(with_labels_renamed(example, spellings))
        return respelled_examples
