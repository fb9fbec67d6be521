"""Stock encoder-decoders on CTranslate2, which has its own beam search."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from comix_pl.prediction.model import Sentences
from comix_pl.prediction.runtimes.exported import Export, Exported, threads
from comix_pl.prediction.search import Decoding
from comix_pl.runs import Run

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
        """Sources of one length share a batch, so that none is padded or gets another's limit."""
        sources = list(map(self.tokenizer.source, sentences))
        batches = defaultdict(list)
        for number, (source, limit) in enumerate(zip(sources, limits, strict=True)):
            batches[len(source), limit].append(number)
        targets: dict[int, list[int]] = {}
        for (_, limit), numbers in batches.items():
            written = self._write_batch([sources[number] for number in numbers], limit, decoding)
            targets |= zip(numbers, written, strict=True)
        return [targets[number] for number in range(len(sources))]

    def _write_batch(
        self, sources: Sequence[Sequence[int]], limit: int, decoding: Decoding
    ) -> list[list[int]]:
        start, *forced = self.tokenizer.special_tokens.target_prefix
        results = self._translator.translate_batch(
            [[self._pieces[own] for own in source] for source in sources],
            [[self._pieces[own] for own in forced]] * len(sources) if forced else None,
            beam_size=decoding.beams,
            num_hypotheses=decoding.rank + 1,
            length_penalty=decoding.length_penalty,
            no_repeat_ngram_size=decoding.no_repeat_ngram_size,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=limit - 1,
        )
        targets = (
            [start, *map(self._ids.__getitem__, result.hypotheses[-1])] for result in results
        )
        end = self.tokenizer.special_tokens.end
        return [[*target[:limit], end] for target in targets]
