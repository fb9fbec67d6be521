"""Choose the parallel pairs whose English is most like a task's (Moore and Lewis 2010).

A sentence scores the mean log ratio of its words' frequencies in the task and in the corpora. The
corpora are read twice, before any tagging, and only the best sentences so far are held in memory.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence

from comix_pl.text.words import sentence_key, tokenize

Corpus = Callable[[], Iterable[str]]  # reads a corpus's English sentences from the start

_PRIOR_WORDS = 4  # neutral words added to each sentence, so that the shortest do not all win


def nearest(
    corpora: Sequence[Corpus], task: Iterable[str], count: int, held_out: Container[str]
) -> list[list[int]]:
    """Choose sentences, each only once. Of two that score the same, the earlier wins.

    Args:
        corpora: The sentences to choose from.
        task: The task's English texts.
        count: How many to choose in all.
        held_out: The `sentence_key` of each sentence that must not be chosen.

    Returns:
        For each corpus, the numbers of its chosen sentences, in their order.
    """
    weights = _word_weights((text for corpus in corpora for text in corpus()), task)
    best: list[tuple[float, int, int, str]] = []  # a heap, with the worst at its top
    keys: set[str] = set()  # of those
    for place, corpus in enumerate(corpora):
        for number, text in enumerate(corpus()):
            words = tokenize(text.lower())
            score = sum(map(weights.__getitem__, words)) / (len(words) + _PRIOR_WORDS)
            if len(best) == count and score <= best[0][0]:
                continue
            key = sentence_key(text)
            if key in keys or key in held_out:
                continue
            keys.add(key)
            heapq.heappush(best, (score, -place, -number, key))
            if len(best) > count:
                keys.remove(heapq.heappop(best)[-1])

    chosen: list[list[int]] = [[] for _ in corpora]
    for _, negated_place, negated_number, _ in best:
        chosen[-negated_place].append(-negated_number)
    return list(map(sorted, chosen))


def _word_weights(sentences: Iterable[str], task: Iterable[str]) -> dict[str, float]:
    """For each word of the sentences, the log ratio of its frequencies in the task and in them."""
    task_counts = Counter(word for text in task for word in tokenize(text.lower()))
    counts = Counter(word for text in sentences for word in tokenize(text.lower()))
    scale = counts.total() / max(task_counts.total(), 1)
    # Averaging a ratio with 1 keeps the logarithm finite for a word that the task lacks.
    return {
        word: math.log((scale * task_counts[word] / uses + 1) / 2) for word, uses in counts.items()
    }
