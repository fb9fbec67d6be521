"""Align the sentence pairs on standard input in both directions, and print the links as JSON.

This runs as a separate process, which imports no torch. On a Mac, sil-thot and torch each bring an
OpenMP runtime, and two in one process abort it.
"""

import json
import sys
from collections.abc import Sequence


def align(sentences: Sequence[Sequence[list[str]]]) -> list[list[tuple[int, int]]]:
    """Link each word of a pair's second sentence to the word of the first that explains it.

    Returns:
        For each pair, its links as (place in the first sentence, place in the second).
    """
    from thot.alignment import EflomalAlignmentModel

    model = EflomalAlignmentModel()
    model.seed = 1
    model.deterministic = True
    model.emit_training_alignments = True
    for first, second in sentences:
        model.add_sentence_pair(first, second)
    model.start_training()
    for _ in range(model.scheduled_iterations):
        model.train()
    model.end_training()
    links = []
    for index in range(len(sentences)):
        # eflomal counts the first sentence's words from 1, and has 0 for "no word".
        sources = model.get_training_alignment(index)[1].to_list()
        links.append([(source - 1, place) for place, source in enumerate(sources) if source > 0])
    return links


if __name__ == "__main__":
    pairs = json.load(sys.stdin)
    forward = align(pairs)
    backward = align([pair[::-1] for pair in pairs])
    print("\n" + json.dumps([forward, backward]))  # the caller reads the last line
