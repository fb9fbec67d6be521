"""Code-switched MLM: masked language modelling at switch points (Prasad et al. 2021, section 2).

Ordinary MLM may mask any word. The code-switched kind masks only beside a change of language, so
that all of the training goes into how languages meet. It needs each word's language:

    language        HI  EN  HI  EN  HI  HI  HI
    may be masked   x   x   x   x   x

**The allowed words** A are every word in ordinary MLM, and otherwise (`at_switch`):

    A = {i : language of i != language of i - 1, or language of i != language of i + 1}

Words of no language, such as names and punctuation, are passed over in finding the neighbours.

**The chosen words** M are `rate` x |A| words of the batch, drawn from A (`choose_masks`). A word
is chosen with all of its pieces. As in BERT, 80% are then masked, 10% turn random and 10% stay
as they are (`mlm_batch`).

**The loss** is that of restoring the pieces x_i of the chosen words (`masked_word_loss`):

    L = -mean_i log p(x_i | noised x)

`stages/mlm/module.py` trains with it. So do `stages/multitask`, where it may be one of the tasks,
and `stages/phonetic_init`, where any word may be masked.
"""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from comix_pl.method.losses import WHOLE, Batch, MaskedTarget
from comix_pl.models.source import Source
from comix_pl.prediction.tokenizer import Word, WordTokenizer, ids_of
from comix_pl.prediction.windows import Window

# Not every chosen word is masked, since no task will show the model masks.
_KEPT_SHARE = 0.1
_RANDOM_SHARE = 0.1
# The tags that SentiMix, LinCE, GLUECoS and the like give to words of no one language.
_NO_LANGUAGE = "O OTHER REST UNIV EMT NE NAME ACRO UNK UNDEF AMBIGUOUS MIXED FW SYM X"
_ENTITY_PREFIXES = ("NE_", "NE-", "B-", "I-")
# Where a data set has broken up a handle or a link, these tokens stand between its parts.
_ADDRESS_JOINERS = ("@", "_", "//", "/", ":", "://")
_TWITTER_HOST = (("t", "."), (".", "co"), ("t", "co"))  # neighbours in "t . co"


def mlm_batch(
    tokenizer: WordTokenizer,
    windows: Sequence[Window],
    rate: float,
    random: Random,
    share: slice = WHOLE,
) -> Batch:
    """Hide words of these sentences, for an encoder to restore.

    Args:
        tokenizer: The model's.
        windows: All sentences of the batch. Each one's `target` flags the words that may be
            masked; None allows all.
        rate: The share of those words that is chosen.
        random: The source of the noise.
        share: The sentences that this process trains on.

    Returns:
        The noised source and the ids under its chosen words, both [batch, length].
    """
    sentences = [window.words for window in windows]
    allowed = [window.target or [True] * len(window.words) for window in windows]
    masks = choose_masks(allowed, rate, random)
    batch_pieces = [piece for words in sentences for piece in ids_of(words)]

    def add_noise(word: Word) -> Word:
        masked = tokenizer.masked(word)
        draw = random.random()
        if draw < _RANDOM_SHARE:
            random_ids = random.choices(batch_pieces, k=len(word.ids))
            return Word(tuple(random_ids), masked.phonetic_ids)
        if draw < _RANDOM_SHARE + _KEPT_SHARE:
            return word
        return masked

    noised = []
    for words, flags in zip(sentences, masks, strict=True):
        flagged_words = zip(words, flags, strict=True)
        noised.append([add_noise(word) if is_chosen else word for word, is_chosen in flagged_words])
    target = MaskedTarget.of(tokenizer, sentences[share], masks[share])
    return Batch(Source.of(tokenizer, noised[share]), target, task="mlm")


def choose_masks(
    allowed: Sequence[Sequence[bool]], rate: float, random: Random
) -> list[list[bool]]:
    """Choose `rate` of a batch's allowed words, and at least one.

    Both `allowed` and the result have, for each sentence, a flag for each word.
    """
    allowed_places = [
        (row, place)
        for row, flags in enumerate(allowed)
        for place, is_allowed in enumerate(flags)
        if is_allowed
    ]
    count = int(rate * len(allowed_places) + random.random())  # rounded at random, to meet the rate
    count = min(max(count, 1), len(allowed_places))
    chosen = set(random.sample(allowed_places, count))
    return [
        [(row, place) in chosen for place in range(len(flags))] for row, flags in enumerate(allowed)
    ]


def at_switch(words: Sequence[str], tags: Sequence[str]) -> list[bool]:
    """Flag each word that is beside a change of language, given each word's language tag.

    Punctuation, emoji, numbers, names and addresses neither make nor hide a switch.
    """
    tags = [tag.upper() for tag in tags]
    tagged_words = zip(words, tags, _in_address(words), strict=True)
    places_with_language = [
        place
        for place, (word, tag, is_address) in enumerate(tagged_words)
        if any(map(str.isalpha, word)) and not is_address and _is_language(tag)
    ]
    beside_switch: set[int] = set()
    for left, right in pairwise(places_with_language):
        if tags[left] != tags[right]:
            beside_switch |= {left, right}
    return [place in beside_switch for place in range(len(words))]


def _is_language(tag: str) -> bool:
    return tag not in _NO_LANGUAGE.split() and not tag.startswith(_ENTITY_PREFIXES)


def _in_address(words: Sequence[str]) -> list[bool]:
    """Flag the words that are parts of handles and links, even where those have been broken up."""
    flags = []
    is_address = False
    for previous, word in pairwise(["", *words]):
        starts_address = word.startswith(("@", "http://", "https://")) or word in ("http", "https")
        is_joined = (
            previous in _ADDRESS_JOINERS
            or word in _ADDRESS_JOINERS
            or (previous, word) in _TWITTER_HOST
        )
        is_address = starts_address or (is_address and is_joined)
        flags.append(is_address)
    return flags
