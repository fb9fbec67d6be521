"""An encoder-decoder."""

from pathlib import Path
from typing import Any, Self

from torch import Tensor
from transformers import GenerationConfig, PreTrainedConfig
from transformers.modeling_outputs import BaseModelOutput

from comix_pl.models.family import SEQ2SEQ_FAMILIES
from comix_pl.models.guidance import Guidance, additive, stock_forward
from comix_pl.models.model import Model, read_weights, require
from comix_pl.models.tokenizer import WordTokenizer


class Seq2Seq(Model):
    families = SEQ2SEQ_FAMILIES
    serves = "translation and summarization"

    @property
    def phonetic(self) -> Any:
        return getattr(self.net.get_encoder(), "phonetic", None)

    def encode(self, ids: Tensor, attention_mask: Tensor, guidance: Guidance | None = None) -> Any:
        """The decoder's memory of `ids`, [batch, length]."""
        encoder = self.net.get_encoder()
        if self.phonetic:
            return encoder(ids, attention_mask, guidance)
        states = stock_forward(encoder, encoder.embed_tokens(ids), attention_mask, guidance)
        return BaseModelOutput(last_hidden_state=states)

    def decode(self, ids: Tensor, memory: Any, attention_mask: Tensor, **cache: Any) -> Any:
        """Run the decoder on `ids`, without the output layer. `attention_mask` is the memory's.

        The masks go in ready-made; `transformers` would make them, and wait for a GPU to do so.
        """
        dtype, seen = memory.last_hidden_state.dtype, None
        if (past := cache.get("cache")) is not None:  # one new token, which sees all the others
            seen = ids.new_zeros(len(ids), 1, 1, past.get_seq_length() + 1, dtype=dtype)
        return self.net.model(
            encoder_outputs=memory,
            attention_mask=additive(attention_mask, dtype),
            decoder_input_ids=ids,
            decoder_attention_mask=seen,
            use_cache=bool(cache),
            **cache,
        )

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        for name, count in (("encoder", encoder), ("decoder", decoder)):
            stack = getattr(self.net.model, name)
            if count is None or count >= len(stack.layers):
                continue
            stack.layers = self._evenly(stack.layers, count)
            setattr(self.net.config, f"{name}_layers", count)
            for number, layer in enumerate(stack.layers):
                for part in layer.modules():
                    if hasattr(part, "layer_idx"):  # its place in the key-value cache
                        part.layer_idx = number

    def set_dropout(self, hidden: float, inner: float) -> None:
        for part in self.net.modules():
            if isinstance(getattr(part, "dropout", None), float):
                part.dropout = inner if hasattr(part, "q_proj") else hidden
            if hasattr(part, "activation_dropout"):
                part.activation_dropout = inner

    def set_decoding(self, **options: object) -> None:
        """Replace the backbone's generation settings, which were meant for other tasks."""
        frame = self.tokenizer.special_tokens
        start, *forced = frame.target_prefix
        self.net.generation_config = GenerationConfig(
            decoder_start_token_id=start,
            forced_bos_token_id=forced[0] if forced else None,
            eos_token_id=frame.end,
            pad_token_id=frame.pad,
            max_length=self.net.config.max_position_embeddings,
            **options,
        )

    @classmethod
    def _open(cls, name: str | Path, config: PreTrainedConfig, tokenizer: WordTokenizer) -> Self:
        net, missing = read_weights("Seq2SeqLM", name, config)
        require(name, missing - {"final_logits_bias"})  # zeros, which many checkpoints leave out
        return cls(net, tokenizer)
