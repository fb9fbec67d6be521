"""The special tokens that each family of backbones wants around a text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from comix_pl.errors import ComixError
from comix_pl.text.language_tags import ANY_LANGUAGE, FORCED_FORMS, PREFIX_FORMS, find_tag

if TYPE_CHECKING:
    from transformers import PreTrainedConfig, PreTrainedTokenizerBase

Languages = tuple[str, str]  # the source's and the target's
Ids = tuple[int, ...]


@dataclass(frozen=True)
class SpecialTokens:
    """The special token ids around a backbone's input and output.

    Attributes:
        target_prefix: Empty for a model that writes no text.
        separator: What stands between two sentences, if that is not one `end`.
        segments: Whether the model is told which of two sentences a token is in.
        sentinels: What a source's masks become, in turn, if the model numbers them.
    """

    source_prefix: Ids
    source_suffix: Ids
    target_prefix: Ids
    end: int
    pad: int
    mask: int
    separator: Ids = ()
    segments: bool = False
    sentinels: Ids = ()


def _first(*ids: int | None) -> int:
    return next((own for own in ids if own is not None), 0)


def _around(tokenizer: PreTrainedTokenizerBase, **texts: str) -> list[Ids]:
    """The special tokens that the tokenizer puts before, between and after these texts."""
    encoded = tokenizer(**texts, return_special_tokens_mask=True)
    marks = "".join(map(str, encoded["special_tokens_mask"]))
    gaps = [(0, 0)] * marks.startswith("0") + [found.span() for found in re.finditer("1+", marks)]
    gaps += [(0, 0)] * marks.endswith("0")
    return [tuple(encoded["input_ids"][start:end]) for start, end in gaps]


def encoder_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    """Whatever the tokenizer's own template has. A model with no mask gets its unknown token."""
    prefix, suffix = _around(tokenizer, text="a")
    between = _around(tokenizer, text="a", text_pair="a")[1:-1]
    end = _first(tokenizer.sep_token_id, tokenizer.eos_token_id)
    return SpecialTokens(
        prefix,
        suffix,
        (),
        end,
        _first(tokenizer.pad_token_id, end),
        _first(tokenizer.mask_token_id, tokenizer.unk_token_id),
        between[0] if between else (),
        "token_type_ids" in tokenizer.model_input_names,
    )


def seq2seq_tokens(tokenizer: PreTrainedTokenizerBase, config: PreTrainedConfig) -> SpecialTokens:
    """For an encoder-decoder of no known family."""
    prefix, suffix = _around(tokenizer, text="a")
    end = _first(tokenizer.eos_token_id, tokenizer.sep_token_id)
    pad = _first(tokenizer.pad_token_id, end)
    start = _first(getattr(config, "decoder_start_token_id", None), pad)
    return SpecialTokens(prefix, suffix, (start, *prefix), end, pad, pad)


def bart_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    start, end = tokenizer.bos_token_id, tokenizer.eos_token_id
    pad, mask = tokenizer.pad_token_id, tokenizer.mask_token_id
    return SpecialTokens((start,), (end,), (end, start), end, pad, mask)


def _tag(tokenizer: PreTrainedTokenizerBase, language: str) -> int:
    # M2M100 keeps its language tokens apart from the rest.
    vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    if not (token := find_tag(vocabulary, language, *FORCED_FORMS, *PREFIX_FORMS)):
        raise ComixError(f"{tokenizer.name_or_path} has no language tag for {language!r}")
    return vocabulary[token]


def mbart_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    """mBART-50 puts its language tags where M2M100 does, and mBART and IndicBART elsewhere."""
    if "MBart50" in type(tokenizer).__name__:
        return m2m_tokens(tokenizer, languages)
    vocabulary = tokenizer.get_vocab()
    if not {"</s>", "<pad>"} <= vocabulary.keys():
        raise ComixError(f"{tokenizer.name_or_path} lacks the token </s> or <pad>")
    # By name, because IndicBART's tokenizer calls [SEP] its end token while the model uses </s>.
    end, pad, mask = vocabulary["</s>"], vocabulary["<pad>"], tokenizer.mask_token_id
    source, target = (_tag(tokenizer, language) for language in languages)
    return SpecialTokens((), (end, source), (target,), end, pad, mask)


def m2m_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    end, mask = tokenizer.eos_token_id, _first(tokenizer.mask_token_id, tokenizer.unk_token_id)
    source, target = (_tag(tokenizer, language) for language in languages)
    return SpecialTokens((source,), (end,), (end, target), end, tokenizer.pad_token_id, mask)


def marian_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    """A model with several target languages is told of one before the source."""
    has_tags = find_tag(tokenizer.get_vocab(), ANY_LANGUAGE, *PREFIX_FORMS)
    prefix = (_tag(tokenizer, languages[1]),) if has_tags else ()
    end, pad = tokenizer.eos_token_id, tokenizer.pad_token_id
    return SpecialTokens(prefix, (end,), (pad,), end, pad, tokenizer.unk_token_id)


def t5_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    numbered = {
        int(found[1]): own
        for token, own in tokenizer.get_vocab().items()
        if (found := re.fullmatch(r"▁?<extra_id_(\d+)>", token))
    }
    sentinels = tuple(own for _, own in sorted(numbered.items()))
    end, pad = tokenizer.eos_token_id, tokenizer.pad_token_id
    mask = _first(*sentinels, tokenizer.unk_token_id)
    return SpecialTokens((), (end,), (pad,), end, pad, mask, sentinels=sentinels)
