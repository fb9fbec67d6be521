"""Stock encoder-decoders on CTranslate2, which has its own beam search."""

import json
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from comix_pl.inference.models import Sentences
from comix_pl.inference.search import Decoding
from comix_pl.runs import Run
from comix_pl.runtimes.exported import Export, Exported, threads

VOCABULARY = "shared_vocabulary.json"


class CTranslateWriter(Exported):
    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        super().__init__(folder, run, export)
        self._pieces = json.loads((folder / VOCABULARY).read_bytes())
        self._ids = {piece: number for number, piece in enumerate(self._pieces)}
        self._translator = ctranslate2.Translator(str(folder), intra_threads=threads())

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[list[int]]:
        start, *forced = self.tokenizer.special_tokens.target_prefix
        sources = map(self.tokenizer.source, sentences)
        results = self._translator.translate_batch(
            [[self._pieces[own] for own in source] for source in sources],
            [[self._pieces[own] for own in forced]] * len(limits) if forced else None,
            beam_size=decoding.beams,
            length_penalty=decoding.length_penalty,
            no_repeat_ngram_size=decoding.no_repeat_ngram_size,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=max(limits) - 1,
            use_vmap=self.export.cut and not self.keeps_apart,
        )
        targets = ([start, *map(self._ids.__getitem__, result.hypotheses[0])] for result in results)
        end = self.tokenizer.special_tokens.end
        return [[*target[:limit], end] for target, limit in zip(targets, limits, strict=True)]
