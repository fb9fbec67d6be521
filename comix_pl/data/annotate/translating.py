"""Translate English examples into a pair's matrix language with a `transformers` model."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import regex

from comix_pl.atomic import locked
from comix_pl.data.annotate.carrying import carry
from comix_pl.devices import usual_device
from comix_pl.errors import ComixError
from comix_pl.examples import Example
from comix_pl.logs import progress
from comix_pl.text.language_tags import (
    ANY_LANGUAGE,
    FORCED_FORMS,
    LONG_CODES,
    PREFIX_FORMS,
    find_tag,
)
from comix_pl.text.pairs import Pair

if TYPE_CHECKING:
    import transformers

log = logging.getLogger(__name__)

BATCH_SIZE = 16
#: Translation models learn from sentences, and skip parts of anything much longer.
MAX_SOURCE_TOKENS = 200
_USUAL_POSITIONS = 512  # for a model whose configuration names no limit
# An output has room for a language that needs many more tokens, but not for endless repetition.
_OUTPUT_TOKENS_PER_INPUT = 4
_SPARE_OUTPUT_TOKENS = 16

# Line ends, and the spaces after a sentence; but "Dr." and "J." do not end one.
_SENTENCE_GAP = regex.compile(
    r"(^\s+|\s+$|\s*\n\s*|(?<=[.!?][\"'’”)\]]*)"
    r"(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|Prof|St|No|vs|e\.g|i\.e)\.)\s+(?![\s\p{Ll}]))"
)


class _Output(NamedTuple):
    """A sentence's translation, and what is wrong with it, if anything is."""

    text: str
    fault: str = ""


def translate_examples(
    examples: Sequence[Example], model: str, pair: Pair, cache: Path | None, name: str
) -> list[Example]:
    """Translate examples into the matrix language, in its native script, as `carry` describes.

    Args:
        examples: English examples of classification, NLI or QA.
        model: A hub name or a folder. It is opened only if the cache lacks a translation.
        pair: The languages.
        cache: The folder that keeps translations as they are made, if any.
        name: The set's name, for messages.
    """
    return carry(examples, partial(_translate, model, pair, cache, name), name)


def check_translator(model: str) -> None:
    """Refuse a model that is out of reach or cannot translate, without reading its weights."""
    from transformers import AutoConfig

    try:
        config = AutoConfig.from_pretrained(model, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ComixError(f"cannot open the translation model {model}: {error}") from error
    if not config.is_encoder_decoder:
        raise ComixError(f"cannot open the translation model {model}: it has no decoder")


def _translate(
    model: str, pair: Pair, cache: Path | None, name: str, texts: Sequence[str]
) -> list[str]:
    """Translate sentence by sentence. Spacing, and pieces without a letter, stay as they are."""
    split_texts = [_SENTENCE_GAP.split(text) for text in texts]
    sentences = {part for parts in split_texts for part in parts if any(map(str.isalpha, part))}
    try:
        with closing(_Memory(cache, model, pair.matrix)) as memory, _lock(cache):
            outputs = memory.recall(sentences)
            missing = sorted(sentences - outputs.keys(), key=lambda text: (-len(text), text))
            if missing:
                translator = _Translator(model, pair)
                for batch in _batches(missing, f"translating {name}"):
                    fresh = dict(zip(batch, translator(batch), strict=True))
                    memory.keep(fresh)
                    outputs |= fresh
    except sqlite3.Error as error:
        raise ComixError(f"cannot use the translations cached in {cache}: {error}") from error
    _report_faults(name, outputs)

    def translated(part: str) -> str:
        return outputs[part].text if part in sentences else part

    return ["".join(map(translated, parts)) for parts in split_texts]


def _lock(cache: Path | None) -> AbstractContextManager[None]:
    """A lock, so that one of a job's processes translates and the others find its work."""
    return locked(cache / "translating.lock") if cache else nullcontext()


def _batches(sentences: Sequence[str], title: str) -> Iterator[Sequence[str]]:
    with progress(desc=title, total=len(sentences), unit="sentence") as bar:
        for start in range(0, len(sentences), BATCH_SIZE):
            batch = sentences[start : start + BATCH_SIZE]
            yield batch
            bar.update(len(batch))


def _report_faults(name: str, outputs: dict[str, _Output]) -> None:
    """Warn once of each kind of fault, with a sentence that had it."""
    faults = Counter(output.fault for output in outputs.values() if output.fault)
    for fault, count in faults.items():
        example = min(sentence for sentence, output in outputs.items() if output.fault == fault)
        message = "%s: %d of %d translations %s, such as that of %r"
        log.warning(message, name, count, len(outputs), fault, example)


class _Memory:
    """What one model has written in one language, kept in a folder if there is one."""

    def __init__(self, folder: Path | None, model: str, language: str) -> None:
        self._author = f"{language}:{_identity(model)}"
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        file = folder / "translations.sqlite" if folder else ":memory:"
        self._db = sqlite3.connect(file, timeout=60)
        self._db.execute(
            "CREATE TABLE IF NOT EXISTS outputs"
            " (author, source, text, fault, PRIMARY KEY (author, source))"
        )

    def recall(self, sentences: set[str]) -> dict[str, _Output]:
        query = "SELECT source, text, fault FROM outputs WHERE author = ?"
        rows = self._db.execute(query, [self._author])
        return {source: _Output(*output) for source, *output in rows if source in sentences}

    def keep(self, outputs: dict[str, _Output]) -> None:
        rows = ((self._author, source, *output) for source, output in outputs.items())
        with self._db:
            self._db.executemany("REPLACE INTO outputs VALUES (?, ?, ?, ?)", rows)

    def close(self) -> None:
        self._db.close()


def _identity(model: str) -> str:
    """Name a model for the cache. A folder counts as a new model when a file in it changes."""
    folder = Path(model)
    if not folder.is_dir():
        return model
    changed = max((file.stat().st_mtime_ns for file in folder.iterdir()), default=0)
    return f"{folder.resolve()}@{changed}"


@dataclass(frozen=True)
class _Request:
    """How a model is told the target language: in its input, or by its first output token."""

    prefix: str = ""
    first_token: int | None = None


def _choose_request(
    tokenizer: "transformers.PreTrainedTokenizerBase",
    config: "transformers.PreTrainedConfig",
    pair: Pair,
) -> _Request:
    """Work out how to ask for the matrix language, and tell the tokenizer that it reads English."""
    # M2M100 keeps its language tokens apart from the rest.
    vocabulary = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})

    def matrix_token(form: str) -> str:
        if token := find_tag(vocabulary, pair.matrix, form):
            return token
        raise ComixError(f"{config.name_or_path} has no language token for {pair.matrix_name}")

    for form in FORCED_FORMS:
        if english := find_tag(vocabulary, pair.embedded, form):
            tokenizer.src_lang = english.strip("_")
            return _Request(first_token=vocabulary[matrix_token(form)])
    for form in PREFIX_FORMS:
        if find_tag(vocabulary, ANY_LANGUAGE, form):
            return _Request(f"{matrix_token(form)} ")
    if "t5" in config.model_type:
        return _Request(f"translate English to {pair.matrix_name.title()}: ")
    written = getattr(tokenizer, "target_lang", None)
    if written and written not in (pair.matrix, LONG_CODES.get(pair.matrix)):
        log.warning("%s says that it writes %r, not %r", config.name_or_path, written, pair.matrix)
    return _Request()


class _Translator:
    """A model that turns English sentences into the matrix language."""

    def __init__(self, model: str, pair: Pair) -> None:
        import torch
        from safetensors import SafetensorError
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        try:
            self._net = AutoModelForSeq2SeqLM.from_pretrained(
                model, dtype=torch.float32, trust_remote_code=False
            )
            self._tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
            raise ComixError(f"cannot open the translation model {model}: {error}") from error
        self._net.to(usual_device())
        self._request = _choose_request(self._tokenizer, self._net.config, pair)
        self._positions: int = getattr(
            self._net.config, "max_position_embeddings", _USUAL_POSITIONS
        )

    def __call__(self, sentences: Sequence[str]) -> list[_Output]:
        divided = [self._divide(sentence) for sentence in sentences]
        parts = [part for sentence in divided for part in sentence]
        outputs: dict[str, _Output] = {}
        for start in range(0, len(parts), BATCH_SIZE):
            batch = parts[start : start + BATCH_SIZE]
            outputs.update(zip(batch, self._generate(batch), strict=True))
        return [_joined([outputs[part] for part in sentence]) for sentence in divided]

    def _divide(self, text: str) -> list[str]:
        """Halve a text until its parts fit: at a clause if possible, or else between words."""
        tokens = self._tokenizer(self._request.prefix + text, verbose=False).input_ids
        most_tokens = min(MAX_SOURCE_TOKENS, self._positions // 2)
        if len(tokens) <= most_tokens or len(text) < 2:
            return [text]
        gaps = [*regex.finditer(r"(?<=[,;:])\s+", text)] or [*regex.finditer(r"\s+", text)]
        half = len(text) // 2
        spans = (gap.span() for gap in gaps)
        gap_start, gap_end = min(spans, key=lambda span: abs(span[0] - half), default=(half, half))
        return self._divide(text[:gap_start]) + self._divide(text[gap_end:])

    def _generate(self, texts: Sequence[str]) -> list[_Output]:
        asked = [self._request.prefix + text for text in texts]
        inputs = self._tokenizer(asked, padding=True, return_tensors="pt").to(self._net.device)
        room = _OUTPUT_TOKENS_PER_INPUT * inputs.input_ids.shape[1] + _SPARE_OUTPUT_TOKENS
        limit = min(room, self._positions)
        first_token = self._request.first_token
        forced = {} if first_token is None else {"forced_bos_token_id": first_token}
        rows = self._net.generate(
            input_ids=inputs.input_ids,
            attention_mask=inputs.attention_mask,
            max_length=limit,
            max_new_tokens=None,
            do_sample=False,
            num_return_sequences=1,
            **forced,
        )
        return [self._decode(row, limit) for row in rows.tolist()]

    def _decode(self, ids: list[int], limit: int) -> _Output:
        """Turn generated ids, which begin with the decoder's start token, into text and a fault."""
        tokenizer = self._tokenizer
        written = [token for token in ids[1:] if token != tokenizer.pad_token_id]
        skipped = 0 if self._request.first_token is None else 1  # the language's token
        text = tokenizer.decode(written[skipped:], skip_special_tokens=True).strip()
        if len(ids) == limit and tokenizer.eos_token_id not in ids[1:-1]:
            return _Output(text, "were stopped at the length limit")
        if tokenizer.unk_token_id in written:
            return _Output(text, "lack characters that the model cannot write")
        return _Output(text, "" if text else "are empty")


def _joined(parts: Sequence[_Output]) -> _Output:
    """Join the translations of a sentence's parts. If any has a fault, so does the whole."""
    text = " ".join(part.text for part in parts).strip()
    return _Output(text, max(part.fault for part in parts))
