"""An encoder-decoder of a known family."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from comix_pl.models.generator import Generator
from comix_pl.models.guidance import Guidance, additive, embedded, stock_forward
from comix_pl.models.source import Source
from comix_pl.models.vocabulary import Vocabulary, WholeVocabulary
from comix_pl.prediction.model import Sentences
from comix_pl.prediction.search import Decoding, Next, beam_search


class Seq2Seq(Generator):
    @property
    def phonetic(self) -> Any:
        return getattr(self.net.get_encoder(), "phonetic", None)

    def encode(self, ids: Tensor, attention_mask: Tensor, guidance: Guidance | None = None) -> Any:
        encoder = self.net.get_encoder()
        if self.phonetic:
            return encoder(ids, attention_mask, guidance)
        states = stock_forward(encoder, embedded(encoder, ids), attention_mask, guidance)
        return BaseModelOutput(last_hidden_state=states)

    def states(self, encoded: Any) -> Tensor:
        return encoded.last_hidden_state

    def decode(self, ids: Tensor, memory: Any, attention_mask: Tensor, **cache: Any) -> Any:
        """Run the decoder on `ids`, without the output layer. `attention_mask` is the memory's.

        The masks go in ready-made; `transformers` would make them, and wait for a GPU to do so.
        """
        dtype, seen = memory.last_hidden_state.dtype, None
        if (past := cache.get("cache")) is not None:  # one new token, which sees all the others
            seen = ids.new_zeros(len(ids), 1, 1, past.get_seq_length() + 1, dtype=dtype)
        mask = additive(attention_mask, dtype)
        if (gate := memory.get("key_bias")) is not None:
            mask = mask + gate[:, None, None]
        output = self.net.get_decoder()(
            input_ids=ids,
            attention_mask=seen,
            encoder_hidden_states=memory.last_hidden_state,
            encoder_attention_mask=mask,
            use_cache=bool(cache),
            **cache,
        )
        config = self.net.config
        if getattr(config, "scale_decoder_outputs", False):  # as the first T5s do
            output.last_hidden_state = output.last_hidden_state * config.d_model**-0.5
        return output

    def target_logits(
        self,
        memory: Any,
        attention_mask: Tensor,
        ids: Tensor,
        where: Tensor,
        vocabulary: Vocabulary,
    ) -> Tensor:
        return vocabulary.logits(self.decode(ids, memory, attention_mask).last_hidden_state[where])

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[list[int]]:
        return self.write_with([], sentences, limits, decoding)

    @torch.no_grad()
    def write_with(
        self,
        others: Sequence[tuple[Self, Sentences]],
        sentences: Sentences,
        limits: Sequence[int],
        decoding: Decoding,
    ) -> list[list[int]]:
        """Write as an ensemble: the `others`' logits are averaged in."""
        with torch.autocast(self.net.device.type, enabled=False):  # as a loaded model would run
            members = [_Member(model, sources) for model, sources in [(self, sentences), *others]]
            return beam_search(_Ensemble(members), self.tokenizer.special_tokens, limits, decoding)

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        stacks = self.net.get_encoder(), self.net.get_decoder()
        for stack, count, depth in zip(stacks, (encoder, decoder), self.family.depths, strict=True):
            if count is None or count >= len(layers := self.family.layers(stack)):
                continue
            stack.set_submodule(self.family.stack, kept := self._evenly(layers, count))
            if stack.config is not self.net.config:  # each of T5's has a copy
                stack.config.num_hidden_layers = count
            setattr(self.net.config, depth, count)
            for number, layer in enumerate(kept):
                for part in layer.modules():
                    if hasattr(part, "layer_idx"):  # its place in the key-value cache
                        vars(part).update(layer_idx=number)


class _Member:
    """One model's memory of the sources, and its cache, with a row per beam."""

    def __init__(self, model: Seq2Seq, sentences: Sentences) -> None:
        source = Source.of(model.tokenizer, sentences).to(model.net.device)
        self.model, self.attention_mask = model, source.attention_mask
        self.memory = source.encoded_by(model)
        self.cache: Any = None

    def logits(self, fresh: Tensor) -> Tensor:
        output = self.model.decode(fresh, self.memory, self.attention_mask, cache=self.cache)
        self.cache = output.cache
        return WholeVocabulary(self.model.net).logits(output.last_hidden_state[:, -1])

    def follow(self, origins: Tensor, same_sentences: bool) -> None:
        self.cache.self_attention_cache.reorder_cache(origins)
        if not same_sentences:
            self.cache.cross_attention_cache.reorder_cache(origins)
            self.memory = type(self.memory)(**{k: v[origins] for k, v in self.memory.items()})
            self.attention_mask = self.attention_mask[origins]


class _Ensemble:
    """The search's `Decoder`, for one model or more."""

    def __init__(self, members: Sequence[_Member]) -> None:
        self.members, model = members, members[0].model
        self.device, self.end = model.net.device, model.tokenizer.special_tokens.end

    def step(self, fresh: list[list[int]], count: int) -> list[Next]:
        ids = torch.tensor(fresh, device=self.device)
        first, *others = (member.logits(ids) for member in self.members)
        scores = (sum(others, first) / len(self.members)).log_softmax(-1)
        best, tokens = scores.topk(min(count, scores.size(1)))
        return list(map(Next, tokens.tolist(), best.tolist(), scores[:, self.end].tolist()))

    def follow(self, origins: list[int], same_sentences: bool) -> None:
        for member in self.members:
            member.follow(torch.tensor(origins, device=self.device), same_sentences)
