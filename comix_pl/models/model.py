"""A backbone with its tokenizers: what a model folder holds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
import transformers
from torch import nn
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedModel

from comix_pl.errors import ComixError
from comix_pl.models.extended import PREFIX
from comix_pl.models.guidance import IMPLEMENTATION
from comix_pl.models.linear.model import Blend
from comix_pl.models.phonetic.tokenizer import PhoneticTokenizer
from comix_pl.models.special_tokens import Languages
from comix_pl.models.tokenizer import WordTokenizer
from comix_pl.runs import RECORD, Run, find_damage
from comix_pl.text.preparation import TEXT_PREPARATION

_LEAST_USED = 0.9  # of the embedding rows by the tokenizer; some models have a few to spare


class Model(nn.Module, ABC):
    """`net` is a `transformers` language model; `tokenizer` makes its input."""

    families: ClassVar[Mapping[str, Any]]
    serves: ClassVar[str]
    predicts_words = True  # whether the language-model head has been trained
    languages: Languages  # what it was opened to read and to write
    task: str | None = None  # what it can predict
    blend: Blend | None = None  # fitted to the present weights, once they are final

    def __init__(self, net: PreTrainedModel, tokenizer: WordTokenizer) -> None:
        super().__init__()
        self.net, self.tokenizer = net, tokenizer
        self.family = self._family(net.config)

    @classmethod
    def load(
        cls, name: str | Path, languages: Languages, preparation: Sequence[str] = TEXT_PREPARATION
    ) -> Self:
        """Open a folder or a hub model, to read one of the `languages` and write the other."""
        with _opening(name):
            config, tokenizer = cls._config_and_tokenizer(name, languages)
            tokenizer.preparation = preparation
            model = cls._open(name, config, tokenizer)
        _check_weights(name, model)
        model.languages = languages
        if run := Run.find(str(name)):
            model.task, model.blend = run.task, Blend.find(Path(name))
        return model

    @classmethod
    def load_tokenizer(cls, name: str | Path, languages: Languages) -> WordTokenizer:
        """Only the tokenizers, without the weights."""
        with _opening(name):
            return cls._config_and_tokenizer(name, languages)[1]

    @classmethod
    def _config_and_tokenizer(
        cls, name: str | Path, languages: Languages
    ) -> tuple[PreTrainedConfig, WordTokenizer]:
        is_ours = Path(name, RECORD).is_file()
        if is_ours and (damage := find_damage(Path(name))):
            raise ComixError(f"{name} is damaged: {damage}")
        if is_ours and not Run.load(Path(name)).has_transformer:
            raise ComixError(f"{name} has a linear model, and no transformer to start from")
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        family = cls._family(config)
        subwords = AutoTokenizer.from_pretrained(
            name, trust_remote_code=False, **family.tokenizer_options
        )
        if len(subwords) <= len(subwords.get_added_vocab()) + 1:  # what is made without files
            raise ComixError(f"{name} lacks its tokenizer's files")
        rows, pieces = config.vocab_size, len(subwords)
        if not is_ours and not _LEAST_USED * rows <= pieces <= rows:
            raise ComixError(
                f"{name} has the tokenizer of another model: that has {pieces:,} pieces, and the "
                f"weights are for {rows:,}. Save the model's own tokenizer beside them"
            )
        phonetic = None
        if scheme := getattr(config, "phonetic_scheme", None):
            phonetic = PhoneticTokenizer((Path(name) / PhoneticTokenizer.FILE).read_bytes(), scheme)
        return config, WordTokenizer(
            subwords,
            family.special_tokens(subwords, languages),
            config.vocab_size,
            config.max_position_embeddings - family.unused_positions,
            phonetic,
        )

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
    @abstractmethod
    def phonetic(self) -> Any:
        """The phonetic channel, or None."""

    @abstractmethod
    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        """Cut either stack down to so many evenly spaced layers."""

    @abstractmethod
    def set_dropout(self, hidden: float, inner: float) -> None:
        """`inner` is for attention weights and feed-forward activations."""

    @classmethod
    @abstractmethod
    def _open(cls, name: str | Path, config: PreTrainedConfig, tokenizer: WordTokenizer) -> Self:
        """Read the weights."""

    def _save_weights(self, folder: Path) -> None:
        self.net.save_pretrained(folder)

    def _evenly(self, layers: Sequence[nn.Module], count: int) -> nn.ModuleList:
        if self.phonetic:
            raise ComixError("a model with a phonetic channel cannot be cut to fewer layers")
        self.blend = None
        kept = torch.linspace(0, len(layers) - 1, count).round().int().tolist()
        return nn.ModuleList(layers[number] for number in kept)

    @classmethod
    def _family(cls, config: PreTrainedConfig) -> Any:
        family = cls.families.get(config.model_type.removeprefix(PREFIX))
        if family is None:
            raise ComixError(
                f"{config.name_or_path} is a {config.model_type} model, but {cls.serves} need "
                f"one of these families: {', '.join(cls.families)}. Name another TASK or BACKBONE"
            )
        if not config.tie_word_embeddings:
            raise ComixError(f"{config.name_or_path} must tie its input and output embeddings")
        return family


def read_weights(
    kind: str, name: str | Path, config: PreTrainedConfig
) -> tuple[PreTrainedModel, set[str]]:
    """The `AutoModelFor` of this kind, and the weights that its files lack."""
    transformers.logging.disable_progress_bar()  # for a second's work, even in a log file
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # other heads' weights are expected
    try:
        net, report = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(
            name,
            config=deepcopy(config),
            dtype=torch.float32,
            attn_implementation=IMPLEMENTATION,
            trust_remote_code=False,
            output_loading_info=True,
        )
    finally:
        transformers.logging.set_verbosity(verbosity)
    return net, set(report["missing_keys"])


def require(name: str | Path, missing: Iterable[str]) -> None:
    """`transformers` would fill in with random weights."""
    if lacking := sorted(missing):
        raise ComixError(f"{name} lacks weights, such as {lacking[0]}")


def _check_weights(name: str | Path, model: nn.Module) -> None:
    """Zeros, as a broken copy leaves, show even in a folder that has no checksums."""
    for path, part in model.named_modules():
        if isinstance(part, nn.Linear) and "fusion" not in path and not part.weight.any():
            raise ComixError(f"{name} is damaged: the weights of {path} are all zero")


@contextmanager
def _opening(name: str | Path) -> Iterator[None]:
    try:
        yield
    except ComixError:
        raise
    except Exception as error:  # damaged files can raise nearly anything
        raise ComixError(f"cannot open the model {name}: {error}") from error
