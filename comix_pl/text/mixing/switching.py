"""Find where a sentence changes language."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from comix_pl.text.words import bare_words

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


def tag_by_lists(words: Sequence[str], lists: Mapping[str, Collection[str]]) -> tuple[str, ...]:
    """The language whose list alone has the word. With one list, the rest is the other language."""

    def tag(word: str) -> str:
        found = [name for name, known in lists.items() if "".join(bare_words(word)) in known]
        if len(found) == 1:
            return found[0]
        return "UNLISTED" if len(lists) == 1 else "UNK"

    return tuple(map(tag, words))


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
