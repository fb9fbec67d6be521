"""POS tags for a language that has no tagger, from the English words that its words align with."""

from collections.abc import Iterator
from dataclasses import replace

from comix_pl.corpora.annotate.corpus import PreparedCorpus
from comix_pl.examples import Parallel
from comix_pl.text.mixing.alignment import MOST_PAIRS, WEAKEST, Alignment

UNKNOWN = "X"


def projected(corpus: PreparedCorpus) -> Iterator[Parallel]:
    """A word tagged `UNKNOWN` takes the tag of its likeliest partner (Yarowsky and Ngai 2001)."""
    stride = -(-len(corpus) // MOST_PAIRS)
    alignment = Alignment([corpus[number] for number in range(0, len(corpus), stride)])
    for pair in map(corpus.__getitem__, range(len(corpus))):
        tags = tuple(
            pair.english.tags[row.index(max(row))]
            if tag == UNKNOWN and max(row) >= WEAKEST
            else tag
            for tag, row in zip(pair.matrix.tags, alignment(pair), strict=True)
        )
        yield replace(pair, matrix=replace(pair.matrix, tags=tags))
