"""Learn from sentence pairs which English words each word of the matrix language stands for.

`models/whole_words.py` starts the embeddings of new tokens from these glosses.
"""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice

from comix_pl.data.inputs import Inputs
from comix_pl.formats.examples.bitext import text_of
from comix_pl.text.dictionary import english_words
from comix_pl.text.mixing.alignment import MOST_PAIRS, has_aligner, word_links
from comix_pl.text.orthography import variation_key
from comix_pl.text.words import sentence_key, tokenize

log = logging.getLogger(__name__)

Gloss = dict[str, float]  # English words, with weights that add up to at most 1
WordPair = tuple[list[str], list[str]]  # the words of a matrix sentence, and of its English

_FEWEST_USES = 2
_MOST_ENGLISH_USES = 0.1  # for each use in mixed text; with more, a word is a name or a loan
_TASK_WEIGHT = 3  # a link in the task's own pairs counts as so many in parallel text
_MOST_MEANINGS = 5
_ADDED_USES = 0.5  # added to a word's count, so that a single link proves less


def learn_glosses(inputs: Inputs, with_parallel: bool) -> dict[str, Gloss]:
    """Find the matrix words that are worth a token, and gloss them.

    Args:
        inputs: The job's data. Of the task's, only the training pairs are read.
        with_parallel: Whether to read the job's parallel text too, which has many more words.

    Returns:
        Each word's gloss. Its weights add up to less, the less often the word has a partner.
    """
    pairs = [(_words(mixed), _words(english)) for mixed, english in inputs.mixed_texts]
    weights = [_TASK_WEIGHT] * len(pairs)
    if with_parallel:
        pairs += _parallel_pairs(inputs)
        weights += [1] * (len(pairs) - len(weights))
    words = _frequent_words(pairs)
    if not has_aligner():
        log.warning("there is no word aligner here, so new tokens start without their meanings")
        return {word: {} for word in words}

    def key(word: str) -> str:
        """What a word's spellings have in common."""
        return variation_key(word.lower()) if inputs.pair.romanizer else word.lower()

    keyed_pairs = [(list(map(key, matrix)), english) for matrix, english in pairs[:MOST_PAIRS]]
    log.info("aligning %d pairs, to learn the English for %d words", len(keyed_pairs), len(words))
    glosses = align_glosses(keyed_pairs, weights[:MOST_PAIRS])
    return {word: glosses.get(key(word), {}) for word in words}


def align_glosses(pairs: Sequence[WordPair], weights: Sequence[int]) -> dict[str, Gloss]:
    """Gloss each matrix word by the English words that it is most often aligned with.

    Args:
        pairs: The sentences to align.
        weights: How much each pair counts.
    """
    lowered = [(matrix, [word.lower() for word in english]) for matrix, english in pairs]
    uses = Counter[str]()
    partners: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (matrix, english), weight, links in zip(pairs, weights, word_links(lowered), strict=True):
        for word in matrix:
            uses[word] += weight
        for i, j in sorted([*links.forward, *links.backward]):
            is_first = j == 0 and english[j] != "I"  # its capital says nothing of the word
            partners[matrix[i]][english[j].lower() if is_first else english[j]] += weight
    return {word: _gloss(counts, uses[word]) for word, counts in partners.items()}


def _gloss(partners: Counter[str], uses: int) -> Gloss:
    """Weigh a word's commonest partners. Their counts are of links in both directions."""
    linked_share = min(partners.total() / 2 / (uses + _ADDED_USES), 1)
    commonest = Counter(dict(partners.most_common(_MOST_MEANINGS)))
    scale = math.sqrt(linked_share) / commonest.total()
    return {english: count * scale for english, count in commonest.items()}


def _frequent_words(pairs: Sequence[WordPair]) -> list[str]:
    """The words, as they are spelled, that the matrix side often has and the English side lacks."""
    uses = Counter(word for matrix, _ in pairs for word in matrix if word.isalpha())
    matrix_uses = Counter(word.lower() for matrix, _ in pairs for word in matrix)
    english_uses = Counter(word.lower() for _, english in pairs for word in english)

    def is_english(word: str) -> bool:
        is_copied = english_uses[word] > _MOST_ENGLISH_USES * matrix_uses[word]
        return is_copied or word in english_words()

    frequent = (word for word, count in uses.items() if count >= _FEWEST_USES)
    return sorted(word for word in frequent if not (word.isupper() or is_english(word.lower())))


def _parallel_pairs(inputs: Inputs) -> Iterator[WordPair]:
    """An even sample of the parallel text, romanized, without repeats or evaluation sentences."""
    preparations = inputs.preparations
    stride = math.ceil(sum(each.survey.pairs for each in preparations) / MOST_PAIRS)
    rows = chain.from_iterable(each.rows() for each in preparations)
    romanize = cache(inputs.romanizer)
    skipped = set(inputs.splits.held_out)
    for english_side, matrix_side in islice(rows, 0, None, stride):
        english = text_of(english_side)
        matrix = " ".join(map(romanize, tokenize(text_of(matrix_side))))
        keys = {sentence_key(english), sentence_key(matrix)}
        if skipped.isdisjoint(keys):
            skipped |= keys
            yield _words(matrix), _words(english)


def _words(text: str) -> list[str]:
    return [token for token in tokenize(text) if token[0].isalpha()]
