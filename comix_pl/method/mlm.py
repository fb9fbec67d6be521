"""Masked language modelling over whole words, of which only some may be open to masking.

Find where a sentence changes language.
"""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from comix_pl.method.losses import WHOLE, Batch, MaskedTarget
from comix_pl.models.source import Source
from comix_pl.prediction.tokenizer import Word, WordTokenizer, ids_of
from comix_pl.prediction.windows import Window

# As in BERT, some chosen words stay and some turn random, since no task will show the model masks.
_KEPT, _RANDOM = 0.1, 0.1


def choose_masks(
    allowed: Sequence[Sequence[bool]], rate: float, random: Random
) -> list[list[bool]]:
    """Choose `rate` of a batch's allowed words, and at least one."""
    places = [(row, n) for row, flags in enumerate(allowed) for n, flag in enumerate(flags) if flag]
    count = int(rate * len(places) + random.random())  # rounded at random, so as to meet the rate
    chosen = set(random.sample(places, min(max(count, 1), len(places))))
    return [[(row, n) in chosen for n in range(len(flags))] for row, flags in enumerate(allowed)]


def mlm_batch(
    tokenizer: WordTokenizer,
    windows: Sequence[Window],
    rate: float,
    random: Random,
    share: slice = WHOLE,
) -> Batch:
    """A window's gold says which words may be masked; None allows all."""
    sentences = [window.words for window in windows]
    masks = choose_masks([w.target or [True] * len(w.words) for w in windows], rate, random)
    pieces = [piece for words in sentences for piece in ids_of(words)]

    def noised(word: Word) -> Word:
        draw, masked = random.random(), tokenizer.masked(word)
        if draw < _RANDOM:
            return Word(tuple(random.choices(pieces, k=len(word.ids))), masked.phonetic_ids)
        return word if draw < _RANDOM + _KEPT else masked

    inputs = [
        [noised(word) if chosen else word for word, chosen in zip(words, flags, strict=True)]
        for words, flags in zip(sentences, masks, strict=True)
    ]
    target = MaskedTarget.of(tokenizer, sentences[share], masks[share])
    return Batch(Source.of(tokenizer, inputs[share]), target, task="mlm")


# The tags that SentiMix, LinCE, GLUECoS and the like give to words of no one language.
_NO_LANGUAGE = "O OTHER REST UNIV EMT NE NAME ACRO UNK UNDEF AMBIGUOUS MIXED FW SYM X"


def at_switch(words: Sequence[str], tags: Sequence[str]) -> list[bool]:
    """Whether each word's nearest neighbour with a language, on either side, has another one.

    Punctuation, emoji, numbers, names and addresses neither make nor hide a switch.
    """
    tags = [tag.upper() for tag in tags]
    spoken = [
        place
        for place, (word, tag, address) in enumerate(
            zip(words, tags, _addresses(words), strict=True)
        )
        if any(map(str.isalpha, word)) and not address and _is_language(tag)
    ]
    switches = {p for pair in pairwise(spoken) if tags[pair[0]] != tags[pair[1]] for p in pair}
    return [place in switches for place in range(len(words))]


def _is_language(tag: str) -> bool:
    return tag not in _NO_LANGUAGE.split() and not tag.startswith(("NE_", "NE-", "B-", "I-"))


def _addresses(words: Sequence[str]) -> list[bool]:
    """Which words are parts of handles and links, even where a tokenizer has broken those up."""
    flags: list[bool] = []
    for before, word in pairwise(["", *words]):
        starts = word.startswith(("@", "http://", "https://")) or word in ("http", "https")
        joiners = ("@", "_", "//", "/", ":", "://")
        goes_on = flags and flags[-1] and (before in joiners or word in joiners)
        flags.append(bool(starts or goes_on or (flags and flags[-1] and _in_host(before, word))))
    return flags


def _in_host(before: str, word: str) -> bool:
    """Twitter's "t . co"."""
    return (before, word) in (("t", "."), (".", "co"), ("t", "co"))
