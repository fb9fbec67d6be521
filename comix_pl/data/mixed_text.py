"""Real code-mixed text for masked language modelling, with its words' languages if known."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from comix_pl.data.datasets import Located, locate
from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Names, listed
from comix_pl.data.splits import all_keys
from comix_pl.examples import Tokens, texts_of
from comix_pl.formats.examples import Examples
from comix_pl.formats.examples.texts import read_texts
from comix_pl.formats.examples.tokens import SENTENCES
from comix_pl.formats.records.documents import read_lines
from comix_pl.hashing import digest, model_key, sha256
from comix_pl.text.words import bare_words, sentence_key

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MixedText:
    """With neither `tagged` nor `text`: the pair's tagged set, or else the task's training text.

    Naming a `tagger` or `word_lists` alone means that they are for the task's text.
    """

    inputs: Inputs
    tagged: Names = None
    text: Names = None
    tagger: str | None = None
    word_lists: Mapping[str, str] | None = None

    @property
    def names(self) -> list[str]:
        return [s.name for s in [*self._tagged_sets, *self._plain_sets]] or [self.inputs.data]

    @property
    def key(self) -> str:
        files = [located.key for located in [*self._tagged_sets, *self._plain_sets]]
        lists = {name: sha256(Path(path)) for name, path in (self.word_lists or {}).items()}
        own = None if files else self.inputs.hashes("task")["train"]
        return digest([files, own, self.tagger and model_key(self.tagger), lists])

    def read(self, made: Sequence[Tokens] = ()) -> list[Tokens]:
        """Distinct sentences that are not evaluated on. Those of unknown language have no tags."""
        tagged = [*made] + [
            sentence
            for located in self._tagged_sets
            for source in located.training_sources
            for sentence in Examples(source, SENTENCES, located.reading)
        ]
        plain = [
            text
            for located in self._plain_sets
            for source in located.training_sources
            for text in read_texts(source, located.reading)
        ]
        if not (self._tagged_sets or self.text) and (self.tagger or self.word_lists or not made):
            plain = [text for example in self.inputs.splits.train for text in texts_of(example)]
        sentences = tagged + [Tokens(tuple(text.split()), ()) for text in plain if text.strip()]
        distinct = {sentence_key(sentence.text): sentence for sentence in sentences}
        kept = [s for s in distinct.values() if self.inputs.splits.held_out.isdisjoint(all_keys(s))]
        if dropped := len(sentences) - len(kept):
            log.info("%d sentences are repeats or evaluation text, and are left out", dropped)
        return self._tag_by_lists(kept) if self.word_lists else kept

    def _tag_by_lists(self, sentences: list[Tokens]) -> list[Tokens]:
        lists = {
            language: {
                line.split()[0].casefold() for line in read_lines(Path(path)) if line.split()
            }
            for language, path in (self.word_lists or {}).items()
        }
        return [s if s.tags else Tokens(s.tokens, tag_by_lists(s.tokens, lists)) for s in sentences]

    @property
    def _tagged_sets(self) -> list[Located]:
        chosen = self.tagged or self.text or self.tagger or self.word_lists
        return self._locate(self.tagged if chosen else self.inputs.sets.languages, "languages")

    @property
    def _plain_sets(self) -> list[Located]:
        return self._locate(self.text, None)

    def _locate(self, names: Names, kind: str | None) -> list[Located]:
        reading = self.inputs.data_reading.without_flags()
        return [locate(name, kind, self.inputs.store, reading) for name in listed(names)]


def tag_by_lists(words: Sequence[str], lists: Mapping[str, Collection[str]]) -> tuple[str, ...]:
    """The language whose list alone has the word. With one list, the rest is the other language."""

    def tag(word: str) -> str:
        found = [name for name, known in lists.items() if "".join(bare_words(word)) in known]
        if len(found) == 1:
            return found[0]
        return "UNLISTED" if len(lists) == 1 else "UNK"

    return tuple(map(tag, words))
