"""Translation between English and code-mixed text."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from comix_pl.examples import Translation
from comix_pl.formats.inputs import as_inputs
from comix_pl.metrics import Score, phosim
from comix_pl.metrics.generation import copy_scores, overlap_scores
from comix_pl.prediction.search import Decoding
from comix_pl.prediction.tasks.generation import Generation
from comix_pl.prediction.tasks.task import Outcome
from comix_pl.text.literals import lost
from comix_pl.text.paragraphs import translate_texts
from comix_pl.text.preparation import ROMANIZE, prepared_text
from comix_pl.text.words import script_shares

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
        sources = [self._romanized(example.source) for example in examples]
        return kept | copy_scores(outputs, sources)

    def baselines(self, examples: Sequence[Translation]) -> dict[str, list[str]]:
        return {"echo": [example.source for example in examples]}

    def explain(
        self, texts: Iterable[str | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Outcome]:
        self.check_decoding(beams, batch_size)
        sources = list(map(self._romanized, as_inputs(texts, self.fields)))
        decoding = self._decoding(beams)
        translate, *runners_up = (
            partial(self._translate, decoding=replace(decoding, rank=rank), batch_size=batch_size)
            for rank in range(decoding.beams)
        )
        results = translate_texts(sources, translate, runners_up, decoding.copy_literals)
        outcomes = []
        for source, result in zip(sources, results, strict=True):
            if self._reads_as_typed(source):
                outcomes.append(Outcome(translate([source])[0]))
                continue
            flags = {
                "lost": lost(source, result.text),
                "placed": result.placed,
                "untranslated": result.is_untranslated,
            }
            raised = {name: flag for name, flag in flags.items() if flag}
            outcomes.append(Outcome(result.text if source.strip() else "", flags=raised))
        return outcomes

    def _predict(self, texts: Sequence[str], beams: int | None, batch_size: int) -> list[str]:
        outcomes = self.explain(texts, beams=beams, batch_size=batch_size)
        return [outcome.prediction for outcome in outcomes]

    def _reads_as_typed(self, source: str) -> bool:
        """A model into English that does not romanize may have learned the native script."""
        romanizes = any(step.startswith(ROMANIZE) for step in self.tokenizer.preparation)
        if self.model.languages[0] == "en" or romanizes:
            return False
        return script_shares([source]).get("Latin", 0) < 0.5 and any(map(str.isalpha, source))

    def _romanized(self, text: str) -> str:
        """Into English, the pair's native script is text to translate, and not a literal."""
        steps = [step for step in self.tokenizer.preparation if step.startswith(ROMANIZE)]
        return prepared_text(text, steps)

    def _translate(self, texts: Sequence[str], decoding: Decoding, batch_size: int) -> list[str]:
        split = [list(self._parts(text.split())) for text in texts]
        if long := sum(len(parts) > 1 for parts in split):
            log.warning(
                "%d sentences are longer than the model reads, and are translated in parts", long
            )
        distinct = dict.fromkeys(part for parts in split for part in parts)
        todo = [part for part in distinct if self._length(part.split()) <= self.limit]
        if too_long := len(distinct) - len(todo):
            log.warning("%d words are each longer than the model reads, and are copied", too_long)
        done = self._write(todo, decoding, batch_size)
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
