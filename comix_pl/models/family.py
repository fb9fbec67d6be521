"""The backbone families: a row each, saying where a stock model keeps its parts.

A model needs a row only for the phonetic channel, a CRF, our shortcuts, and if it has a decoder,
for guidance. Any other runs through the classes of `stock.py`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import transformers
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

from comix_pl.errors import ComixError
from comix_pl.prediction.special_tokens import (
    Languages,
    SpecialTokens,
    bart_tokens,
    encoder_tokens,
    m2m_tokens,
    marian_tokens,
    mbart_tokens,
    t5_tokens,
)

PREFIX = "comix-"  # of the model type, where `transformers` alone cannot open the model
# With a prefix space, a word has the same pieces wherever it stands.
_PREFIX_SPACE = {"add_prefix_space": True}


@dataclass(frozen=True, kw_only=True)
class Family:
    """Where the stock models of one architecture keep their parts.

    Paths are those of `nn.Module.get_submodule`.

    Attributes:
        prefix: What the family's class names begin with in `transformers`.
        stack: The path from the encoder to its list of layers.
        attention: A layer's modules that make up its self-attention, with the norm.
        special_tokens: Given a tokenizer and the languages, the special tokens around a text.
        tokenizer_options: What `AutoTokenizer.from_pretrained` is given.
        repeats: Whether the stack is one layer, which is run again and again.
        unused_positions: How many position embeddings no token gets.
        position_bias: The path to the attention that holds relative positions, in the first layer.
    """

    prefix: str
    stack: str
    attention: tuple[str, ...]
    special_tokens: Callable[[PreTrainedTokenizerBase, Languages], SpecialTokens]
    tokenizer_options: Mapping[str, bool] = field(default_factory=dict)
    repeats: bool = False
    unused_positions: int = 0
    position_bias: str | None = None

    def layers(self, encoder: PreTrainedModel) -> list[nn.Module]:
        """The layers of an encoder or decoder, in the order in which they run."""
        layers = list(encoder.get_submodule(self.stack))
        if not self.repeats:
            return layers
        if len(layers) > 1 or encoder.config.num_hidden_groups > 1:
            raise ComixError("an ALBERT model must have one group of one shared layer")
        return layers * encoder.config.num_hidden_layers


@dataclass(frozen=True, kw_only=True)
class Seq2SeqFamily(Family):
    """A family of encoder-decoders.

    Attributes:
        classes: What follows `prefix` in the names of the whole model's class and its encoder's.
        depths: The config's names for how many layers the encoder and the decoder have.
    """

    classes: tuple[str, str] = ("ForConditionalGeneration", "Encoder")
    depths: tuple[str, str] = ("encoder_layers", "decoder_layers")


@dataclass(frozen=True, kw_only=True)
class EncoderFamily(Family):
    """A family of encoders that have no decoder.

    Attributes:
        feed_forward: The paths from a layer to the two linear layers of its feed-forward block.
        transform: Given a masked language model and states, its head up to the tied embeddings.
        pools: Whether a sequence classifier reads the base model's pooler.
        classify: Given a sequence classifier and states, its logits.
    """

    special_tokens: Callable[[PreTrainedTokenizerBase, Languages], SpecialTokens] = encoder_tokens
    feed_forward: tuple[str, str]
    transform: Callable[[PreTrainedModel, Tensor], Tensor]
    pools: bool = False
    classify: Callable[[PreTrainedModel, Tensor], Tensor]


_BART = Seq2SeqFamily(
    prefix="Bart",
    stack="layers",
    attention=("self_attn", "self_attn_layer_norm"),
    special_tokens=bart_tokens,
    tokenizer_options=_PREFIX_SPACE,
)
_T5 = Seq2SeqFamily(
    prefix="T5",
    stack="block",
    attention=("layer.0",),
    position_bias="layer.0.SelfAttention",
    special_tokens=t5_tokens,
    classes=("ForConditionalGeneration", "Stack"),
    depths=("num_layers", "num_decoder_layers"),
)
SEQ2SEQ_FAMILIES = {
    "bart": _BART,
    "mbart": replace(
        _BART,
        prefix="MBart",
        special_tokens=mbart_tokens,
        # Without these, IndicBART's tokenizer strips vowel signs and capitals.
        tokenizer_options={"keep_accents": True, "do_lower_case": False},
    ),
    "m2m_100": replace(_BART, prefix="M2M100", special_tokens=m2m_tokens, tokenizer_options={}),
    "marian": replace(
        _BART,
        prefix="Marian",
        special_tokens=marian_tokens,
        tokenizer_options={},
        classes=("MTModel", "Encoder"),
    ),
    "t5": _T5,
    "mt5": replace(_T5, prefix="MT5"),
}


def _roberta_transform(net: PreTrainedModel, states: Tensor) -> Tensor:
    head = net.lm_head
    return head.layer_norm(functional.gelu(head.dense(states)))


def _albert_transform(net: PreTrainedModel, states: Tensor) -> Tensor:
    head = net.predictions
    return head.LayerNorm(head.activation(head.dense(states)))


def _albert_classify(net: PreTrainedModel, states: Tensor) -> Tensor:
    pooled = net.albert.pooler(states[:, 0]).tanh()
    return net.classifier(net.dropout(pooled))


def _distilbert_transform(net: PreTrainedModel, states: Tensor) -> Tensor:
    return net.vocab_layer_norm(net.activation(net.vocab_transform(states)))


def _distilbert_classify(net: PreTrainedModel, states: Tensor) -> Tensor:
    pooled = net.pre_classifier(states[:, 0]).relu()
    return net.classifier(net.dropout(pooled))


_BERT = EncoderFamily(
    prefix="Bert",
    stack="encoder.layer",
    attention=("attention",),
    feed_forward=("intermediate.dense", "output.dense"),
    transform=lambda net, states: net.cls.predictions.transform(states),
    pools=True,
    classify=lambda net, states: net.classifier(net.dropout(net.bert.pooler(states))),
)
_ROBERTA = replace(
    _BERT,
    prefix="Roberta",
    tokenizer_options=_PREFIX_SPACE,
    transform=_roberta_transform,
    classify=lambda net, states: net.classifier(states),
    pools=False,
    unused_positions=2,
)
ENCODER_FAMILIES = {
    "albert": EncoderFamily(
        prefix="Albert",
        stack="encoder.albert_layer_groups.0.albert_layers",
        repeats=True,
        pools=True,
        attention=("attention",),
        feed_forward=("ffn", "ffn_output"),
        tokenizer_options={"keep_accents": True},  # or IndicBERT's strips vowel signs
        transform=_albert_transform,
        classify=_albert_classify,
    ),
    "bert": _BERT,
    "distilbert": EncoderFamily(
        prefix="DistilBert",
        stack="transformer.layer",
        attention=("attention", "sa_layer_norm"),
        feed_forward=("ffn.lin1", "ffn.lin2"),
        transform=_distilbert_transform,
        classify=_distilbert_classify,
    ),
    "roberta": _ROBERTA,
    "xlm-roberta": replace(_ROBERTA, prefix="XLMRoberta"),
}


def family_of(config: PreTrainedConfig, writes: bool) -> Family | None:
    """Look a model up among the encoder-decoders if it `writes`, and else among the encoders."""
    families: Mapping[str, Family] = SEQ2SEQ_FAMILIES if writes else ENCODER_FAMILIES
    return families.get(config.model_type.removeprefix(PREFIX))


def is_masked_lm(config: PreTrainedConfig) -> bool:
    """Whether it is an encoder that `transformers` has a masked-language-model head for."""
    return (
        type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not config.is_encoder_decoder
    )


def is_causal(config: PreTrainedConfig) -> bool:
    """Whether it is a decoder-only model. Many others have a causal form as well."""
    if config.is_encoder_decoder or family_of(config, writes=False) or is_masked_lm(config):
        return False
    return type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
