"""The base of the models that write text."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import Tensor
from torch.nn import functional
from transformers import GenerationConfig, PreTrainedConfig

from comix_pl.models.family import family_of
from comix_pl.models.guidance import Guidance
from comix_pl.models.model import Model, read_weights, require_weights
from comix_pl.models.source import Source, pad
from comix_pl.models.vocabulary import Vocabulary, WholeVocabulary
from comix_pl.prediction.model import Sentences
from comix_pl.prediction.search import Decoding
from comix_pl.prediction.tokenizer import Word, WordTokenizer


class Generator(Model):
    """A model that writes a target for a source: an encoder-decoder, or a decoder alone."""

    kind: ClassVar[str] = "Seq2SeqLM"  # the end of its Auto class's name

    @classmethod
    def open(cls, name: str | Path, config: PreTrainedConfig, tokenizer: WordTokenizer) -> Self:
        guided = bool(family_of(config, writes=True))
        net, missing = read_weights(cls.kind, name, config, guided)
        require_weights(name, missing - {"final_logits_bias"})  # zeros, which many files leave out
        return cls(net, tokenizer)

    @abstractmethod
    def encode(self, ids: Tensor, attention_mask: Tensor, guidance: Guidance | None = None) -> Any:
        """Make the memory that `target_logits` reads. Both tensors are [batch, length]."""

    @abstractmethod
    def target_logits(
        self,
        memory: Any,
        attention_mask: Tensor,
        ids: Tensor,
        where: Tensor,
        vocabulary: Vocabulary,
    ) -> Tensor:
        """Score the token that follows each flagged token of a target.

        Args:
            memory: What `encode` made of the source.
            attention_mask: [batch, source length], true where the source is not padding.
            ids: [batch, target length], the decoder's input.
            where: [batch, target length], the flags.
            vocabulary: The tokens that are scored.

        Returns:
            [flagged tokens, columns], the logits.
        """

    @torch.no_grad()
    def likelihoods(self, source: Sequence[Word], targets: Sentences) -> list[float]:
        """The log-probability of each target, with its end token, given the source."""
        device = self.net.device
        tokenizer = self.tokenizer
        rows = list(map(tokenizer.target, targets))
        ids = pad(rows, tokenizer.special_tokens.pad).to(device)
        places = torch.arange(1, ids.size(1), device=device)  # of the tokens that are predicted
        lengths = torch.tensor(list(map(len, rows)), device=device)
        where = (places >= len(tokenizer.special_tokens.target_prefix)) & (
            places < lengths[:, None]
        )
        sources = Source.of(tokenizer, [source] * len(rows)).to(device)
        with torch.autocast(device.type, enabled=False):  # as a loaded model would run
            memory = sources.encoded_by(self)
            vocabulary = WholeVocabulary(self.net)
            logits = self.target_logits(
                memory, sources.attention_mask, ids[:, :-1], where, vocabulary
            )
        losses = functional.cross_entropy(logits, ids[:, 1:][where], reduction="none")
        return [-float(row.sum()) for row in losses.split(where.sum(1).tolist())]

    @property
    def decoding(self) -> Decoding:
        """The search settings that the model is saved with."""
        settings = self.net.generation_config
        return Decoding(
            beams=settings.num_beams or 1,
            length_penalty=1.0 if settings.length_penalty is None else settings.length_penalty,
            no_repeat_ngram_size=settings.no_repeat_ngram_size or 0,
            copy_literals=getattr(self.net.config, "copy_literals", False),
        )

    def set_decoding(self, **options: object) -> None:
        """Replace the backbone's generation settings, which were meant for other tasks.

        `options` are those of a `GenerationConfig`.
        """
        special_tokens = self.tokenizer.special_tokens
        start, *forced = special_tokens.target_prefix
        self.net.generation_config = GenerationConfig(
            decoder_start_token_id=start,
            forced_bos_token_id=forced[0] if forced else None,
            eos_token_id=special_tokens.end,
            pad_token_id=special_tokens.pad,
            max_length=self.positions,
            **options,
        )
