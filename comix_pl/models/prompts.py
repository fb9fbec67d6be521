"""What a decoder-only model reads around a text: an instruction, and any solved examples.

A folder's config holds the token ids, since a chat template may write today's date.
"""

from collections.abc import Sequence
from dataclasses import replace

from transformers import PreTrainedConfig, PreTrainedTokenizerBase

from comix_pl.errors import ComixError
from comix_pl.prediction.special_tokens import SpecialTokens
from comix_pl.prediction.tokenizer import WordTokenizer, ids_of

_SLOT = "\ue000"  # stands for a text, which must not pass through the template as markup


def write_prompt(
    config: PreTrainedConfig,
    tokenizer: WordTokenizer,
    instruction: str,
    shots: Sequence[tuple[str, str]] = (),
) -> None:
    """Store the prompt's token ids in the config, as `comix_prompt`.

    That has the `prefix` before a source, the `suffix` between it and the answer, and the token
    at the answer's `end`.

    Args:
        config: The decoder-only model's.
        tokenizer: The model's, with its chat template if it has one.
        instruction: What the model is to do.
        shots: Solved examples: inputs with their answers.
    """
    subwords = tokenizer.subwords
    markups = _template(subwords, turns=len(shots) + 1).split(_SLOT)
    *before_texts, before_answer, after_answer = (
        subwords.encode(markup, add_special_tokens=False, verbose=False) for markup in markups
    )
    shot_texts = [text for shot in shots for text in shot]
    texts = [instruction, *shot_texts, ""]  # the last slot stays empty, for the source
    if len(before_texts) != len(texts) or not before_answer:
        raise ComixError(f"cannot use the chat template of {config.name_or_path}")
    prefix: list[int] = []
    for markup_ids, text in zip(before_texts, texts, strict=True):
        prefix += markup_ids
        prefix += ids_of(tokenizer.words(text.split()))
    end = _end_token(subwords, after_answer)
    config.comix_prompt = {"prefix": prefix, "suffix": before_answer, "end": end}


def _end_token(subwords: PreTrainedTokenizerBase, after_answer: Sequence[int]) -> int:
    """An answer ends at the template's next special token, or else at the line's end."""
    special_ids = {*subwords.all_special_ids, *subwords.get_added_vocab().values()}
    for token in after_answer:
        if token in special_ids:
            return token
    return after_answer[-1] if after_answer else subwords.eos_token_id


def _template(subwords: PreTrainedTokenizerBase, turns: int) -> str:
    """The prompt's text, with a slot for the instruction, and then two for each turn."""
    if not subwords.chat_template:
        adds_start_token = subwords.encode("a")[0] == subwords.bos_token_id
        start = subwords.bos_token if adds_start_token else ""
        turn = f"Input:{_SLOT}\nOutput:{_SLOT}\n"
        return f"{start}{_SLOT}\n" + turn * turns
    messages = [{"role": role, "content": _SLOT} for role in ("user", "assistant") * turns]
    messages[0]["content"] = f"{_SLOT}\n\n{_SLOT}"
    return subwords.apply_chat_template(messages, tokenize=False)


def prompt_tokens(
    config: PreTrainedConfig, tokenizer: WordTokenizer, writes: bool
) -> SpecialTokens:
    """The tokenizer's special tokens, with the config's prompt around the source.

    For a model that `writes`, the prompt's last token begins the target.
    """
    prompt = config.comix_prompt
    suffix = tuple(prompt["suffix"])
    target_start = len(suffix) - 1 if writes else len(suffix)
    return replace(
        tokenizer.special_tokens,
        source_prefix=tuple(prompt["prefix"]),
        source_suffix=suffix[:target_start],
        target_prefix=suffix[target_start:],
        end=prompt["end"],
        separator=tuple(tokenizer.subwords.encode("\n", add_special_tokens=False)),
        segments=False,
    )
