"""An encoder-decoder of a known family, and its side of the beam search."""

from collections.abc import Sequence
from typing import Any, Self

import torch
from torch import Tensor
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput
from transformers.utils import ModelOutput

from comix_pl.models.generator import Generator
from comix_pl.models.guidance import Guidance, additive_mask, stock_forward, word_embeddings
from comix_pl.models.phonetic_channel import PhoneticChannel
from comix_pl.models.source import Source
from comix_pl.models.vocabulary import Vocabulary, WholeVocabulary
from comix_pl.prediction.model import Sentences
from comix_pl.prediction.search import Candidates, Decoding, Next, beam_search


class Seq2Seq(Generator):
    """Runs its encoder and decoder apart, so that guidance and a phonetic channel can enter."""

    @property
    def phonetic(self) -> PhoneticChannel | None:
        return getattr(self.net.get_encoder(), "phonetic", None)

    def encode(
        self, ids: Tensor, attention_mask: Tensor, guidance: Guidance | None = None
    ) -> BaseModelOutput:
        encoder = self.net.get_encoder()
        if self.phonetic:
            return encoder(ids, attention_mask, guidance)
        states = stock_forward(encoder, word_embeddings(encoder, ids), attention_mask, guidance)
        return BaseModelOutput(last_hidden_state=states)

    def states(self, encoded: BaseModelOutput) -> Tensor:
        return encoded.last_hidden_state

    def decode(
        self, ids: Tensor, memory: BaseModelOutput, attention_mask: Tensor, **caching: Any
    ) -> ModelOutput:
        """Run the decoder, without the output layer.

        The masks go in ready-made; `transformers` would make them, and wait for a GPU to do so.

        Args:
            ids: [batch, length], the decoder's input; after a cached step, one new token a row.
            memory: What `encode` made of the source.
            attention_mask: [batch, source length], true where the source is not padding.
            caching: To decode step by step, `cache=None` at first and then the last output's
                `cache`. Without that keyword, no cache is kept.

        Returns:
            The decoder's output, whose `last_hidden_state` is [batch, length, width].
        """
        dtype = memory.last_hidden_state.dtype
        cache = caching.get("cache")
        target_mask = None
        if cache is not None:  # the new token sees all the others
            target_mask = ids.new_zeros(len(ids), 1, 1, cache.get_seq_length() + 1, dtype=dtype)
        memory_mask = additive_mask(attention_mask, dtype)
        gate = memory.get("key_bias")
        if gate is not None:
            memory_mask = memory_mask + gate[:, None, None]
        output = self.net.get_decoder()(
            input_ids=ids,
            attention_mask=target_mask,
            encoder_hidden_states=memory.last_hidden_state,
            encoder_attention_mask=memory_mask,
            use_cache=bool(caching),
            **caching,
        )
        config = self.net.config
        if getattr(config, "scale_decoder_outputs", False):  # as the first T5s do
            output.last_hidden_state = output.last_hidden_state * config.d_model**-0.5
        return output

    def target_logits(
        self,
        memory: BaseModelOutput,
        attention_mask: Tensor,
        ids: Tensor,
        where: Tensor,
        vocabulary: Vocabulary,
    ) -> Tensor:
        states = self.decode(ids, memory, attention_mask).last_hidden_state
        return vocabulary.logits(states[where])

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[Candidates]:
        """The best targets for each source. They are made to end at its limit of tokens."""
        return self.write_with([], sentences, limits, decoding)

    @torch.no_grad()
    def write_with(
        self,
        others: Sequence[tuple[Self, Sentences]],
        sentences: Sentences,
        limits: Sequence[int],
        decoding: Decoding,
    ) -> list[Candidates]:
        """Write as an ensemble, with the mean of all the models' logits.

        Each of the `others` comes with the sentences as its tokenizer reads them.
        """
        with torch.autocast(self.net.device.type, enabled=False):  # as a loaded model would run
            members = [_Member(model, sources) for model, sources in [(self, sentences), *others]]
            return beam_search(_Ensemble(members), self.tokenizer.special_tokens, limits, decoding)

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        encoder_setting, decoder_setting = self.family.depths
        self._cut_stack(self.net.get_encoder(), encoder, encoder_setting)
        self._cut_stack(self.net.get_decoder(), decoder, decoder_setting)

    def _cut_stack(self, stack: PreTrainedModel, count: int | None, setting: str) -> None:
        """Keep `count` layers of the encoder or decoder, and put that in the config's `setting`."""
        if count is None:
            return
        layers = self.family.layers(stack)
        if count >= len(layers):
            return
        kept = self._keep_evenly_spaced(layers, count)
        stack.set_submodule(self.family.stack, kept)
        if stack.config is not self.net.config:  # each of T5's stacks has a copy
            stack.config.num_hidden_layers = count
        setattr(self.net.config, setting, count)
        for number, layer in enumerate(kept):
            for part in layer.modules():
                if hasattr(part, "layer_idx"):  # its place in the key-value cache
                    vars(part).update(layer_idx=number)


class _Member:
    """One model's memory of the sources, and its cache, with a row per beam."""

    def __init__(self, model: Seq2Seq, sentences: Sentences) -> None:
        source = Source.of(model.tokenizer, sentences).to(model.net.device)
        self.model = model
        self.attention_mask = source.attention_mask
        self.memory = source.encoded_by(model)
        self.cache: Any = None

    def logits(self, fresh: Tensor) -> Tensor:
        """Read each row's new tokens, [rows, length], and score the next: [rows, vocabulary]."""
        output = self.model.decode(fresh, self.memory, self.attention_mask, cache=self.cache)
        self.cache = output.cache
        return WholeVocabulary(self.model.net).logits(output.last_hidden_state[:, -1])

    def follow(self, origins: Tensor, same_sentences: bool) -> None:
        """Make each row a copy of the row in `origins`.

        If every row stays with the same sentence, the memory need not be copied.
        """
        self.cache.self_attention_cache.reorder_cache(origins)
        if not same_sentences:
            self.cache.cross_attention_cache.reorder_cache(origins)
            reordered = {name: tensor[origins] for name, tensor in self.memory.items()}
            self.memory = type(self.memory)(**reordered)
            self.attention_mask = self.attention_mask[origins]


class _Ensemble:
    """The `Decoder` of `prediction/search.py`, for one model or more."""

    def __init__(self, members: Sequence[_Member]) -> None:
        first_model = members[0].model
        self.members = members
        self.device = first_model.net.device
        self.end = first_model.tokenizer.special_tokens.end

    def step(self, fresh: list[list[int]], count: int) -> list[Next]:
        ids = torch.tensor(fresh, device=self.device)
        first_logits, *other_logits = (member.logits(ids) for member in self.members)
        mean_logits = sum(other_logits, start=first_logits) / len(self.members)
        scores = mean_logits.log_softmax(-1)  # [rows, vocabulary]
        top_scores, top_tokens = scores.topk(min(count, scores.size(1)))
        end_scores = scores[:, self.end]
        return list(map(Next, top_tokens.tolist(), top_scores.tolist(), end_scores.tolist()))

    def follow(self, origins: list[int], same_sentences: bool) -> None:
        for member in self.members:
            member.follow(torch.tensor(origins, device=self.device), same_sentences)
