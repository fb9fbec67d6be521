"""The special tokens that each family of backbones wants around a text."""

import re
from dataclasses import dataclass

from transformers import PreTrainedTokenizerBase

from comix_pl.errors import ComixError

Languages = tuple[str, str]  # the source's and the target's


@dataclass(frozen=True)
class SpecialTokens:
    """The special token ids around a backbone's input and output.

    Attributes:
        target_prefix: Empty for a model that has no decoder.
        separators: How many `end` tokens stand between two sentences.
        segments: Whether the model is told which of two sentences a token is in.
    """

    source_prefix: tuple[int, ...]
    source_suffix: tuple[int, ...]
    target_prefix: tuple[int, ...]
    end: int
    pad: int
    mask: int
    separators: int = 1
    segments: bool = False


def encoder_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    start, end, mask = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.mask_token_id
    if None in (start, end, mask):
        raise ComixError(f"{tokenizer.name_or_path} lacks a start, separator or mask token")
    separators = tokenizer.num_special_tokens_to_add(pair=True) - 2
    segments = "token_type_ids" in tokenizer.model_input_names
    return SpecialTokens(
        (start,), (end,), (), end, tokenizer.pad_token_id, mask, separators, segments
    )


def bart_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    start, end = tokenizer.bos_token_id, tokenizer.eos_token_id
    pad, mask = tokenizer.pad_token_id, tokenizer.mask_token_id
    return SpecialTokens((start,), (end,), (end, start), end, pad, mask)


def mbart_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    """mBART, mBART-50 and IndicBART each put their language tags in another place."""
    vocabulary = tokenizer.get_vocab()

    def tag(code: str) -> int:
        for token in vocabulary:
            if re.fullmatch(rf"<2{code}>|{code}_[A-Z][A-Z]", token):
                return vocabulary[token]
        raise ComixError(f"{tokenizer.name_or_path} has no language tag for {code!r}")

    if not {"</s>", "<pad>"} <= vocabulary.keys():
        raise ComixError(f"{tokenizer.name_or_path} lacks the token </s> or <pad>")
    # By name, because IndicBART's tokenizer calls [SEP] its end token while the model uses </s>.
    end, pad, mask = vocabulary["</s>"], vocabulary["<pad>"], tokenizer.mask_token_id
    source, target = map(tag, languages)
    if "MBart50" in type(tokenizer).__name__:
        return SpecialTokens((source,), (end,), (end, target), end, pad, mask)
    return SpecialTokens((), (end, source), (target,), end, pad, mask)
