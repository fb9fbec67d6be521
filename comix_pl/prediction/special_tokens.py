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
        sentinels: What a source's masks become, in turn, if the model numbers them as T5 does.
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


def encoder_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    """Read an encoder's tokens off its template. A model with no mask gets its unknown token."""
    prefix, suffix = _template_tokens(tokenizer, text="a")
    between = _template_tokens(tokenizer, text="a", text_pair="a")[1:-1]
    end = _first_defined(tokenizer.sep_token_id, tokenizer.eos_token_id)
    return SpecialTokens(
        source_prefix=prefix,
        source_suffix=suffix,
        target_prefix=(),
        end=end,
        pad=_first_defined(tokenizer.pad_token_id, end),
        mask=_first_defined(tokenizer.mask_token_id, tokenizer.unk_token_id),
        separator=between[0] if between else (),
        segments="token_type_ids" in tokenizer.model_input_names,
    )


def seq2seq_tokens(tokenizer: PreTrainedTokenizerBase, config: PreTrainedConfig) -> SpecialTokens:
    """Read the tokens of an encoder-decoder of no known family off its template and its config."""
    prefix, suffix = _template_tokens(tokenizer, text="a")
    end = _first_defined(tokenizer.eos_token_id, tokenizer.sep_token_id)
    pad = _first_defined(tokenizer.pad_token_id, end)
    start = _first_defined(getattr(config, "decoder_start_token_id", None), pad)
    return SpecialTokens(
        source_prefix=prefix,
        source_suffix=suffix,
        target_prefix=(start, *prefix),
        end=end,
        pad=pad,
        mask=pad,
    )


def bart_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    start = tokenizer.bos_token_id
    end = tokenizer.eos_token_id
    return SpecialTokens(
        source_prefix=(start,),
        source_suffix=(end,),
        target_prefix=(end, start),
        end=end,
        pad=tokenizer.pad_token_id,
        mask=tokenizer.mask_token_id,
    )


def mbart_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    """mBART and IndicBART put a language tag after the source. mBART-50 does as M2M100 does."""
    if "MBart50" in type(tokenizer).__name__:
        return m2m_tokens(tokenizer, languages)
    vocabulary = tokenizer.get_vocab()
    if not {"</s>", "<pad>"} <= vocabulary.keys():
        raise ComixError(f"{tokenizer.name_or_path} lacks the token </s> or <pad>")
    # By name, because IndicBART's tokenizer calls [SEP] its end token while the model uses </s>.
    end = vocabulary["</s>"]
    source_tag, target_tag = (_language_tag(tokenizer, language) for language in languages)
    return SpecialTokens(
        source_prefix=(),
        source_suffix=(end, source_tag),
        target_prefix=(target_tag,),
        end=end,
        pad=vocabulary["<pad>"],
        mask=tokenizer.mask_token_id,
    )


def m2m_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    end = tokenizer.eos_token_id
    source_tag, target_tag = (_language_tag(tokenizer, language) for language in languages)
    return SpecialTokens(
        source_prefix=(source_tag,),
        source_suffix=(end,),
        target_prefix=(end, target_tag),
        end=end,
        pad=tokenizer.pad_token_id,
        mask=_first_defined(tokenizer.mask_token_id, tokenizer.unk_token_id),
    )


def marian_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    """A Marian model with several target languages reads the target's tag before the source."""
    has_tags = find_tag(tokenizer.get_vocab(), ANY_LANGUAGE, *PREFIX_FORMS)
    return SpecialTokens(
        source_prefix=(_language_tag(tokenizer, languages[1]),) if has_tags else (),
        source_suffix=(tokenizer.eos_token_id,),
        target_prefix=(tokenizer.pad_token_id,),
        end=tokenizer.eos_token_id,
        pad=tokenizer.pad_token_id,
        mask=tokenizer.unk_token_id,
    )


def t5_tokens(tokenizer: PreTrainedTokenizerBase, languages: Languages) -> SpecialTokens:
    """T5 has a numbered sentinel for each mask of a source, of which the first is our `mask`."""
    ids_by_number = {}
    for token, token_id in tokenizer.get_vocab().items():
        if sentinel := re.fullmatch(r"▁?<extra_id_(\d+)>", token):
            ids_by_number[int(sentinel[1])] = token_id
    sentinels = tuple(ids_by_number[number] for number in sorted(ids_by_number))
    return SpecialTokens(
        source_prefix=(),
        source_suffix=(tokenizer.eos_token_id,),
        target_prefix=(tokenizer.pad_token_id,),
        end=tokenizer.eos_token_id,
        pad=tokenizer.pad_token_id,
        mask=_first_defined(*sentinels, tokenizer.unk_token_id),
        sentinels=sentinels,
    )


def _first_defined(*ids: int | None) -> int:
    """The first id that is not None, or else 0."""
    return next((token_id for token_id in ids if token_id is not None), 0)


def _template_tokens(tokenizer: PreTrainedTokenizerBase, **texts: str) -> list[Ids]:
    """The special tokens that the tokenizer puts before, between and after these texts."""
    encoded = tokenizer(**texts, return_special_tokens_mask=True)
    marks = "".join(map(str, encoded["special_tokens_mask"]))  # "1" for a special token
    spans = [run.span() for run in re.finditer("1+", marks)]
    runs = [tuple(encoded["input_ids"][start:end]) for start, end in spans]
    if marks.startswith("0"):
        runs.insert(0, ())
    if marks.endswith("0"):
        runs.append(())
    return runs


def _language_tag(tokenizer: PreTrainedTokenizerBase, language: str) -> int:
    # M2M100 keeps its language tokens apart from the rest.
    vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    token = find_tag(vocabulary, language, *FORCED_FORMS, *PREFIX_FORMS)
    if not token:
        raise ComixError(f"{tokenizer.name_or_path} has no language tag for {language!r}")
    return vocabulary[token]
