"""An encoder-decoder with its tokenizers: what a model folder holds."""

from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from comix_pl.errors import ComixError
from comix_pl.models import FAMILIES
from comix_pl.models.codec import Codec
from comix_pl.models.encoder import encode_text
from comix_pl.models.family import Family
from comix_pl.models.guidance import Guidance
from comix_pl.models.phonetic import PhoneticChannel
from comix_pl.models.sounds import SoundTokenizer


class Seq2Seq(nn.Module):
    """`net` is a `transformers` model; `codec` makes its input."""

    def __init__(self, net: Any, codec: Codec) -> None:
        super().__init__()
        self.net, self.codec = net, codec
        self.family = _family(net.config)

    @classmethod
    def load(cls, name: str | Path, language: str) -> Self:
        """Open a folder or a hub model, which is to write in the matrix `language`."""
        try:
            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            family = _family(config)
            tokenizer = AutoTokenizer.from_pretrained(
                name, trust_remote_code=False, **family.tokenizer_options
            )
            net = AutoModelForSeq2SeqLM.from_pretrained(
                name, config=config, dtype=torch.float32, trust_remote_code=False
            )
            sounds = None
            if scheme := getattr(config, "phonetic_scheme", None):
                sounds = SoundTokenizer((Path(name) / SoundTokenizer.FILE).read_bytes(), scheme)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise ComixError(f"cannot open the model {name}: {error}") from error
        frame = family.frame(tokenizer, language)
        return cls(net, Codec(tokenizer, frame, config.vocab_size, sounds))

    def save(self, folder: Path) -> None:
        self.net.save_pretrained(folder)
        self.codec.tokenizer.save_pretrained(folder)
        if self.codec.sounds:
            (folder / SoundTokenizer.FILE).write_bytes(self.codec.sounds.proto)

    @property
    def phonetic(self) -> PhoneticChannel | None:
        return getattr(self.net.get_encoder(), "phonetic", None)

    def encode(self, ids: Tensor, present: Tensor, guidance: Guidance | None = None) -> Any:
        """The decoder's memory of `ids`, [batch, length]."""
        encoder = self.net.get_encoder()
        if self.phonetic:
            return encoder(ids, present, guidance)
        states = encode_text(
            self.family.blocks(encoder), encoder.embed_tokens(ids), present, guidance
        )
        return BaseModelOutput(last_hidden_state=states)

    def decode(self, ids: Tensor, memory: Any, present: Tensor, **cache: Any) -> Any:
        """Run the decoder on `ids`, without the output layer. `present` is the memory's mask."""
        return self.net.model(
            encoder_outputs=memory,
            attention_mask=present,
            decoder_input_ids=ids,
            use_cache=bool(cache),
            **cache,
        )

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        """Cut either stack down to so many evenly spaced layers."""
        for name, count in (("encoder", encoder), ("decoder", decoder)):
            stack = getattr(self.net.model, name)
            if count is None or count >= len(stack.layers):
                continue
            if self.phonetic:
                raise ComixError("a model with a phonetic channel cannot be cut to fewer layers")
            kept = torch.linspace(0, len(stack.layers) - 1, count).round().int().tolist()
            stack.layers = nn.ModuleList(stack.layers[number] for number in kept)
            setattr(self.net.config, f"{name}_layers", count)
            for number, layer in enumerate(stack.layers):
                for part in layer.modules():
                    if hasattr(part, "layer_idx"):  # its place in the key-value cache
                        part.layer_idx = number

    def set_dropout(self, hidden: float, inner: float) -> None:
        """`inner` is for attention weights and feed-forward activations."""
        for part in self.net.modules():
            if isinstance(getattr(part, "dropout", None), float):
                part.dropout = inner if hasattr(part, "q_proj") else hidden
            if hasattr(part, "activation_dropout"):
                part.activation_dropout = inner

    def set_decoding(self, **options: Any) -> None:
        """Replace the backbone's generation settings, which were meant for other tasks."""
        frame = self.codec.frame
        start, *forced = frame.target_prefix
        self.net.generation_config = GenerationConfig(
            decoder_start_token_id=start,
            forced_bos_token_id=forced[0] if forced else None,
            eos_token_id=frame.end,
            pad_token_id=frame.pad,
            max_length=self.net.config.max_position_embeddings,
            **options,
        )


def _family(config: Any) -> Family:
    family = FAMILIES.get(config.model_type.removeprefix("comix-"))
    if family is None:
        raise ComixError(
            f"{config.name_or_path} is a {config.model_type} model; "
            f"generation needs one of these families: {', '.join(FAMILIES)}"
        )
    if not config.tie_word_embeddings:
        raise ComixError(f"{config.name_or_path} must tie its input and output embeddings")
    return family
