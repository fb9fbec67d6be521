"""Hold a translator's targets to the matrix words that it can learn, and English that it can copy.

From a few thousand pairs, a model that knows only English learns the matrix language's grammar but
not its vocabulary. A rare word in a target then teaches it to write unrelated words for nouns.
"""

from collections import Counter
from collections.abc import Iterable

from comix_pl.examples import Parallel, Tagged
from comix_pl.text.mixing.grammar import base_form, without_possessive


class CommonWords:
    """The matrix words that a target may have. Numbers and marks count as such.

    Args:
        pairs: Parallel text.
        count: How many of its commonest matrix words to allow.
        others: More words to allow, such as those that the task's own targets have.
    """

    def __init__(self, pairs: Iterable[Parallel], count: int, others: Iterable[str] = ()) -> None:
        uses = Counter(word for pair in pairs for word in _uncopied(pair.matrix, pair.english))
        self._words = {word for word, _ in uses.most_common(count)} | set(others)

    def __contains__(self, word: object) -> bool:
        return not str(word).isalpha() or str(word).lower() in self._words

    def suffice_for(self, pair: Parallel) -> bool:
        """Whether each word on the matrix side is common, or is copied from the English side."""
        return all(word in self for word in _uncopied(pair.matrix, pair.english))

    def is_mixed_enough(self, pair: Parallel) -> bool:
        """Whether they suffice for the pair as it stands, and it already keeps some English."""
        words = [word for word in pair.matrix.words if word.isalpha()]
        return self.suffice_for(pair) and len(_uncopied(pair.matrix, pair.english)) < len(words)


def _uncopied(target: Tagged, english: Tagged) -> list[str]:
    """The target's words, in small letters, that are no form of a word in the English."""
    copies = {word.lower() for word in english.words}
    copies |= set(map(without_possessive, copies))
    tagged = zip(english.words, english.tags, strict=True)
    copies |= {base_form(word) for word, tag in tagged if tag == "VERB"}
    words = (word.lower() for word in target.words if word.isalpha())
    return [word for word in words if word not in copies]
