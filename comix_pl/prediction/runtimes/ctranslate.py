"""Run stock encoder-decoders on CTranslate2, which has its own beam search."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from comix_pl.prediction.model import Sentences
from comix_pl.prediction.runtimes.exported import Export, Exported, thread_count
from comix_pl.prediction.search import Candidates, Decoding
from comix_pl.prediction.tokenizer import Word
from comix_pl.runs import Run

VOCABULARY = "shared_vocabulary.json"
_WIDTH_STEP = 8  # pieces; a source is padded to a multiple of this


class CTranslateWriter(Exported):
    """An exported `Writer`. CTranslate2 takes and gives pieces as strings, and not as ids."""

    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        super().__init__(folder, run, export)
        self._pieces = json.loads((folder / VOCABULARY).read_bytes())
        self._ids = {piece: number for number, piece in enumerate(self._pieces)}
        self._translator = ctranslate2.Translator(str(folder), intra_threads=thread_count())

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[Candidates]:
        """No target depends on the other sources.

        In int8, the rounding that comes of more padding can change a word. So a source is always
        padded to the same width, and shares a batch only with others of that width.
        """
        sources = list(map(self.tokenizer.source, sentences))
        batches = defaultdict(list)
        for number, source in enumerate(sources):
            batches[self._width(source)].append(number)
        targets: dict[int, Candidates] = {}
        for numbers in batches.values():
            limit = max(limits[number] for number in numbers)
            written = self._write_batch([sources[number] for number in numbers], limit, decoding)
            for number, candidates in zip(numbers, written, strict=True):
                own_limit = limits[number]
                if own_limit < limit and max(map(len, candidates)) >= own_limit:
                    # A batch has one limit, and this search would have been ended sooner.
                    [candidates] = self._write_batch([sources[number]], own_limit, decoding)
                targets[number] = candidates
        return [targets[number] for number in range(len(sources))]

    def _width(self, source: Sequence[int]) -> int:
        rounded = math.ceil(len(source) / _WIDTH_STEP) * _WIDTH_STEP
        return min(rounded, self.tokenizer.positions)

    def _write_batch(
        self, sources: Sequence[Sequence[int]], limit: int, decoding: Decoding
    ) -> list[Candidates]:
        """Write for sources of one width."""
        end = self.tokenizer.special_tokens.end
        batch = list(sources)
        longest = max(sources, key=len)
        if missing := self._width(longest) - len(longest):
            # CTranslate2 pads to its longest source, so a filler sets the width.
            batch.append([*longest, *[end] * missing])
        start, *forced = self.tokenizer.special_tokens.target_prefix
        forced_prefixes = [self._as_pieces(forced)] * len(batch) if forced else None
        results = self._translator.translate_batch(
            [self._as_pieces(source) for source in batch],
            forced_prefixes,
            beam_size=decoding.beams,
            num_hypotheses=decoding.beams,
            length_penalty=decoding.length_penalty,
            no_repeat_ngram_size=decoding.no_repeat_ngram_size,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=limit - 1,
        )

        def as_target(pieces: Sequence[str]) -> list[int]:
            target = [start, *(self._ids[piece] for piece in pieces)]
            return [*target[:limit], end]

        return [list(map(as_target, result.hypotheses)) for result in results[: len(sources)]]

    def likelihoods(self, source: Sequence[Word], targets: Sentences) -> list[float]:
        """CTranslate2 adds a target's start and end itself, and scores its forced tokens too."""
        tokenizer = self.tokenizer
        forced = len(tokenizer.special_tokens.target_prefix) - 1
        results = self._translator.score_batch(
            [self._as_pieces(tokenizer.source(source))] * len(targets),
            [self._as_pieces(tokenizer.target(target)[1:-1]) for target in targets],
            max_input_length=0,
        )
        return [sum(result.log_probs[forced:]) for result in results]

    def _as_pieces(self, ids: Sequence[int]) -> list[str]:
        return [self._pieces[token_id] for token_id in ids]
