"""Translation between English and code-mixed text."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from comix_pl.errors import ComixError
from comix_pl.examples import Translation
from comix_pl.formats.inputs import as_inputs
from comix_pl.metrics import Score, phosim
from comix_pl.metrics.generation import overlap_scores
from comix_pl.metrics.meaning import meaning_scores, worst_translations
from comix_pl.prediction.familiar import FamiliarWords
from comix_pl.prediction.search import Decoding
from comix_pl.prediction.tasks.generation import Generation
from comix_pl.prediction.tasks.task import Outcome
from comix_pl.prediction.tokenizer import Word
from comix_pl.text.faithful import Translated
from comix_pl.text.glossary import Glossary
from comix_pl.text.meaning import Meaning
from comix_pl.text.pairs import DEFAULT_PAIR, load_pair
from comix_pl.text.paragraphs import translate_texts
from comix_pl.text.preparation import ROMANIZE, plain_letters, prepared_text
from comix_pl.text.words import script_shares
from comix_pl.types import JsonObject

log = logging.getLogger(__name__)

# An output may have so many pieces for each piece of its source, and then a few more.
_LENGTH_RATIO = 3
_EXTRA_PIECES = 8
_LEAST_LATIN = 0.5  # the share of its letters from which a text counts as romanized
_SCORED_AT_ONCE = 16  # outputs, each of whose pieces has a row of logits


class Translator(Generation):
    """Translates texts of any length, sentence by sentence; see `text.paragraphs`."""

    name = "translation"
    if_long = "are left out of training"

    @cached_property
    def meaning(self) -> Meaning:
        """The checks of its outputs."""
        return Meaning(self._pair or load_pair(DEFAULT_PAIR))

    @cached_property
    def _familiar(self) -> Callable[[str], str]:
        """`FamiliarWords`, with a cache: a sentence is read each time that it is measured."""
        tokenizer = self.tokenizer
        matrix_words = tokenizer.whole_words if self._romanizing_steps else []
        familiar = FamiliarWords(
            self.meaning, lambda word: len(tokenizer.word(word).ids) == 1, matrix_words
        )
        return lru_cache(maxsize=1 << 12)(familiar)

    def read(self, text: str) -> list[Word]:
        return super().read(self._familiar(text))

    def longest_output(self, length: int) -> int:
        return _LENGTH_RATIO * length + _EXTRA_PIECES

    def score(self, outputs: Sequence[str], examples: Sequence[Translation]) -> dict[str, Score]:
        references = [example.target for example in examples]
        scores = overlap_scores(outputs, references) | {"phosim": phosim(outputs, references)}
        return self._adapt_scores(scores, outputs, examples)

    def every_score(
        self, outputs: Sequence[str], examples: Sequence[Translation], scheme: str
    ) -> dict[str, Score]:
        scores = super().every_score(outputs, examples, scheme)
        return self._adapt_scores(scores, outputs, examples)

    def _adapt_scores(
        self, scores: dict[str, Score], outputs: Sequence[str], examples: Sequence[Translation]
    ) -> dict[str, Score]:
        """Add the scores of meaning, and drop the phonetic scores of English outputs.

        English has one spelling, so there is no need to compare it by sound.
        """
        _, target_language = self.model.languages
        if target_language == "en":
            scores = {name: score for name, score in scores.items() if not name.startswith("pho")}
        sources = [example.source for example in examples]
        return scores | meaning_scores(outputs, sources, self.meaning)

    def worst(self, outputs: Sequence[str], examples: Sequence[Translation]) -> list[JsonObject]:
        sources = [example.source for example in examples]
        return worst_translations(outputs, sources, self.meaning)

    def baselines(self, examples: Sequence[Translation]) -> dict[str, list[str]]:
        return {"echo": [example.source for example in examples]}

    def explain(
        self, texts: Iterable[str | None], *, beams: int | None = None, batch_size: int = 32
    ) -> list[Outcome]:
        self.check_decoding(beams, batch_size)
        sources = list(map(self._romanized, as_inputs(texts, self.fields)))
        decoding = self._decoding(beams)
        model = _SentenceModel(self, decoding, batch_size)
        as_typed = {source for source in sources if self._reads_as_typed(source)}
        by_sentence = [source for source in sources if source not in as_typed]
        results = translate_texts(by_sentence, model, self.meaning, decoding.copy_literals)
        translations = dict(zip(by_sentence, results, strict=True))
        for source in as_typed:
            [[best, *_]] = model.candidates([source])
            translations[source] = Translated(best)
        return [
            Outcome(translations[source].text, flags=translations[source].flags)
            if source.strip()
            else Outcome("")
            for source in sources
        ]

    def explain_with(
        self, glossary: Glossary, texts: Sequence[str], beams: int | None, batch_size: int
    ) -> list[Outcome]:
        """As `explain`, with the glossary's terms carried through as placeholders are."""
        if not self.model.decoding.copy_literals:
            raise ComixError("a glossary needs a model trained with --model.copy_literals=true")
        hidden_texts = list(map(glossary.hide, texts))
        sources = [hidden.text for hidden in hidden_texts]
        outcomes = []
        explained = self.explain(sources, beams=beams, batch_size=batch_size)
        for hidden, outcome in zip(hidden_texts, explained, strict=True):
            flags = {
                name: list(map(hidden.reveal, flag)) if isinstance(flag, list) else flag
                for name, flag in outcome.flags.items()
            }
            outcomes.append(Outcome(hidden.reveal(outcome.prediction), flags=flags))
        return outcomes

    def _predict(self, texts: Sequence[str], beams: int | None, batch_size: int) -> list[str]:
        outcomes = self.explain(texts, beams=beams, batch_size=batch_size)
        return [outcome.prediction for outcome in outcomes]

    def _reads_as_typed(self, source: str) -> bool:
        """Whether the model gets this source as it is, with no search for sentences or literals.

        That holds for text in a native script, if the model translates into English and does not
        romanize, because such a model may have learned the script.
        """
        source_language, _ = self.model.languages
        if source_language == "en" or self._romanizing_steps:
            return False
        has_letters = any(map(str.isalpha, source))
        return has_letters and script_shares([source]).get("Latin", 0) < _LEAST_LATIN

    @property
    def _romanizing_steps(self) -> list[str]:
        return [step for step in self.tokenizer.preparation if step.startswith(ROMANIZE)]

    def _romanized(self, text: str) -> str:
        """Romanize the pair's native script, if the model was trained so.

        Into English, that script is text to translate, and must not be taken for a literal.
        """
        return prepared_text(text, self._romanizing_steps)

    def candidates(
        self, texts: Sequence[str], decoding: Decoding, batch_size: int
    ) -> list[list[str]]:
        """Each sentence's translations, best first.

        A long one goes in parts, and a word that cannot fit is copied.
        """
        parts_by_text = [list(self._fitting_parts(text.split())) for text in texts]
        split_count = sum(len(parts) > 1 for parts in parts_by_text)
        if split_count:
            message = "%d sentences are longer than the model reads, and are translated in parts"
            log.warning(message, split_count)

        readable = []
        copied = {}
        for part in dict.fromkeys(chain.from_iterable(parts_by_text)):
            if self._length(part.split()) <= self.limit:
                readable.append(part)
            else:
                copied[part] = [part]
        if copied:
            message = "%d words are each longer than the model reads, and are copied"
            log.warning(message, len(copied))

        outputs = self._write(readable, decoding, batch_size) | copied
        candidates = []
        for parts in parts_by_text:
            by_rank = zip(*(outputs[part] for part in parts), strict=False)
            candidates.append(list(map(" ".join, by_rank)) or [""])
        return candidates

    def likeliest(self, sentence: str, outputs: Sequence[str]) -> str | None:
        """The output that the (first) model would soonest write; None if any is too long for it."""
        source = self.read(plain_letters(sentence))
        targets = [self.tokenizer.words(output.split()) for output in outputs]
        if max(map(self.tokenizer.source_length, [source, *targets])) >= self.limit:
            return None
        scores = []
        for start in range(0, len(targets), _SCORED_AT_ONCE):
            scores += self.model.likelihoods(source, targets[start : start + _SCORED_AT_ONCE])
        return outputs[scores.index(max(scores))]

    def _fitting_parts(self, words: Sequence[str]) -> Iterator[str]:
        """Cut between words, at a sentence's end where possible, so that both channels fit."""
        if words and self._length(words) <= self.limit:
            yield " ".join(words)
            return
        part: list[str] = []
        for word in words:
            while part and self._length([*part, word]) > self.limit:
                ends = [count for count, earlier in enumerate(part, 1) if earlier[-1] in ".!?"]
                cut = ends[-1] if ends else len(part)
                yield " ".join(part[:cut])
                part = part[cut:]
            part.append(word)
        if part:
            yield " ".join(part)


@dataclass(frozen=True)
class _SentenceModel:
    """A translator with the settings of one call, as `text.faithful` asks for it."""

    translator: Translator
    decoding: Decoding
    batch_size: int

    def candidates(self, sentences: Sequence[str]) -> list[list[str]]:
        return self.translator.candidates(sentences, self.decoding, self.batch_size)

    def likeliest(self, sentence: str, outputs: Sequence[str]) -> str | None:
        return self.translator.likeliest(sentence, outputs)
