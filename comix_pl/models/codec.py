"""Between words and token ids, in both channels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Any

from comix_pl.models.frames import SpecialTokens
from comix_pl.models.phonetic.tokenizer import SoundTokenizer
from comix_pl.text.preparation import NFC, SPLIT_UNKNOWN, TEXT_PREPARATION, nfc
from comix_pl.text.words import tokenize


@dataclass(frozen=True)
class Word:
    """A word's text and phonetic pieces. Keeping them together keeps the channels in step."""

    pieces: tuple[int, ...]
    sounds: tuple[int, ...] = ()


def pieces_of(words: Iterable[Word]) -> list[int]:
    return [piece for word in words for piece in word.pieces]


class Codec:
    """Encodes word by word, so that tags, masks and cuts fall on whole words.

    Args:
        text_size: The rows of the text embeddings; phonetic ids start here.
        preparation: What is done to a word first, by the names in `text.preparation`.
    """

    def __init__(
        self,
        tokenizer: Any,
        frame: SpecialTokens,
        text_size: int,
        sounds: SoundTokenizer | None = None,
        preparation: Sequence[str] = TEXT_PREPARATION,
    ) -> None:
        self.tokenizer, self.frame = tokenizer, frame
        self.text_size, self.sounds, self.preparation = text_size, sounds, preparation
        self.word = lru_cache(maxsize=1 << 18)(self._word)
        self.separator = Word(
            (frame.end,) * frame.separators, self._sound_ids([SoundTokenizer.END])
        )

    def words(self, words: Iterable[str]) -> list[Word]:
        return [self.word(word) for word in words]

    @property
    def generative(self) -> bool:
        """Whether the model has a decoder."""
        return bool(self.frame.target_prefix)

    def masked(self, word: Word) -> Word:
        """One mask per text piece. The code goes too, or it would give the word away.

        A decoder does not recover codes, so it gets one phonetic mask; an encoder, one per piece.
        """
        sounds = [SoundTokenizer.MASK] * (1 if self.generative else len(word.sounds))
        return Word((self.frame.mask,) * len(word.pieces), self._sound_ids(sounds))

    @property
    def blank(self) -> Word:
        """A masked word of unknown length."""
        return Word((self.frame.mask,), self._sound_ids([SoundTokenizer.MASK]))

    def source(self, words: Sequence[Word]) -> list[int]:
        """Encoder input: the framed text, then the phonetic pieces if there is a channel."""
        text = [*self.frame.source_prefix, *pieces_of(words), *self.frame.source_suffix]
        return text + [sound for word in [*words, self.separator] for sound in word.sounds]

    def spread(self, words: Sequence[Word], values: Sequence[int], outside: int) -> list[int]:
        """From a value per word to one per id of the source, with `outside` for the frame."""
        pairs = list(zip(words, values, strict=True))
        return [
            *(outside for _ in self.frame.source_prefix),
            *(value for word, value in pairs for _ in word.pieces),
            *(outside for _ in self.frame.source_suffix),
            *(value for word, value in pairs for _ in word.sounds),
            *(outside for _ in self.separator.sounds),
        ]

    def starts(self, words: Sequence[Word]) -> list[int]:
        """Where in the source each word's text begins, and then where the last one's ends."""
        lengths = (len(word.pieces) for word in words)
        return list(accumulate(lengths, initial=len(self.frame.source_prefix)))

    def lengths(self, words: Sequence[Word]) -> tuple[int, int]:
        """Of the source's text channel and of its phonetic one."""
        framing = len(self.frame.source_prefix) + len(self.frame.source_suffix)
        return len(pieces_of(words)) + framing, sum(len(word.sounds) for word in words) + 1

    def source_length(self, words: Sequence[Word]) -> int:
        return max(self.lengths(words))

    def target(self, words: Sequence[Word]) -> list[int]:
        return [*self.frame.target_prefix, *pieces_of(words), self.frame.end]

    def decode(self, ids: Sequence[int]) -> str:
        """The text of a target, on one line."""
        ids = list(ids[len(self.frame.target_prefix) :])
        if self.frame.end in ids:
            ids = ids[: ids.index(self.frame.end)]
        text = self.tokenizer.decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return " ".join(text.split())

    def _word(self, word: str) -> Word:
        word = nfc(word) if NFC in self.preparation else word
        pieces, unknown = self._pieces(word), self.tokenizer.unk_token_id
        if SPLIT_UNKNOWN in self.preparation and unknown in pieces:
            apart = (piece for token in tokenize(word) for piece in self._pieces(token))
            runs = groupby(apart, key=lambda piece: piece == unknown)
            pieces = [p for is_unknown, run in runs for p in ([unknown] if is_unknown else run)]
        sounds = self._sound_ids(self.sounds(word)) if self.sounds else ()
        return Word(tuple(pieces or [unknown]), sounds)

    def _pieces(self, word: str) -> list[int]:
        # A user's "<mask>" or "</s>" is text like any other.
        return self.tokenizer.encode(
            word, add_special_tokens=False, split_special_tokens=True, verbose=False
        )

    def _sound_ids(self, pieces: Iterable[int]) -> tuple[int, ...]:
        return tuple(self.text_size + piece for piece in pieces) if self.sounds else ()
