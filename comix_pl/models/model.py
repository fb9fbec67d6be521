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
from comix_pl.models.phonetic_channel import PhoneticChannel
from comix_pl.models.prompts import prompt_tokens, write_prompt
from comix_pl.models.source import Source
from comix_pl.prediction.linear import Blend
from comix_pl.prediction.model import Sentences
from comix_pl.prediction.special_tokens import Languages
from comix_pl.prediction.tokenizer import PhoneticTokenizer, WordTokenizer

Ability = Literal["masking", "guidance", "phonetics"]
# Dropouts that belong to an attention module, but act on its output and not on its weights.
_OUTER_DROPOUTS = ("output_dropout", "resid_dropout", "out_drop")


class Unfit(ComixError):
    """A model cannot go through a stage."""

    def __init__(self, model_type: str, stage: str, reason: str) -> None:
        super().__init__(
            f"a {model_type} model cannot go through {stage}: {reason}. "
            "Name another CHAIN, such as none, or another BACKBONE"
        )
        self.reason = reason


class Model(nn.Module, ABC):
    """The base of every torch model: a `transformers` language model, with its tokenizer.

    Attributes:
        net: The language model.
        tokenizer: Makes its input.
        family: Where it keeps its parts. With None, only its whole forward pass is known.
    """

    predicts_words = True  # whether the language-model head has been trained
    languages: Languages  # what it was opened to read and to write
    task: str | None = None  # what it can predict
    blend: Blend | None = None  # fitted to the present weights, once they are final

    def __init__(self, net: PreTrainedModel, tokenizer: WordTokenizer) -> None:
        super().__init__()
        self.net = net
        self.tokenizer = tokenizer
        self.family: Any = family_of(net.config, tokenizer.generative)

    @classmethod
    @abstractmethod
    def open(cls, name: str | Path, config: PreTrainedConfig, tokenizer: WordTokenizer) -> Self:
        """Read the weights of a folder or hub model, whose config and tokenizer are open."""

    def save(self, folder: Path) -> None:
        """Write the weights, the config, the tokenizers and any linear part into `folder`."""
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
        """Make this the task that the model is saved for, and record its `limit`."""
        self.task = task
        self.net.config.max_source_tokens = limit

    def inputs(self, sentences: Sentences) -> dict[str, Tensor]:
        """Encode sentences as `net` takes them, or for a model that writes, its `generate`."""
        return Source.of(self.tokenizer, sentences).inputs

    @property
    def phonetic(self) -> PhoneticChannel | None:
        return None

    def lacks(self, ability: Ability) -> str | None:
        """Why the model cannot do this, if it cannot."""
        if is_causal(self.net.config):
            return "it has no encoder, and a word sees only those before it"
        return None if self.family else "comix-pl does not know where it keeps its parts"

    def require(self, ability: Ability, stage: str) -> None:
        """Refuse the stage, with `Unfit`, if the model lacks this ability."""
        if reason := self.lacks(ability):
            raise Unfit(self.net.config.model_type, stage, reason)

    def require_mask(self, stage: str) -> None:
        """Refuse the stage if there is no mask token: a hidden word would look unknown."""
        tokenizer = self.tokenizer
        if tokenizer.subwords.mask_token_id is None and not tokenizer.special_tokens.sentinels:
            raise Unfit(self.net.config.model_type, stage, "its tokenizer has no mask token")

    def instruct(self, instruction: str, shots: Sequence[tuple[str, str]] = ()) -> None:
        """Tell a decoder-only model its task. Other models are left as they are.

        `shots` are solved examples: inputs with their answers.
        """
        config = self.net.config
        if is_causal(config):
            write_prompt(config, self.tokenizer, instruction, shots)
            writes = self.tokenizer.generative
            self.tokenizer.special_tokens = prompt_tokens(config, self.tokenizer, writes)

    @abstractmethod
    def states(self, encoded: Any) -> Tensor:
        """[batch, length, width], the last states of a source, given what `encode` made of it."""

    @abstractmethod
    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        """Cut the encoder and the decoder down to so many layers. None keeps all."""

    def set_dropout(self, hidden: float, inner: float) -> None:
        """Set every dropout rate in the model, and turn off the dropping of whole layers.

        Args:
            hidden: The rate for the states that pass from block to block.
            inner: The rate for attention weights and feed-forward activations.
        """
        for module in self.modules():
            module_rate = inner if _has_inner_dropout(module) else hidden
            for name, child in module.named_children():
                if isinstance(child, nn.Dropout):
                    child.p = hidden if name in _OUTER_DROPOUTS else module_rate
            # Other modules keep their rates as plain numbers.
            rates = {
                "activation_dropout": inner,
                "attention_dropout": inner,
                "layerdrop": 0.0,
                "dropout": module_rate,
            }
            for name, rate in rates.items():
                if isinstance(getattr(module, name, None), float):
                    setattr(module, name, rate)

    def _save_weights(self, folder: Path) -> None:
        self.net.save_pretrained(folder)

    def _keep_evenly_spaced(self, layers: Sequence[nn.Module], count: int) -> nn.ModuleList:
        """Return `count` of the layers, and drop the blend, which was fitted to all of them."""
        if self.phonetic:
            raise ComixError("a model with a phonetic channel cannot be cut to fewer layers")
        self.blend = None
        kept = torch.linspace(0, len(layers) - 1, count).round().int().tolist()
        return nn.ModuleList(layers[number] for number in kept)


def _has_inner_dropout(module: nn.Module) -> bool:
    """Whether it is T5's feed-forward block, or an attention that wraps no other attention."""
    class_name = type(module).__name__
    wraps_attention = any("Attention" in type(child).__name__ for child in module.children())
    return class_name.endswith("ActDense") or ("Attention" in class_name and not wraps_attention)


def auto_class(kind: str) -> Any:
    """The Auto class whose name ends in `kind`, such as `MaskedLM`. With "", `AutoModel`."""
    return getattr(transformers, f"AutoModelFor{kind}" if kind else "AutoModel")


@contextmanager
def quietly() -> Iterator[None]:
    """A context in which `transformers` logs no warnings."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


def read_weights(
    kind: str, name: str | Path, config: PreTrainedConfig, guided: bool = True
) -> tuple[PreTrainedModel, set[str]]:
    """Open a `transformers` model in fp32.

    Args:
        kind: The end of its Auto class's name.
        name: A folder, or a name on the hub.
        config: The model gets a copy of it.
        guided: Whether it gets the attention function that takes guidance.

    Returns:
        The model, and the names of the weights that its files lack.
    """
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
    """Refuse a model with missing weights, which `transformers` would fill in at random."""
    if lacking := sorted(missing):
        raise ComixError(f"{name} lacks weights, such as {lacking[0]}")
