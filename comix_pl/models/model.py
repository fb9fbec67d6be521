"""A backbone with its tokenizers: what a model folder holds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, Literal, Self

import torch
import transformers
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel

from comix_pl.errors import ComixError
from comix_pl.models.family import family_of, is_causal
from comix_pl.models.guidance import IMPLEMENTATION
from comix_pl.models.prompts import prompt_tokens, write_prompt
from comix_pl.models.source import Source
from comix_pl.prediction.linear import Blend
from comix_pl.prediction.model import Sentences
from comix_pl.prediction.special_tokens import Languages
from comix_pl.prediction.tokenizer import PhoneticTokenizer, WordTokenizer

Ability = Literal["masking", "guidance", "phonetics"]
_OUTER_DROPOUTS = ("output_dropout", "resid_dropout", "out_drop")  # though within an attention


class Unfit(ComixError):
    """A model cannot go through a stage."""

    def __init__(self, model_type: str, stage: str, reason: str) -> None:
        super().__init__(
            f"a {model_type} model cannot go through {stage}: {reason}. "
            "Name another CHAIN, such as none, or another BACKBONE"
        )
        self.reason = reason


class Model(nn.Module, ABC):
    """`net` is a `transformers` language model; `tokenizer` makes its input.

    Attributes:
        family: Where it keeps its parts. With None, only its whole forward pass is known.
    """

    predicts_words = True  # whether the language-model head has been trained
    languages: Languages  # what it was opened to read and to write
    task: str | None = None  # what it can predict
    blend: Blend | None = None  # fitted to the present weights, once they are final

    def __init__(self, net: PreTrainedModel, tokenizer: WordTokenizer) -> None:
        super().__init__()
        self.net, self.tokenizer = net, tokenizer
        self.family: Any = family_of(net.config, tokenizer.generative)

    @classmethod
    @abstractmethod
    def open(cls, name: str | Path, config: PreTrainedConfig, tokenizer: WordTokenizer) -> Self:
        """Read the weights."""

    def save(self, folder: Path) -> None:
        self._save_weights(folder)
        if self.blend:
            self.blend.save(folder)
        self.tokenizer.subwords.save_pretrained(folder)
        if self.tokenizer.phonetic:
            (folder / PhoneticTokenizer.FILE).write_bytes(self.tokenizer.phonetic.proto)

    @property
    def positions(self) -> int:
        """The most tokens that the model can read."""
        return self.tokenizer.positions

    @property
    def limit(self) -> int:
        """The most pieces that it was trained to read at once, in either channel."""
        return self.net.config.max_source_tokens

    def attach(self, task: str, limit: int) -> None:
        """Make this the task that the model is saved for."""
        self.task, self.net.config.max_source_tokens = task, limit

    def inputs(self, sentences: Sentences) -> dict[str, Tensor]:
        """As `net` takes them, or for a model that writes, its `generate`."""
        return Source.of(self.tokenizer, sentences).inputs

    @property
    def phonetic(self) -> Any:
        """The phonetic channel, or None."""
        return None

    def lacks(self, ability: Ability) -> str | None:
        """Why the model cannot do this, if it cannot."""
        if is_causal(self.net.config):
            return "it has no encoder, and a word sees only those before it"
        return None if self.family else "comix-pl does not know where it keeps its parts"

    def require(self, ability: Ability, stage: str) -> None:
        if reason := self.lacks(ability):
            raise Unfit(self.net.config.model_type, stage, reason)

    def require_mask(self, stage: str) -> None:
        """Without a mask token, a hidden word could not be told from an unknown one."""
        tokenizer = self.tokenizer
        if tokenizer.subwords.mask_token_id is None and not tokenizer.special_tokens.sentinels:
            raise Unfit(self.net.config.model_type, stage, "its tokenizer has no mask token")

    def instruct(self, instruction: str, shots: Sequence[tuple[str, str]] = ()) -> None:
        """Tell a decoder-only model its task. Others are left as they are."""
        if is_causal(config := self.net.config):
            write_prompt(config, self.tokenizer, instruction, shots)
            writes = self.tokenizer.generative
            self.tokenizer.special_tokens = prompt_tokens(config, self.tokenizer, writes)

    @abstractmethod
    def states(self, encoded: Any) -> Tensor:
        """[batch, length, width], the last states of a source, given what `encode` made of it."""

    @abstractmethod
    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        """Cut either stack down to so many layers."""

    def set_dropout(self, hidden: float, inner: float) -> None:
        """`inner` is for attention weights and feed-forward activations. No layer is dropped."""
        for owner in self.modules():
            kinds = [type(part).__name__ for part in (owner, *owner.children())]
            attends = ["Attention" in kind for kind in kinds]
            is_inner = kinds[0].endswith("ActDense") or (attends[0] and not any(attends[1:]))
            for name, part in owner.named_children():
                if isinstance(part, nn.Dropout):
                    part.p = inner if is_inner and name not in _OUTER_DROPOUTS else hidden
            rates = {"activation_dropout": inner, "attention_dropout": inner, "layerdrop": 0.0}
            for name, rate in (rates | {"dropout": inner if is_inner else hidden}).items():
                if isinstance(getattr(owner, name, None), float):
                    setattr(owner, name, rate)

    def _save_weights(self, folder: Path) -> None:
        self.net.save_pretrained(folder)

    def _evenly(self, layers: Sequence[nn.Module], count: int) -> nn.ModuleList:
        if self.phonetic:
            raise ComixError("a model with a phonetic channel cannot be cut to fewer layers")
        self.blend = None
        kept = torch.linspace(0, len(layers) - 1, count).round().int().tolist()
        return nn.ModuleList(layers[number] for number in kept)


def auto_class(kind: str) -> Any:
    return getattr(transformers, f"AutoModelFor{kind}" if kind else "AutoModel")


@contextmanager
def quietly() -> Iterator[None]:
    """Without the warnings of `transformers`."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


def read_weights(
    kind: str, name: str | Path, config: PreTrainedConfig, guided: bool = True
) -> tuple[PreTrainedModel, set[str]]:
    """The `AutoModelFor` of this kind, and the weights that its files lack."""
    transformers.logging.disable_progress_bar()  # for a second's work, even in a log file
    with quietly():  # other heads' weights are expected
        net, report = auto_class(kind).from_pretrained(
            name,
            config=deepcopy(config),
            dtype=torch.float32,
            attn_implementation=IMPLEMENTATION if guided else None,
            trust_remote_code=False,
            output_loading_info=True,
        )
    return net, set(report["missing_keys"])


def require_weights(name: str | Path, missing: Iterable[str]) -> None:
    """`transformers` would fill in with random weights."""
    if lacking := sorted(missing):
        raise ComixError(f"{name} lacks weights, such as {lacking[0]}")
