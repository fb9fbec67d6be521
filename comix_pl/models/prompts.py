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
    """Put it in the config. `shots` are inputs with their answers."""
    subwords = tokenizer.subwords
    *before, asking, ending = (
        subwords.encode(part, add_special_tokens=False, verbose=False)
        for part in _template(subwords, len(shots) + 1).split(_SLOT)
    )
    texts = [instruction, *(text for shot in shots for text in shot), ""]
    if len(before) != len(texts) or not asking:
        raise ComixError(f"cannot use the chat template of {config.name_or_path}")
    prefix = [
        piece
        for part, text in zip(before, texts, strict=True)
        for piece in [*part, *ids_of(tokenizer.words(text.split()))]
    ]
    # The answer ends at the template's next special token, or else at the line's end.
    specials = {*subwords.all_special_ids, *subwords.get_added_vocab().values()}
    end = next(
        filter(specials.__contains__, ending), ending[-1] if ending else subwords.eos_token_id
    )
    config.comix_prompt = {"prefix": prefix, "suffix": asking, "end": end}


def _template(subwords: PreTrainedTokenizerBase, turns: int) -> str:
    """A slot for the instruction, and then two for each turn."""
    if not subwords.chat_template:
        is_led = subwords.encode("a")[0] == subwords.bos_token_id
        start = subwords.bos_token if is_led else ""
        return f"{start}{_SLOT}\n" + f"Input:{_SLOT}\nOutput:{_SLOT}\n" * turns
    messages = [
        {"role": role, "content": _SLOT} for _ in range(turns) for role in ("user", "assistant")
    ]
    messages[0]["content"] = f"{_SLOT}\n\n{_SLOT}"
    return subwords.apply_chat_template(messages, tokenize=False)


def prompt_tokens(
    config: PreTrainedConfig, tokenizer: WordTokenizer, writes: bool
) -> SpecialTokens:
    """The config's prompt. For a model that `writes`, its last token begins the target."""
    prompt = config.comix_prompt
    cut = len(prompt["suffix"]) - writes
    return replace(
        tokenizer.special_tokens,
        source_prefix=tuple(prompt["prefix"]),
        source_suffix=tuple(prompt["suffix"][:cut]),
        target_prefix=tuple(prompt["suffix"][cut:]),
        end=prompt["end"],
        separator=tuple(tokenizer.subwords.encode("\n", add_special_tokens=False)),
        segments=False,
    )
