"""The monolingual task data of the intermediate stages: an English side and a matrix side."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from comix_pl.data.annotate.carrying import romanize_examples
from comix_pl.data.datasets import Located, locate, relabel
from comix_pl.data.inputs import Inputs
from comix_pl.data.splits import Splitter, text_keys_of
from comix_pl.errors import ComixError
from comix_pl.examples import Example, Inference, Labelled
from comix_pl.hashing import digest, model_key
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.labels import NOT_ENTAILMENT, meaning

log = logging.getLogger(__name__)

Intermediate = Literal["nli", "qa", "sentiment"]
Languages = Literal["bilingual", "english", "matrix", "sequential"]
Names = str | list[str] | None  # catalogue names or paths

_MOST_VALIDATION = 200  # examples to draw from a set that has no validation part


def nearest_task(inputs: Inputs) -> Any:
    """The intermediate task that is nearest to the target task."""
    return inputs.task if inputs.task in get_args(Intermediate) else "nli"


def listed(names: Names) -> list[str]:
    if isinstance(names, str):
        return [names]
    return names or []


@dataclass(frozen=True)
class Sides:
    """The sets for one intermediate task.

    Attributes:
        languages: One of `Languages`, which decides the sides that are read.
        english: The sets of the English side. By default, the pair's.
        matrix: Likewise for the matrix side.
        translator: A model that makes the matrix side out of the English one.
    """

    inputs: Inputs
    task: str
    languages: str = "bilingual"
    english: Names = None
    matrix: Names = None
    translator: str | None = None

    @property
    def used(self) -> list[str]:
        """The sides that are trained on."""
        if self.languages in ("english", "matrix"):
            return [self.languages]
        return ["english", "matrix"]

    @property
    def translation_model(self) -> str | None:
        """The matrix side's translator: the user's or, if there is no set, the profile's."""
        sets = self.inputs.sets
        is_lacking = "matrix" in self.used and not (self.matrix or sets.matrix.get(self.task))
        return self.translator or (sets.translator if is_lacking else None)

    @property
    def names(self) -> list[str]:
        """The names of the sets, and of the lexicon that romanizes the matrix side."""
        names = [located.name for side in self.used for located in self._locate(side)]
        if "matrix" in self.used:
            names += listed(self.inputs.lexicon)
        return names

    @property
    def key(self) -> str:
        """A hash that changes with anything that `read` depends on."""
        files = [[located.key for located in self._locate(side)] for side in self.used]
        translator = self.translation_model and model_key(self.translation_model)
        return digest([self.task, files, translator, self.inputs.lexicon_key, self._target_labels])

    def read(self, side: str, reduce: bool = True) -> tuple[list[Example], list[Example]]:
        """Read a side's examples, in Latin letters.

        Args:
            side: `english` or `matrix`.
            reduce: Bring three-class NLI down to the two classes of the target task.

        Returns:
            The training examples, less any that the target task evaluates on, and the validation
            examples.
        """
        task = TASKS[self.task]
        splitter = Splitter(task.group_by, _MOST_VALIDATION, by_position=True)
        train = []
        validation = []
        for located in self._locate(side):
            name = located.name
            parts = located.read(task.form(self.inputs.pair)).parts
            if "train" not in parts:
                raise ComixError(f"{name}: found no train file, only {', '.join(parts)}")
            rest = self._with_target_labels(parts["train"], reduce, name)
            held = self._with_target_labels(parts.get("validation", []), reduce, name)
            # Split before rewriting, so that a translated set is split just as its original is.
            rest, held = splitter.hold_out(rest, held, "validation", notes=[])
            train += self._drop_held_out(self._rewritten(rest, side, name), name)
            validation += self._rewritten(held, side, name)
        if not train:
            raise ComixError(f"no {side} {self.task} examples are left to train on")
        return train, validation

    def _locate(self, side: str) -> list[Located]:
        if self.translation_model:  # which makes the matrix side out of the English sets
            side = "english"
        names = listed(getattr(self, side)) or getattr(self.inputs.sets, side).get(self.task)
        if not names:
            language = self.inputs.pair.matrix_name.title() if side == "matrix" else "English"
            message = (
                f"there is no {language} {self.task} data at hand: supply a file or folder, "
                f"or name a public set, with --data.{side}"
            )
            if side == "matrix":
                message += ", or name a translation model with --data.translator"
            raise ComixError(message)
        reading = self.inputs.data_reading.without_flags()
        return [locate(name, self.task, self.inputs.store, reading) for name in names]

    def _rewritten(self, examples: list[Example], side: str, name: str) -> list[Example]:
        """Romanize the matrix side's examples, after translating them if there is a translator."""
        if side == "english":
            return examples
        if translator := self.translation_model:
            from comix_pl.data.annotate.translating import translate_examples

            cache = self.inputs.store.prepared / "translations"
            examples = translate_examples(examples, translator, self.inputs.pair, cache, name)
        return romanize_examples(examples, self.inputs.romanizer, name)

    @property
    def _has_labels(self) -> bool:
        return TASKS[self.task].example in (Labelled, Inference)

    @property
    def _target_labels(self) -> Mapping[str, str]:
        """The target task's labels by meaning, if it is this task."""
        if self.task != self.inputs.task or not self._has_labels:
            return {}
        return {meaning(example.label): example.label for example in self.inputs.splits.train}

    def _with_target_labels(self, examples: list[Any], reduce: bool, name: str) -> list[Any]:
        """Spell labels one way across sets, and bring NLI down to the target's two classes."""
        if not self._has_labels:
            return examples
        target = self._target_labels
        labels: dict[str, str | None] = {
            label: target.get(meaning(label), meaning(label))
            for label in {example.label for example in examples}
        }
        is_nli = TASKS[self.task].example is Inference
        target_is_binary = len(target) == 2 and "entailment" in target
        if reduce and is_nli and target_is_binary:
            extra = [label for label in labels if meaning(label) not in target]
            labels |= dict.fromkeys(extra, target.get(NOT_ENTAILMENT))
        return relabel(examples, labels, name)

    def _drop_held_out(self, examples: Sequence[Example], name: str) -> list[Example]:
        """Leave out the examples that have a text which the target task evaluates on."""
        held_out = self.inputs.splits.held_out
        kept = [example for example in examples if held_out.isdisjoint(text_keys_of(example))]
        if overlap := len(examples) - len(kept):
            log.info("%s: %d examples hold an evaluation text and are left out", name, overlap)
        return kept
