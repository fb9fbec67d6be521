"""Cut a model whose layout is not known.

A classifier, tagger or answerer on any model that has such a head in `transformers`.

Encoder-decoders of no known family, and decoder-only models.
"""

import logging
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from transformers import LogitsProcessorList, NoRepeatNGramLogitsProcessor, PreTrainedConfig

from comix_pl.errors import ComixError
from comix_pl.models.encoder import Encoder
from comix_pl.models.family import is_causal, is_masked
from comix_pl.models.generator import Generator
from comix_pl.models.guidance import IMPLEMENTATION, AttentionInputs, Guidance
from comix_pl.models.heads import StockInputs
from comix_pl.models.model import Ability, quietly
from comix_pl.models.source import Source, moved
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.model import HeadConfig, Sentences
from comix_pl.prediction.search import Decoding

log = logging.getLogger(__name__)


def keep_first(root: nn.Module, config: PreTrainedConfig, count: int | None, name: str) -> None:
    """Keep the lowest layers of the stack in `root`, whose size is the config's `name`.

    Evenly spaced ones would not do, since a layer's place may decide what kind it is.
    """
    depth = getattr(config, name, None)
    if not count or (depth and count >= depth):
        return
    stacks = [m for m in root.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if len(stacks) != 1:
        log.warning("the layers of a %s model cannot be told apart, so all stay", config.model_type)
        return
    del stacks[0][count:]
    for key, value in list(vars(config).items()):
        if key in ("layer_types", "attention_window") and isinstance(value, list):
            setattr(config, key, value[:count])
    setattr(config, name, count)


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

        class CountedGuidance:
            def steer(self, inputs: AttentionInputs, scaling: float | None) -> AttentionInputs:
                calls.append(None)
                return inputs

        with quietly(), suppress(TypeError, ValueError), torch.no_grad():
            self.net.set_attn_implementation(IMPLEMENTATION)
            self.base(input_ids=ids, guidance=CountedGuidance())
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
