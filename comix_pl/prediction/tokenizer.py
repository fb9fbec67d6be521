"""Cut phonetic codes into pieces.

Between words and token ids, in both channels.
"""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, cycle, groupby
from string import punctuation
from typing import TYPE_CHECKING, Self

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from comix_pl.errors import ComixError
from comix_pl.prediction.special_tokens import SpecialTokens
from comix_pl.text.phonetics import phonetic, versioned
from comix_pl.text.preparation import SPLIT_UNKNOWN, TEXT_PREPARATION, prepared_word
from comix_pl.text.words import JOINED, tokenize

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


class PhoneticTokenizer:
    """A sentencepiece model over the codes of one phonetic scheme."""

    FILE = "phonetic.model"
    END, MASK = 1, 2

    def __init__(self, proto: bytes, scheme: str) -> None:
        # Format 1 stored its only Hinglish key without a version.
        self.proto, self.scheme = proto, "hinglish-1" if scheme == "hinglish" else scheme
        self._pieces = SentencePieceProcessor(model_proto=proto)

    @classmethod
    def train(cls, sentences: Iterable[str], pieces: int, scheme: str) -> Self:
        """Learn at most `pieces` pieces. The same sentences give the same model in any order."""
        lines = sorted({phonetic(sentence, scheme) for sentence in sentences} - {""})
        proto = io.BytesIO()
        try:
            SentencePieceTrainer.train(
                sentence_iterator=iter(lines),
                model_writer=proto,
                vocab_size=pieces,
                hard_vocab_limit=False,
                character_coverage=1.0,
                split_by_number=False,  # a code is a letter and digits
                split_by_unicode_script=False,
                bos_id=-1,
                eos_id=cls.END,
                control_symbols=["<mask>"],
                num_threads=1,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise ComixError(
                f"cannot cut this text into {pieces} phonetic pieces: {error}"
            ) from error
        return cls(proto.getvalue(), versioned(scheme))

    def __len__(self) -> int:
        return self._pieces.get_piece_size()

    def __call__(self, word: str) -> list[int]:
        return self._pieces.encode(phonetic(word, self.scheme))


@dataclass(frozen=True)
class Word:
    """A word's token ids in both channels. Keeping them together keeps the channels in step."""

    ids: tuple[int, ...]
    phonetic_ids: tuple[int, ...] = ()


def ids_of(words: Iterable[Word]) -> list[int]:
    return [piece for word in words for piece in word.ids]


class WordTokenizer:
    """Encodes word by word, so that tags, masks and cuts fall on whole words.

    Args:
        subwords: The backbone's own tokenizer, or an export's stand-in for it.
        text_size: The rows of the text embeddings; phonetic ids start here.
        positions: The most tokens that the model can read.
        preparation: What is done to a word first, by the names in `text.preparation`.
    """

    def __init__(
        self,
        subwords: PreTrainedTokenizerBase,
        special_tokens: SpecialTokens,
        text_size: int,
        positions: int,
        phonetic: PhoneticTokenizer | None = None,
        preparation: Sequence[str] = TEXT_PREPARATION,
    ) -> None:
        self.subwords, self.special_tokens = subwords, special_tokens
        self.text_size, self.phonetic, self.preparation = text_size, phonetic, preparation
        self.positions = positions
        self.word = lru_cache(maxsize=1 << 18)(self._word)
        # Some tokenizers give a word its usual pieces only after a space.
        self._space = ""
        self._space = " " * (self._pieces("a b") != self._pieces("a") + self._pieces("b"))

    @property
    def separator(self) -> Word:
        ids = self.special_tokens.separator or (self.special_tokens.end,)
        return Word(ids, self._phonetic_ids([PhoneticTokenizer.END]))

    def words(self, words: Iterable[str]) -> list[Word]:
        return [self.word(word) for word in words]

    @property
    def generative(self) -> bool:
        """Whether the model writes text."""
        return bool(self.special_tokens.target_prefix)

    def masked(self, word: Word) -> Word:
        """One mask per text piece. The code goes too, or it would give the word away.

        A decoder does not recover codes, so it gets one phonetic mask; an encoder, one per piece.
        """
        phonetic = [PhoneticTokenizer.MASK] * (1 if self.generative else len(word.phonetic_ids))
        return Word((self.special_tokens.mask,) * len(word.ids), self._phonetic_ids(phonetic))

    @property
    def blank(self) -> Word:
        """A masked word of unknown length."""
        return Word((self.special_tokens.mask,), self._phonetic_ids([PhoneticTokenizer.MASK]))

    def source(self, words: Sequence[Word]) -> list[int]:
        """Encoder input: the framed text, then the phonetic pieces if there is a channel."""
        text = [
            *self.special_tokens.source_prefix,
            *ids_of(words),
            *self.special_tokens.source_suffix,
        ]
        if sentinels := self.special_tokens.sentinels:
            turns = cycle(sentinels)
            text = [next(turns) if piece == sentinels[0] else piece for piece in text]
        return text + [code for word in [*words, self.separator] for code in word.phonetic_ids]

    def inputs(self, words: Sequence[Word]) -> dict[str, list[int]]:
        """`input_ids`, and beside each whatever else the model reads.

        That is `token_type_ids`, and `word_ids` to join an encoder's channels.
        """
        ids, frame = self.source(words), self.special_tokens
        inputs = {"input_ids": ids}
        if frame.segments:
            first = ids.index(frame.end) + 1 if frame.end in ids else len(ids)
            inputs["token_type_ids"] = [0] * first + [1] * (len(ids) - first)
        if self.phonetic and not self.generative:
            inputs["word_ids"] = self.spread(words, range(len(words)), -1)
        return inputs

    def spread(self, words: Sequence[Word], values: Sequence[int], outside: int) -> list[int]:
        """From a value per word to one per id of the source, with `outside` for the frame."""
        pairs = list(zip(words, values, strict=True))
        return [
            *(outside for _ in self.special_tokens.source_prefix),
            *(value for word, value in pairs for _ in word.ids),
            *(outside for _ in self.special_tokens.source_suffix),
            *(value for word, value in pairs for _ in word.phonetic_ids),
            *(outside for _ in self.separator.phonetic_ids),
        ]

    def starts(self, words: Sequence[Word]) -> list[int]:
        """Where in the source each word's text begins, and then where the last one's ends."""
        lengths = (len(word.ids) for word in words)
        return list(accumulate(lengths, initial=len(self.special_tokens.source_prefix)))

    def lengths(self, words: Sequence[Word]) -> tuple[int, int]:
        """Of the source's text channel and of its phonetic one."""
        framing = len(self.special_tokens.source_prefix) + len(self.special_tokens.source_suffix)
        return len(ids_of(words)) + framing, sum(len(word.phonetic_ids) for word in words) + 1

    def source_length(self, words: Sequence[Word]) -> int:
        return max(self.lengths(words))

    def target(self, words: Sequence[Word]) -> list[int]:
        return [*self.special_tokens.target_prefix, *ids_of(words), self.special_tokens.end]

    def decode(self, ids: Sequence[int]) -> str:
        """The text of a target, on one line."""
        ids = list(ids[len(self.special_tokens.target_prefix) :])
        if self.special_tokens.end in ids:
            ids = ids[: ids.index(self.special_tokens.end)]
        text = self.subwords.decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return " ".join(text.split())

    def _word(self, word: str) -> Word:
        if len(word) == 2 and word[0] == JOINED and word[1] in punctuation:
            after = len(self._pieces("a"))  # so that it has its pieces of a word's end
            return Word(tuple(self._pieces("a" + word[1])[after:] or self._pieces(word[1])))
        word = prepared_word(word, self.preparation)
        pieces, unknown = self._pieces(word), self.subwords.unk_token_id
        if SPLIT_UNKNOWN in self.preparation and unknown in pieces:
            apart = (piece for token in tokenize(word) for piece in self._pieces(token))
            runs = groupby(apart, key=lambda piece: piece == unknown)
            pieces = [p for is_unknown, run in runs for p in ([unknown] if is_unknown else run)]
        phonetic = self._phonetic_ids(self.phonetic(word)) if self.phonetic else ()
        return Word(tuple(pieces or [unknown]), phonetic)

    def _pieces(self, word: str) -> list[int]:
        # A user's "<mask>" or "</s>" is text like any other.
        return self.subwords.encode(
            self._space + word, add_special_tokens=False, split_special_tokens=True, verbose=False
        )

    def _phonetic_ids(self, pieces: Iterable[int]) -> tuple[int, ...]:
        return tuple(self.text_size + piece for piece in pieces) if self.phonetic else ()
