import logging
from collections.abc import Iterator
from random import Random
from typing import Any, Literal

from jsonargparse.typing import OpenUnitInterval, PositiveFloat, PositiveInt

from comix_pl.corpora.intermediate import Intermediate, Names
from comix_pl.errors import ComixError, choose
from comix_pl.training.batching import proportional
from comix_pl.training.bilingual import BilingualData
from comix_pl.training.datamodule import Planned, StageData
from comix_pl.training.masked import MaskedData, Masking

from . import labelled_tasks

log = logging.getLogger(__name__)


class MultitaskData(StageData):
    """Draws each batch from one of several tasks."""

    def __init__(
        self,
        tasks: list[Intermediate] | None = None,
        masking: Masking | None = None,
        cap: PositiveInt | None = None,
        temperature: PositiveFloat = 1.0,
        shares: dict[str, PositiveFloat] | None = None,
        batch_sizes: dict[str, PositiveInt] | None = None,
        max_lengths: dict[str, PositiveInt] | None = None,
        languages: Literal["bilingual", "english", "matrix"] = "bilingual",
        english: dict[str, Names] | None = None,
        matrix: dict[str, Names] | None = None,
        translator: str | None = None,
        reduce: bool = True,
        mask_rate: OpenUnitInterval = 0.15,
        tagged: Names = None,
        text: Names = None,
        tagger: str | None = None,
        word_lists: dict[str, str] | None = None,
        **options: Any,
    ) -> None:
        """
        Args:
            tasks: By default nli and qa, or with MLM the target task.
            masking: Add MLM as a task, called mlm. The choices are the mlm stage's.
            cap: Count a task as having at most this many examples when drawing batches.
            temperature: Above 1, the draw is more even than the tasks' sizes.
            shares: Fixed weights by task, in place of that draw.
            batch_sizes: By task, in place of batch_size or batch_tokens.
            max_lengths: By task, in place of max_length.
            languages: As in the intermediate stage.
            english: By task, as in the intermediate stage.
            matrix: By task, as in the intermediate stage.
            translator: As in the intermediate stage.
            reduce: As in the intermediate stage.
            mask_rate: As in the mlm stage.
            tagged: As in the mlm stage.
            text: As in the mlm stage.
            tagger: As in the mlm stage.
            word_lists: As in the mlm stage.
        """
        super().__init__(**options)
        self.cap, self.temperature, self.shares = cap, temperature, shares

        def own(task: str) -> dict[str, Any]:
            return options | {
                "batch_size": (batch_sizes or {}).get(task, self.room.examples),
                "max_length": (max_lengths or {}).get(task, self.max_length),
            }

        self.labelled: dict[str, BilingualData] = {}
        for task in labelled_tasks(self.inputs, tasks, masking):
            first, second = ((side or {}).get(task) for side in (english, matrix))
            self.labelled[task] = BilingualData(
                task, languages, first, second, translator, reduce, **own(task)
            )
        self.members: dict[str, BilingualData | MaskedData] = dict(self.labelled)
        if masking:
            sources = tagged, text, tagger, word_lists
            self.members["mlm"] = MaskedData(masking, mask_rate, *sources, **own("mlm"))
        for task in [*(batch_sizes or ()), *(max_lengths or ()), *(english or ()), *(matrix or ())]:
            choose("task", task, dict.fromkeys(["nli", "qa", "sentiment", "mlm"]))
        if shares and shares.keys() != self.members.keys():
            raise ComixError(f"--data.shares needs a weight for each of: {', '.join(self.members)}")

    @property
    def set_names(self) -> list[str]:
        return [name for member in self.members.values() for name in member.set_names]

    def measure(self) -> int:
        if "mlm" in self.members:
            self.members["mlm"].made = self.made
        tokens = sum(member.measure() for member in self.members.values())
        self.pieces_in_use = set().union(*(m.pieces_in_use for m in self.members.values()))
        return tokens

    def stream(self, budget: int) -> Iterator[Planned]:
        sizes = {task: len(member.train) for task, member in self.members.items()}
        shares = self.shares or proportional(sizes, self.cap, self.temperature)
        listed = (f"{task} {share / sum(shares.values()):.0%}" for task, share in shares.items())
        log.info("shares of the batches: %s", ", ".join(listed))
        streams = [self.members[task].stream(budget) for task in shares]
        random = Random(self.seed)
        while True:
            yield next(random.choices(streams, list(shares.values()))[0])

    def validation_batches(self) -> Iterator[Any]:
        for member in self.members.values():
            yield from member.validation_batches()
