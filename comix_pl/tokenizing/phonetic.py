"""Cut phonetic codes into pieces."""

import io
from collections.abc import Iterable
from typing import Self

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from comix_pl.errors import ComixError
from comix_pl.text.phonetics import phonetic, versioned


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
