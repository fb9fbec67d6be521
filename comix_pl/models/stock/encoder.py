"""A classifier, tagger or answerer on any model that has such a head in `transformers`."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedConfig

from comix_pl.errors import ComixError
from comix_pl.models.encoder import Encoder
from comix_pl.models.family import is_causal, is_masked
from comix_pl.models.guidance import IMPLEMENTATION, Guidance
from comix_pl.models.heads import StockInputs
from comix_pl.models.model import Ability, quietly
from comix_pl.models.stock.layers import keep_first
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.model import HeadConfig


class StockEncoder(Encoder):
    """Encoding only readies the input, and each head then runs the whole model on it."""

    @staticmethod
    def kind(config: PreTrainedConfig) -> str:
        return "MaskedLM" if is_masked(config) else "CausalLM" if is_causal(config) else ""

    def encode(
        self,
        ids: Tensor,
        attention_mask: Tensor,
        guidance: Guidance | None = None,
        **extras: Tensor,
    ) -> StockInputs:
        extras.pop("wanted", None)
        inputs: StockInputs = {"attention_mask": attention_mask.long(), **extras}
        if guidance and guidance.acts_on_embeddings:
            return inputs | {"inputs_embeds": guidance.embed(self.base.get_input_embeddings()(ids))}
        return inputs | {"input_ids": ids} | ({"guidance": guidance} if guidance else {})

    def states(self, encoded: StockInputs) -> Tensor:
        return self.base(**encoded).last_hidden_state

    def word_logits(self, encoded: StockInputs, where: Tensor, vocabulary: Vocabulary) -> Tensor:
        self._start_head()
        return self.net(**encoded).logits[where]

    def lacks(self, ability: Ability) -> str | None:
        if is_causal(self.net.config) or ability == "phonetics":
            return super().lacks(ability)
        if not is_masked(self.net.config):
            return "`transformers` has no masked-language-model head for it"
        if ability == "guidance" and not self._takes_guidance:
            return "its attention ignores the function by which we guide it"
        return None

    @cached_property
    def _takes_guidance(self) -> bool:
        """Found by trial, since some models accept an attention function and never call it."""
        ids = torch.tensor([[self.tokenizer.special_tokens.mask] * 2], device=self.net.device)
        calls: list[None] = []

        class Counted(Guidance):
            def mix(self, *tensors: Any) -> list[Tensor]:
                calls.append(None)
                return list(tensors[:3])

        with quietly(), suppress(TypeError, ValueError), torch.no_grad():
            self.net.set_attn_implementation(IMPLEMENTATION)
            self.base(input_ids=ids, guidance=Counted(ids, "two_step"))
        return bool(calls)

    def set_heads(self, head_configs: Mapping[str, HeadConfig], main: str) -> None:
        super().set_heads(head_configs, main)
        self._check_padding()

    @torch.no_grad()
    def _check_padding(self) -> None:
        """Some models read padding, and their outputs would depend on the rest of the batch."""
        tokenizer, was_training = self.tokenizer, self.training
        source = tokenizer.source([tokenizer.word("a"), tokenizer.separator, tokenizer.word("b")])
        ids = torch.tensor([source + [tokenizer.special_tokens.pad] * 3], device=self.net.device)
        mask = torch.arange(ids.size(1), device=ids.device)[None] < len(source)
        head = self.eval().heads[self.main]
        plain = head(self.encode(ids[:, : len(source)], mask[:, : len(source)]))
        padded = head(self.encode(ids, mask))[:, : plain.size(1)]
        self.train(was_training)
        if not torch.allclose(plain, padded, atol=0.02 * float(plain.abs().max())):
            name = self.net.config.model_type
            raise ComixError(f"a {name} model's outputs change with padding. Name another BACKBONE")

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        if not self.net.config.is_encoder_decoder:
            keep_first(self.base, self.net.config, encoder or decoder, "num_hidden_layers")
