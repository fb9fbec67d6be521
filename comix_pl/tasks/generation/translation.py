"""Translation between English and code-mixed text."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial

from comix_pl.examples import Translation
from comix_pl.metrics import Score, phosim
from comix_pl.metrics.generation.copying import copied
from comix_pl.metrics.generation.overlap import overlap_scores
from comix_pl.tasks.generation.base import Generation
from comix_pl.text.literals import translate_keeping

log = logging.getLogger(__name__)


class Translator(Generation):
    name = "translation"
    if_long = "are left out of training"

    def longest_output(self, length: int) -> int:
        return 3 * length + 8

    def score(self, outputs: Sequence[str], examples: Sequence[Translation]) -> dict[str, Score]:
        references = [example.target for example in examples]
        scores = overlap_scores(outputs, references) | {"phosim": phosim(outputs, references)}
        return self._own(scores, outputs, examples)

    def every_score(
        self, outputs: Sequence[str], examples: Sequence[Translation], scheme: str
    ) -> dict[str, Score]:
        return self._own(super().every_score(outputs, examples, scheme), outputs, examples)

    def _own(
        self, scores: dict[str, Score], outputs: Sequence[str], examples: Sequence[Translation]
    ) -> dict[str, Score]:
        """English has one spelling, so scores by sound are left out for it."""
        is_english = self.model.languages[1] == "en"
        kept = {
            name: own for name, own in scores.items() if not (is_english and name.startswith("pho"))
        }
        return kept | {"copied": copied(outputs, [example.source for example in examples])}

    def baselines(self, examples: Sequence[Translation]) -> dict[str, list[str]]:
        return {"echo": [example.source for example in examples]}

    def _predict(self, texts: Sequence[str], beams: int | None, batch_size: int) -> list[str]:
        translate = partial(self._translate, beams=beams, batch_size=batch_size)
        if self.model.decoding.copy_literals:
            return translate_keeping(texts, translate)
        return translate(texts)

    def _translate(self, texts: Sequence[str], beams: int | None, batch_size: int) -> list[str]:
        split = [list(self._parts(text.split())) for text in texts]
        if long := sum(len(parts) > 1 for parts in split):
            log.warning(
                "%d texts are longer than the model reads, and are translated in parts", long
            )
        distinct = dict.fromkeys(part for parts in split for part in parts)
        todo = [part for part in distinct if self._length(part.split()) <= self.limit]
        if too_long := len(distinct) - len(todo):
            log.warning("%d words are each longer than the model reads, and are copied", too_long)
        done = self._write(todo, beams, batch_size)
        return [" ".join(done.get(part, part) for part in parts) for parts in split]

    def _parts(self, words: Sequence[str]) -> Iterator[str]:
        """Cut between words, at a sentence's end where possible, so that both channels fit."""
        part: list[str] = []
        for word in words:
            while part and self._length([*part, word]) > self.limit:
                ends = [n for n, earlier in enumerate(part, 1) if earlier[-1] in ".!?"]
                cut = ends[-1] if ends else len(part)
                yield " ".join(part[:cut])
                part = part[cut:]
            part.append(word)
        if part:
            yield " ".join(part)
