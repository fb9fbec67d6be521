"""The bases of the stages' DataModules.

`BaseData` is what the runner asks of any stage. `StageData` plans the batches that train a
transformer. `ExampleData` makes those from examples of a single kind, and most stages subclass it.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from random import Random
from typing import Any, Generic, TypeVar

import numpy
import torch
from lightning import LightningDataModule

from comix_pl.data.batching import Integers, epochs, pack
from comix_pl.data.inputs import Inputs
from comix_pl.data.splits import text_keys_in
from comix_pl.errors import ComixError
from comix_pl.examples import Example as TaskExample
from comix_pl.examples import Translation
from comix_pl.method.losses import WHOLE
from comix_pl.models.model import Model
from comix_pl.models.source import moved
from comix_pl.prediction.model import HeadConfig, LinearOnly
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.prediction.tokenizer import Word, WordTokenizer, ids_of
from comix_pl.training import processes
from comix_pl.training.budget import batch_limit, token_budget
from comix_pl.training.chain.options import DataOptions, Options
from comix_pl.training.loaders import Loader, chunks, planned_loader, stream_loader

log = logging.getLogger(__name__)

Example = TypeVar("Example")


@dataclass
class Part(Generic[Example]):
    """A selection of examples from a collection, which may stay on disk.

    Attributes:
        collection: A sequence of examples, or a `PreparedCorpus`.
        indices: [examples], where each selected example is in the collection.
    """

    collection: Any
    indices: Integers

    @classmethod
    def whole(cls, collection: Sequence[Example]) -> "Part[Example]":
        return cls(collection, numpy.arange(len(collection)))

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, number: int) -> Example:
        return self.collection[int(self.indices[number])]


@dataclass
class PlannedBatch:
    """A training batch before it is collated: the `numbers` of its examples in `data.train`."""

    data: "ExampleData[Any]"
    numbers: Integers

    @property
    def tokens(self) -> int:
        return int(self.data.lengths[self.numbers].sum())


class BaseData(LightningDataModule, ABC):
    """What the runner asks of any stage's DataModule.

    Args:
        inputs: The job's data.
        model: The model that the step starts from, which it shares with the stage's module.
        seed: It decides the order of the batches, and their noise.
        options: The stage's `--data.*` options.

    Attributes:
        generated: Examples that an earlier step made, for fine-tuning to add to the task's.
    """

    def __init__(
        self, inputs: Inputs, model: Model | LinearOnly, seed: int, options: Options
    ) -> None:
        super().__init__()
        self.inputs = inputs
        self.model = model
        self.seed = seed
        self.options = options
        self.generated: list[Translation] = []

    @property
    def set_names(self) -> list[str]:
        """The data that the stage reads, for the model card."""
        return [self.inputs.data]

    @abstractmethod
    def training_keys(self) -> Iterable[str]:
        """The `text_keys` of each text that the stage learns from."""

    @abstractmethod
    def validation_keys(self) -> Iterable[str]:
        """The `text_keys` of each text that chooses or calibrates the model."""


class StageData(BaseData, ABC):
    """Plans every batch in advance from the seed, so that a resumed run sees the same ones.

    For Lightning, an epoch is the stretch from one validation to the next, however often the data
    comes round in it. Constructing a DataModule reads no data, and refuses what would fail.

    Attributes:
        batches: All the training batches, in order, once `setup` has run.
        ids_in_use: The token ids that training will look up.
    """

    model: Model
    options: DataOptions

    def __init__(self, inputs: Inputs, model: Model, seed: int, options: DataOptions) -> None:
        super().__init__(inputs, model, seed, options)
        self.max_length = model.positions if options.max_length == "auto" else options.max_length
        if self.max_length > model.positions:
            raise ComixError(
                f"--data.max_length is {self.max_length}, but the model reads "
                f"{model.positions} tokens"
            )
        self.batches: list[PlannedBatch] = []
        self.ids_in_use: set[int] = set()
        self._planned_for: object = None

    @property
    def tokenizer(self) -> WordTokenizer:
        return self.model.tokenizer

    @property
    def has_validation(self) -> bool:
        """Whether there are examples to validate on."""
        return True

    @property
    def validations(self) -> int:
        return self.options.validations if self.has_validation else 0

    @property
    def epochs(self) -> int:
        """How many epochs Lightning runs, which is not how often the data comes round."""
        return max(self.validations, 1)

    @property
    def masks_words(self) -> bool:
        """Whether training on it teaches an encoder's MLM head."""
        return False

    @property
    def tasks(self) -> dict[str, AnyTask]:
        """The tasks whose scores a validation computes besides the loss, by name."""
        return {}

    def examples_of(self, task: str) -> tuple[Sequence[TaskExample], Sequence[TaskExample]]:
        """The training and validation examples of a task in `tasks`."""
        raise KeyError(task)

    def heads(self) -> dict[str, HeadConfig]:
        """The heads that an encoder needs for `tasks`, by the task's name."""
        heads = {}
        for name, task in self.tasks.items():
            train, validation = self.examples_of(name)
            if head := task.head_config([*train, *validation]):
                heads[name] = head
        return heads

    @property
    def objectives(self) -> list[str]:
        """The `task` of each kind of batch, if the stage trains on several kinds."""
        return []

    def validation_keys(self) -> Iterable[str]:
        """The `text_keys` of the tasks' validation examples, if validation chooses the weights."""
        tasks = self.tasks if self.validations else {}
        return text_keys_in(example for name in tasks for example in self.examples_of(name)[1])

    @abstractmethod
    def measure(self) -> tuple[int, int]:
        """Read the examples with the present tokenizer, and count a pass's tokens and batches."""

    @abstractmethod
    def stream(self, budget: int) -> Iterator[PlannedBatch]:
        """Training batches without end, of which `budget` tokens will be taken."""

    @abstractmethod
    def validation_batches(self) -> Iterator[object]:
        """The same batches, with the same noise, every time."""

    @property
    def accumulation(self) -> int:
        """How many batches make an update."""
        return self.trainer.accumulate_grad_batches if self.trainer else 1

    @property
    def steps(self) -> int:
        """How many updates the plan makes, or fewer if the Trainer has a limit."""
        steps = len(self.batches) // self.accumulation
        if not self.trainer:
            return steps
        steps_in_max_epochs = (self.trainer.max_epochs or -1) * steps // self.epochs
        limits = steps, self.trainer.max_steps, steps_in_max_epochs  # negative for no limit
        return min((limit for limit in limits if limit > 0), default=0)

    @property
    def batches_done(self) -> int:
        """How many batches have gone into the updates made so far."""
        return self.trainer.global_step * self.accumulation if self.trainer else 0

    def setup(self, stage: str) -> None:
        """Plan the batches, unless they are planned for this tokenizer and accumulation."""
        conditions = self.tokenizer, self.accumulation
        if self._planned_for != conditions:
            self._planned_for = conditions
            self.plan()

    def plan(self) -> None:
        """Lay out enough batches for the budget, with equally many whole updates in each epoch."""
        pass_tokens, pass_batches = self.measure()
        budget = token_budget(self.options, pass_tokens, pass_batches // self.accumulation)
        self.batches = []
        stream = self.stream(budget)
        planned_tokens = 0
        while planned_tokens < budget or len(self.batches) % (self.epochs * self.accumulation):
            self.batches.append(next(stream))
            planned_tokens += self.batches[-1].tokens
        if self.batches:
            log.info("%d steps, %.1f epochs", self.steps, planned_tokens / pass_tokens)

    def idle(self, number: int) -> bool:
        """Whether the batch of this `number` is too small to give this process an example.

        The process then computes the loss of the first, to stay in step, with a weight of zero.
        """
        return processes.rank() >= len(self.batches[number].numbers)

    def train_dataloader(self) -> Loader:
        def collate(number: int) -> object:
            planned = self.batches[number]
            data = planned.data
            share = slice(1) if self.idle(number) else processes.share()
            return data.batch(data.train, planned.numbers, f"{self.seed}/{number}", share)

        return planned_loader(collate, len(self.batches), self.epochs, lambda: self.batches_done)

    def val_dataloader(self) -> list[Loader]:
        """Batches for the loss, and then each task's examples for its scores."""
        if not self.validations and self.trainer and self.trainer.state.fn == "fit":
            return []
        share = processes.share()
        loaders = [
            stream_loader(lambda: islice(self.validation_batches(), share.start, None, share.step))
        ]
        for name in self.tasks:
            _, examples = self.examples_of(name)
            loaders.append(stream_loader(partial(chunks, examples, name)))
        return loaders

    def transfer_batch_to_device(self, batch: object, device: torch.device, _: int) -> object:
        return moved(batch, device)


class ExampleData(StageData, ABC, Generic[Example]):
    """Makes batches of a single kind of example. A stage writes `parts`, `sides` and `collate`.

    Attributes:
        train: The training examples that fit in `max_length`, once `measure` has run.
        lengths: [examples, 2], their source and target lengths.
        validation: The validation examples that fit.
        validation_lengths: [examples, 2], likewise.
        batch_limit: The most that a batch holds.
    """

    @abstractmethod
    def parts(self) -> tuple[Part[Example], Part[Example]]:
        """The training and validation examples."""

    @abstractmethod
    def sides(self, example: Example) -> tuple[list[Word], list[Word]]:
        """An example's source and what a decoder writes for it, before any noise."""

    @abstractmethod
    def collate(self, examples: list[Example], random: Random, share: slice) -> object:
        """Make this process's share of a batch into tensors.

        Args:
            examples: All examples of the batch.
            random: The source of any noise, which must not depend on the share.
            share: The examples that this process trains on.
        """

    def measure(self) -> tuple[int, int]:
        train, validation = self.parts()
        self.batch_limit = batch_limit(self.options, len(train))
        self.validation, self.validation_lengths = self._fitting(validation, "validation")
        if not self.options.trains:
            self.train = train  # a head may still be fitted to it
            return 0, 0
        self.train, self.lengths = self._fitting(train, "training")
        special = self.tokenizer.special_tokens
        special_ids = {*special.source_prefix, *special.source_suffix, *special.target_prefix}
        special_ids |= {special.mask, *special.sentinels, special.end}
        self.ids_in_use = special_ids | self.token_ids(self.train)
        log.info("%d training examples", len(self.train))
        return int(self.lengths.sum()), sum(1 for _ in pack(self.lengths, self.batch_limit))

    def stream(self, budget: int) -> Iterator[PlannedBatch]:
        for numbers in epochs(self.lengths, self.batch_limit, self.seed):
            yield PlannedBatch(self, numbers)

    def validation_batches(self) -> Iterator[object]:
        for index, numbers in enumerate(pack(self.validation_lengths, self.batch_limit)):
            yield self.batch(self.validation, numbers, f"validation/{index}")

    def batch(
        self, part: Part[Example], numbers: Integers, seed: str, share: slice = WHOLE
    ) -> object:
        """Collate a share of the examples that have these `numbers`, with noise from `seed`."""
        return self.collate([part[number] for number in numbers.tolist()], Random(seed), share)

    def sizes(self, part: Part[Example]) -> Integers:
        """[examples, 3]: the pieces in the source's text and phonetic channels, and the target."""
        rows = []
        for number in range(len(part)):
            source, target = self.sides(part[number])
            target_length = len(ids_of(target)) if self.tokenizer.generative else 0
            rows.append((*self.tokenizer.lengths(source), target_length))
        return numpy.array(rows, dtype=int).reshape(-1, 3)

    def token_ids(self, part: Part[Example]) -> set[int]:
        """The text pieces in these examples."""
        pieces: set[int] = set()
        for number in range(len(part)):
            source, target = self.sides(part[number])
            pieces.update(ids_of([*source, *target] if self.tokenizer.generative else source))
        return pieces

    def _fitting(self, part: Part[Example], name: str) -> tuple[Part[Example], Integers]:
        """The examples that fit in `max_length`, and [examples, 2]: source and target lengths."""
        text, phonetic, target = self.sizes(part).T
        framed_target = target + len(self.tokenizer.target([]))
        longest = numpy.max([text, phonetic, framed_target], 0)
        fits = longest <= self.max_length
        if len(part) and not fits.any():
            raise ComixError(f"no {name} example fits in --data.max_length={self.max_length}")
        if not fits.all():
            message = (
                "%d of %d %s examples exceed --data.max_length=%d and are left out of the loss"
            )
            log.warning(message, (~fits).sum(), len(part), name, self.max_length)
        end_tokens = 1 if self.tokenizer.generative else 0
        lengths = numpy.stack([text, target + end_tokens], 1)
        return Part(part.collection, part.indices[fits]), lengths[fits]
