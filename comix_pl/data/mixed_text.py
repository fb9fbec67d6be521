"""Real code-mixed text for masked language modelling, with its words' languages if known."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from comix_pl.data.datasets import Located, locate
from comix_pl.data.inputs import Inputs
from comix_pl.data.intermediate import Names, listed
from comix_pl.data.splits import text_keys_of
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
    """The text that a masking stage trains on.

    With neither `tagged` nor `text`, it is the pair's tagged set, or else the task's training text.
    Naming a `tagger` or `word_lists` alone means that they are for the task's text.

    Attributes:
        tagged: Sets whose words have language tags.
        text: Sets of plain text.
        tagger: A model that tags the languages of plain text.
        word_lists: By language, the path of a list of its words, for tagging plain text.
    """

    inputs: Inputs
    tagged: Names = None
    text: Names = None
    tagger: str | None = None
    word_lists: Mapping[str, str] | None = None

    @property
    def names(self) -> list[str]:
        return [located.name for located in self._all_sets] or [self.inputs.data]

    @property
    def key(self) -> str:
        """A hash of the text, and of what tags it."""
        files = [located.key for located in self._all_sets]
        lists = {name: sha256(Path(path)) for name, path in (self.word_lists or {}).items()}
        task_text = None if files else self.inputs.hashes("task")["train"]
        tagger = self.tagger and model_key(self.tagger)
        return digest([files, task_text, tagger, lists])

    def read(self, made: Sequence[Tokens] = ()) -> list[Tokens]:
        """Read the distinct sentences that are not evaluated on.

        Args:
            made: Tagged sentences that an earlier step generated, to add to those read.

        Returns:
            The sentences. Those whose words' languages are unknown have no tags.
        """
        tagged = list(made)
        for located in self._tagged_sets:
            for source in located.training_sources:
                tagged += Examples(source, SENTENCES, located.reading)
        plain: list[str] = []
        for located in self._plain_sets:
            for source in located.training_sources:
                plain += read_texts(source, located.reading)
        has_sets = self._tagged_sets or self.text
        can_tag = self.tagger or self.word_lists
        if not has_sets and (can_tag or not made):
            plain = [text for example in self.inputs.splits.train for text in texts_of(example)]

        sentences = tagged + [Tokens(tuple(text.split()), ()) for text in plain if text.strip()]
        distinct = {sentence_key(sentence.text): sentence for sentence in sentences}
        kept = [
            sentence
            for sentence in distinct.values()
            if self.inputs.splits.held_out.isdisjoint(text_keys_of(sentence))
        ]
        if dropped := len(sentences) - len(kept):
            log.info("%d sentences are repeats or evaluation text, and are left out", dropped)
        return self._tag_by_lists(kept) if self.word_lists else kept

    def _tag_by_lists(self, sentences: list[Tokens]) -> list[Tokens]:
        """Tag the sentences that have no tags yet."""
        paths = self.word_lists or {}
        lists = {language: _read_word_list(Path(path)) for language, path in paths.items()}
        return [
            replace(sentence, tags=sentence.tags or tag_by_lists(sentence.tokens, lists))
            for sentence in sentences
        ]

    @property
    def _all_sets(self) -> list[Located]:
        return [*self._tagged_sets, *self._plain_sets]

    @property
    def _tagged_sets(self) -> list[Located]:
        user_chose = self.tagged or self.text or self.tagger or self.word_lists
        return self._locate(self.tagged if user_chose else self.inputs.sets.languages, "languages")

    @property
    def _plain_sets(self) -> list[Located]:
        return self._locate(self.text, None)

    def _locate(self, names: Names, kind: str | None) -> list[Located]:
        reading = self.inputs.data_reading.without_flags()
        return [locate(name, kind, self.inputs.store, reading) for name in listed(names)]


def tag_by_lists(words: Sequence[str], lists: Mapping[str, Collection[str]]) -> tuple[str, ...]:
    """Tag each word with the language whose list alone has it.

    Any other word is `UNK`. With a single list it is `UNLISTED`, which means the other language.
    """

    def tag(word: str) -> str:
        bare = "".join(bare_words(word))
        languages = [language for language, known in lists.items() if bare in known]
        if len(languages) == 1:
            return languages[0]
        return "UNLISTED" if len(lists) == 1 else "UNK"

    return tuple(map(tag, words))


def _read_word_list(path: Path) -> set[str]:
    """The first word of each line, case-folded."""
    return {line.split()[0].casefold() for line in read_lines(path) if line.split()}
