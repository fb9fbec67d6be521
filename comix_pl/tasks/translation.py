"""English to code-mixed translation: training batches and beam search."""

import logging
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Self

import torch
from torch import Tensor
from tqdm import tqdm

from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.models.codec import Codec
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.runs import Run
from comix_pl.tasks.search import beam_search
from comix_pl.tasks.seq2seq import Batch, Source, Target
from comix_pl.text.pairs import load_pair

log = logging.getLogger(__name__)

_USUAL_LENGTH = 32


def translation_batch(codec: Codec, examples: Sequence[Translation]) -> Batch:
    return Batch(
        Source.of(codec, [codec.words(example.source.split()) for example in examples]),
        Target.of(codec, [codec.words(example.target.split()) for example in examples]),
    )


class Translator:
    """Translates with the decoding settings that were saved with the model."""

    def __init__(self, model: Seq2Seq) -> None:
        self._model = model

    @classmethod
    def load(cls, folder: str | PathLike[str], device: str | None = None) -> Self:
        run = Run.load(Path(folder))
        if run.task != "translation":
            raise ComixError(
                f"{folder} comes from the {run.stage} stage and cannot predict yet: "
                "fine-tune it with `make finetune FROM=...`"
            )
        if device == "cuda" and not torch.cuda.is_available():
            raise ComixError("the device is cuda, but torch finds no GPU")
        model = Seq2Seq.load(Path(folder), load_pair(run.pair).matrix)
        return cls(model.to(device or ("cuda" if torch.cuda.is_available() else "cpu")).eval())

    def encode(self, texts: Sequence[str]) -> dict[str, Tensor]:
        """Input for the folder's `transformers` model, phonetic pieces included."""
        codec = self._model.codec
        source = Source.of(codec, [codec.words(text.split()) for text in texts])
        return {"input_ids": source.ids, "attention_mask": source.present.long()}

    def predict(
        self, texts: Sequence[str], *, beams: int | None = None, batch_size: int = 32
    ) -> list[str]:
        """One translation per text, in order. A blank text gives a blank one."""
        if isinstance(texts, str):
            raise ComixError("predict takes a list of texts, not one string")
        if batch_size < 1 or (beams is not None and beams < 1):
            raise ComixError("the beams and the batch size must be at least 1")
        split = [list(self._parts(text.split())) for text in texts]
        if long := sum(len(parts) > 1 for parts in split):
            log.warning(
                "%d texts are longer than the model reads, and are translated in parts", long
            )
        lengths = {part: self._length(part.split()) for parts in split for part in parts}
        todo = sorted((p for p in lengths if lengths[p] <= self._limit), key=lambda p: -lengths[p])
        if copied := len(lengths) - len(todo):
            log.warning("%d words are each longer than the model reads, and are copied", copied)

        done: dict[str, str] = {}
        with tqdm(desc="translating", total=len(todo), delay=2, leave=False) as bar:
            while len(done) < len(todo):
                # Fewer long texts, which would pad the rest and fill the memory.
                fitting = batch_size * _USUAL_LENGTH // lengths[todo[len(done)]]
                parts = todo[len(done) : len(done) + max(min(batch_size, fitting), 1)]
                done |= zip(parts, self._generate(parts, beams), strict=True)
                bar.update(len(parts))
        return [" ".join(done.get(part, part) for part in parts) for parts in split]

    @property
    def _limit(self) -> int:
        return self._model.net.config.max_source_tokens

    def _length(self, words: Sequence[str]) -> int:
        return self._model.codec.source_length(self._model.codec.words(words))

    def _parts(self, words: Sequence[str]) -> Iterator[str]:
        """Cut between words, at a sentence's end where possible, so that both channels fit."""
        part: list[str] = []
        for word in words:
            while part and self._length([*part, word]) > self._limit:
                ends = [n for n, earlier in enumerate(part, 1) if earlier[-1] in ".!?"]
                cut = ends[-1] if ends else len(part)
                yield " ".join(part[:cut])
                part = part[cut:]
            part.append(word)
        if part:
            yield " ".join(part)

    def _generate(self, texts: Sequence[str], beams: int | None) -> list[str]:
        net = self._model.net
        ids, present = (tensor.to(net.device) for tensor in self.encode(texts).values())
        longest = net.config.max_position_embeddings - 1
        limits = [min(3 * self._length(text.split()) + 8, longest) for text in texts]
        beams = beams or net.generation_config.num_beams
        with torch.autocast(net.device.type, enabled=False):  # as a loaded model would run
            outputs = beam_search(self._model, ids, present.bool(), limits, beams)
        return [self._model.codec.decode(output) for output in outputs]
