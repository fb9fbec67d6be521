"""Encoder-decoders of no known family, and decoder-only models."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from transformers import LogitsProcessorList, NoRepeatNGramLogitsProcessor

from comix_pl.models.generator import Generator
from comix_pl.models.guidance import Guidance
from comix_pl.models.source import Source, moved
from comix_pl.models.stock.layers import keep_first
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.model import Sentences
from comix_pl.prediction.search import Decoding

_NO_REPEAT = "target_no_repeat_ngram_size"


class StockGenerator(Generator):
    """Its memory of a source is the source itself, which the forward pass reads with the target."""

    def encode(self, ids: Tensor, attention_mask: Tensor, guidance: Guidance | None = None) -> Any:
        return ids

    @torch.no_grad()
    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[list[int]]:
        device, end = self.net.device, self.tokenizer.special_tokens.end
        inputs = moved(self.inputs(sentences), device)
        before = self._prefix_length(inputs["input_ids"])
        most = torch.tensor(limits, device=device).repeat_interleave(decoding.beams)

        def constrain(rows: Tensor, scores: Tensor) -> Tensor:
            if size := decoding.no_repeat_ngram_size:
                scores = NoRepeatNGramLogitsProcessor(size)(rows[:, before:], scores)
            others = torch.arange(scores.size(1), device=scores.device) != end
            return scores.masked_fill((rows.size(1) - before >= most)[:, None] & others, -torch.inf)

        with torch.autocast(device.type, enabled=False):  # as a loaded model would run
            rows = self.net.generate(
                **inputs,
                num_beams=decoding.beams,
                num_return_sequences=decoding.rank + 1,
                no_repeat_ngram_size=0,
                max_length=before + max(limits) + 1,
                logits_processor=LogitsProcessorList([constrain]),
            )
        return rows[decoding.rank :: decoding.rank + 1, before:].tolist()

    @abstractmethod
    def _prefix_length(self, ids: Tensor) -> int:
        """How many tokens `generate` returns before the target, given its input."""


class StockSeq2Seq(StockGenerator):
    def states(self, encoded: Tensor) -> Tensor:
        return self.net.get_encoder()(encoded).last_hidden_state

    def target_logits(
        self,
        memory: Any,
        attention_mask: Tensor,
        ids: Tensor,
        where: Tensor,
        vocabulary: Vocabulary,
    ) -> Tensor:
        inputs = {"input_ids": memory, "attention_mask": attention_mask.long()}
        return self.net(**inputs, decoder_input_ids=ids, use_cache=False).logits[where]

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        net = self.net
        keep_first(net.get_encoder(), net.config, encoder, "encoder_layers")
        keep_first(net.get_decoder(), net.config, decoder, "decoder_layers")

    def _prefix_length(self, ids: Tensor) -> int:
        return 0


class CausalLM(StockGenerator):
    """The source, with its prompt, stands before the target. Only the target is scored."""

    kind = "CausalLM"

    def states(self, encoded: Tensor) -> Tensor:
        return self.net.base_model(encoded).last_hidden_state

    def target_logits(
        self,
        memory: Any,
        attention_mask: Tensor,
        ids: Tensor,
        where: Tensor,
        vocabulary: Vocabulary,
    ) -> Tensor:
        inputs = _joined(memory, attention_mask, ids)
        positions = (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0)
        output = self.net(
            **inputs, position_ids=positions, use_cache=False, logits_to_keep=ids.size(1)
        )
        return output.logits[:, -ids.size(1) :][where]

    def inputs(self, sentences: Sentences) -> dict[str, Tensor]:
        source = Source.of(self.tokenizer, sentences)
        start = torch.tensor(self.tokenizer.special_tokens.target_prefix).repeat(len(sentences), 1)
        return _joined(source.ids, source.attention_mask, start)

    @property
    def decoding(self) -> Decoding:
        size = getattr(self.net.config, _NO_REPEAT, 0)
        return replace(super().decoding, no_repeat_ngram_size=size)

    def set_decoding(self, **options: object) -> None:
        """`generate` would count the source's n-grams too, and so forbid copying a name."""
        setattr(self.net.config, _NO_REPEAT, options.pop("no_repeat_ngram_size", 0))
        super().set_decoding(**options)

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        keep_first(self.net, self.net.config, decoder, "num_hidden_layers")

    def _prefix_length(self, ids: Tensor) -> int:
        return ids.size(1) - len(self.tokenizer.special_tokens.target_prefix)


def _joined(source: Tensor, attention_mask: Tensor, target: Tensor) -> dict[str, Tensor]:
    """Each source with its padding moved to the front, and then its target."""
    mask, order = attention_mask.long().sort(dim=1, stable=True)
    return {
        "input_ids": torch.cat([source.gather(1, order), target], 1),
        "attention_mask": torch.cat([mask, torch.ones_like(target)], 1),
    }
