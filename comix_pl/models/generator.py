"""The base of the models that write text."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

from torch import Tensor
from transformers import GenerationConfig, PreTrainedConfig

from comix_pl.models.family import family_of
from comix_pl.models.guidance import Guidance
from comix_pl.models.model import Model, read_weights, require_weights
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.search import Decoding
from comix_pl.prediction.tokenizer import WordTokenizer


class Generator(Model):
    kind: ClassVar[str] = "Seq2SeqLM"  # the end of its Auto class's name

    @classmethod
    def open(cls, name: str | Path, config: PreTrainedConfig, tokenizer: WordTokenizer) -> Self:
        net, missing = read_weights(cls.kind, name, config, bool(family_of(config, True)))
        require_weights(name, missing - {"final_logits_bias"})  # zeros, which many files leave out
        return cls(net, tokenizer)

    @abstractmethod
    def encode(self, ids: Tensor, attention_mask: Tensor, guidance: Guidance | None = None) -> Any:
        """The decoder's memory of `ids`, [batch, length]."""

    @abstractmethod
    def target_logits(
        self,
        memory: Any,
        attention_mask: Tensor,
        ids: Tensor,
        where: Tensor,
        vocabulary: Vocabulary,
    ) -> Tensor:
        """[tokens, columns], for the token after each of the target `ids` in the mask `where`."""

    @property
    def decoding(self) -> Decoding:
        settings = self.net.generation_config
        return Decoding(
            settings.num_beams or 1,
            1.0 if settings.length_penalty is None else settings.length_penalty,
            settings.no_repeat_ngram_size or 0,
            getattr(self.net.config, "copy_literals", False),
        )

    def set_decoding(self, **options: object) -> None:
        """Replace the backbone's generation settings, which were meant for other tasks."""
        frame = self.tokenizer.special_tokens
        start, *forced = frame.target_prefix
        self.net.generation_config = GenerationConfig(
            decoder_start_token_id=start,
            forced_bos_token_id=forced[0] if forced else None,
            eos_token_id=frame.end,
            pad_token_id=frame.pad,
            max_length=self.positions,
            **options,
        )
