"""Models of no known family, which run only through their whole `transformers` forward pass.

    StockEncoder   a classifier, tagger or answerer, on any model that has such a head
    StockSeq2Seq   an encoder-decoder that writes
    CausalLM       a decoder-only model that writes

`family.py` says what a known family gains over these.
"""

import logging
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import torch
from torch import Tensor, nn
from transformers import LogitsProcessorList, NoRepeatNGramLogitsProcessor, PreTrainedConfig

from comix_pl.errors import ComixError
from comix_pl.models.encoder import Encoder
from comix_pl.models.family import is_causal, is_masked_lm
from comix_pl.models.generator import Generator
from comix_pl.models.guidance import IMPLEMENTATION, AttentionInputs, Guidance
from comix_pl.models.heads import StockInputs
from comix_pl.models.model import Ability, quietly
from comix_pl.models.source import Source, moved
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.model import HeadConfig, Sentences
from comix_pl.prediction.search import Candidates, Decoding

log = logging.getLogger(__name__)

# Where a decoder-only model's config keeps its `no_repeat_ngram_size`, out of sight of `generate`.
_NO_REPEAT = "target_no_repeat_ngram_size"
_PER_LAYER_SETTINGS = ("layer_types", "attention_window")  # which may be lists in a config
_PADDING_TOLERANCE = 0.02  # how far padding may move a logit, as a share of the largest


class StockEncoder(Encoder):
    """A model that labels text. `encode` only readies the input; a head runs the whole model."""

    @staticmethod
    def kind(config: PreTrainedConfig) -> str:
        if is_masked_lm(config):
            return "MaskedLM"
        return "CausalLM" if is_causal(config) else ""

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
            inputs["inputs_embeds"] = guidance.embed(self.base.get_input_embeddings()(ids))
            return inputs
        inputs["input_ids"] = ids
        if guidance:
            inputs["guidance"] = guidance
        return inputs

    def states(self, encoded: StockInputs) -> Tensor:
        return self.base(**encoded).last_hidden_state

    def word_logits(self, encoded: StockInputs, where: Tensor, vocabulary: Vocabulary) -> Tensor:
        self._start_mlm_head()
        return self.net(**encoded).logits[where]

    def lacks(self, ability: Ability) -> str | None:
        if is_causal(self.net.config) or ability == "phonetics":
            return super().lacks(ability)
        if not is_masked_lm(self.net.config):
            return "`transformers` has no masked-language-model head for it"
        if ability == "guidance" and not self._takes_guidance:
            return "its attention ignores the function by which we guide it"
        return None

    @cached_property
    def _takes_guidance(self) -> bool:
        """Try whether guidance arrives: a model may accept our attention and never call it."""
        ids = torch.tensor([[self.tokenizer.special_tokens.mask] * 2], device=self.net.device)
        probe = _GuidanceProbe()
        with quietly(), suppress(TypeError, ValueError), torch.no_grad():
            self.net.set_attn_implementation(IMPLEMENTATION)
            self.base(input_ids=ids, guidance=probe)
        return probe.was_called

    def set_heads(self, head_configs: Mapping[str, HeadConfig], main: str) -> None:
        super().set_heads(head_configs, main)
        self._check_padding()

    @torch.no_grad()
    def _check_padding(self) -> None:
        """Refuse a model that reads padding: its outputs would depend on the rest of the batch."""
        tokenizer = self.tokenizer
        source = tokenizer.source([tokenizer.word("a"), tokenizer.separator, tokenizer.word("b")])
        length = len(source)
        ids = torch.tensor([source + [tokenizer.special_tokens.pad] * 3], device=self.net.device)
        attention_mask = torch.arange(ids.size(1), device=ids.device)[None] < length

        was_training = self.training
        self.eval()
        head = self.heads[self.main]
        unpadded = head(self.encode(ids[:, :length], attention_mask[:, :length]))
        padded = head(self.encode(ids, attention_mask))[:, : unpadded.size(1)]
        self.train(was_training)
        tolerance = _PADDING_TOLERANCE * float(unpadded.abs().max())
        if not torch.allclose(unpadded, padded, atol=tolerance):
            name = self.net.config.model_type
            raise ComixError(f"a {name} model's outputs change with padding. Name another BACKBONE")

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        if not self.net.config.is_encoder_decoder:
            _keep_lowest_layers(self.base, self.net.config, encoder or decoder, "num_hidden_layers")


class _GuidanceProbe:
    """Guidance that changes nothing, and notes whether a layer called it."""

    was_called = False

    def steer(self, inputs: AttentionInputs, scaling: float | None) -> AttentionInputs:
        self.was_called = True
        return inputs


class StockGenerator(Generator):
    """A model that writes with the `generate` of `transformers`.

    Its memory of a source is the source's ids, which the forward pass reads with the target.
    """

    def encode(
        self, ids: Tensor, attention_mask: Tensor, guidance: Guidance | None = None
    ) -> Tensor:
        return ids

    @torch.no_grad()
    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[Candidates]:
        """The best targets for each source. They are made to end at its limit of tokens."""
        device = self.net.device
        end = self.tokenizer.special_tokens.end
        inputs = moved(self.inputs(sentences), device)
        target_start = self._target_start(inputs["input_ids"])
        limit_by_beam = torch.tensor(limits, device=device).repeat_interleave(decoding.beams)

        def constrain(rows: Tensor, scores: Tensor) -> Tensor:
            """Ban repeated n-grams within a target, and all but the end once it is at its limit."""
            targets = rows[:, target_start:]  # [beams, length]
            if ngram_size := decoding.no_repeat_ngram_size:
                scores = NoRepeatNGramLogitsProcessor(ngram_size)(targets, scores)
            is_at_limit = targets.size(1) >= limit_by_beam  # [beams]
            goes_on = torch.arange(scores.size(1), device=scores.device) != end  # [vocabulary]
            return scores.masked_fill(is_at_limit[:, None] & goes_on, -torch.inf)

        with torch.autocast(device.type, enabled=False):  # as a loaded model would run
            rows = self.net.generate(
                **inputs,
                num_beams=decoding.beams,
                num_return_sequences=decoding.beams,
                no_repeat_ngram_size=0,
                max_length=target_start + max(limits) + 1,
                logits_processor=LogitsProcessorList([constrain]),
            )
        return rows[:, target_start:].unflatten(0, (-1, decoding.beams)).tolist()

    @abstractmethod
    def _target_start(self, ids: Tensor) -> int:
        """How many tokens `generate` returns before the target, given its input."""


class StockSeq2Seq(StockGenerator):
    """An encoder-decoder of no known family."""

    def states(self, encoded: Tensor) -> Tensor:
        return self.net.get_encoder()(encoded).last_hidden_state

    def target_logits(
        self,
        memory: Tensor,
        attention_mask: Tensor,
        ids: Tensor,
        where: Tensor,
        vocabulary: Vocabulary,
    ) -> Tensor:
        inputs = {"input_ids": memory, "attention_mask": attention_mask.long()}
        return self.net(**inputs, decoder_input_ids=ids, use_cache=False).logits[where]

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        net = self.net
        _keep_lowest_layers(net.get_encoder(), net.config, encoder, "encoder_layers")
        _keep_lowest_layers(net.get_decoder(), net.config, decoder, "decoder_layers")

    def _target_start(self, ids: Tensor) -> int:
        return 0


class CausalLM(StockGenerator):
    """A decoder-only model. It reads the prompted source and then the target, which is scored."""

    kind = "CausalLM"

    def states(self, encoded: Tensor) -> Tensor:
        return self.net.base_model(encoded).last_hidden_state

    def target_logits(
        self,
        memory: Tensor,
        attention_mask: Tensor,
        ids: Tensor,
        where: Tensor,
        vocabulary: Vocabulary,
    ) -> Tensor:
        inputs = _source_then_target(memory, attention_mask, ids)
        positions = (inputs["attention_mask"].cumsum(1) - 1).clamp(min=0)
        output = self.net(
            **inputs, position_ids=positions, use_cache=False, logits_to_keep=ids.size(1)
        )
        return output.logits[:, -ids.size(1) :][where]

    def inputs(self, sentences: Sentences) -> dict[str, Tensor]:
        source = Source.of(self.tokenizer, sentences)
        start = torch.tensor(self.tokenizer.special_tokens.target_prefix).repeat(len(sentences), 1)
        return _source_then_target(source.ids, source.attention_mask, start)

    @property
    def decoding(self) -> Decoding:
        size = getattr(self.net.config, _NO_REPEAT, 0)
        return replace(super().decoding, no_repeat_ngram_size=size)

    def set_decoding(self, **options: object) -> None:
        """Store the settings, with `no_repeat_ngram_size` kept apart for `write` to apply.

        `generate` would count the source's n-grams too, and so forbid copying a name.
        """
        setattr(self.net.config, _NO_REPEAT, options.pop("no_repeat_ngram_size", 0))
        super().set_decoding(**options)

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        _keep_lowest_layers(self.net, self.net.config, decoder, "num_hidden_layers")

    def _target_start(self, ids: Tensor) -> int:
        return ids.size(1) - len(self.tokenizer.special_tokens.target_prefix)


def _source_then_target(
    source: Tensor, attention_mask: Tensor, target: Tensor
) -> dict[str, Tensor]:
    """Join each source to its target, with the source's padding moved to the front.

    Returns:
        The `input_ids` and the `attention_mask`, both [batch, source length + target length].
    """
    mask, order = attention_mask.long().sort(dim=1, stable=True)
    return {
        "input_ids": torch.cat([source.gather(1, order), target], 1),
        "attention_mask": torch.cat([mask, torch.ones_like(target)], 1),
    }


def _keep_lowest_layers(
    root: nn.Module, config: PreTrainedConfig, count: int | None, setting: str
) -> None:
    """Cut a stack of layers down to its lowest `count`, in a model whose layout is not known.

    The stack is the list in `root` that is as long as the config's `setting` says. Evenly spaced
    layers would not do, since a layer's place may decide what kind it is.
    """
    depth = getattr(config, setting, None)
    if not count or (depth and count >= depth):
        return
    module_lists = [module for module in root.modules() if isinstance(module, nn.ModuleList)]
    stacks = [modules for modules in module_lists if len(modules) == depth]
    if len(stacks) != 1:
        log.warning("the layers of a %s model cannot be told apart, so all stay", config.model_type)
        return
    del stacks[0][count:]
    for name, value in list(vars(config).items()):
        if name in _PER_LAYER_SETTINGS and isinstance(value, list):
            setattr(config, name, value[:count])
    setattr(config, setting, count)
