"""Choose the sentences of a corpus that are most like a task's (Moore and Lewis 2010)."""

from collections import Counter
from collections.abc import Iterable

import numpy
from numpy.typing import NDArray

from comix_pl.corpora.annotate.corpus import PreparedCorpus
from comix_pl.text.words import tokenize

_PRIOR_WORDS = 4  # that tell nothing, added to each sentence so that the shortest do not all win


def nearest(
    corpus: PreparedCorpus, indices: NDArray[numpy.int64], english: Iterable[str], count: int
) -> NDArray[numpy.int64]:
    """So many of `indices`, in their order, with one pair for each English sentence.

    A sentence scores the mean log ratio of its words' frequencies in `english` and in the corpus.
    """
    task = Counter(word for text in english for word in tokenize(text.lower()))
    general = Counter[str]()
    for found in corpus.scan("english", indices):
        for word, times in zip(found.vocabulary, numpy.bincount(found.words).tolist(), strict=True):
            general[word.lower()] += times
    scale, scores, keys = general.total() / max(task.total(), 1), [], []
    for found in corpus.scan("english", indices):
        words = map(str.lower, found.vocabulary)
        ratios = numpy.log([(scale * task[word] / general[word] + 1) / 2 for word in words])
        scores.append(found.sums(ratios) / (numpy.diff(found.bounds) + _PRIOR_WORDS))
        keys += found.keys().to_pylist()
    firsts = numpy.unique(numpy.array(keys, object), return_index=True)[1]
    best = firsts[(-numpy.concatenate(scores)[firsts]).argsort(kind="stable")[:count]]
    return indices[numpy.sort(best)]
