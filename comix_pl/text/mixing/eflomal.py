"""Align the sentence pairs on standard input in both directions, and print the links as JSON.

This is a process of its own, which imports no torch. On a Mac, sil-thot and torch each bring an
OpenMP runtime, and two in one process abort it.
"""

import json
import sys
from collections.abc import Sequence


def links(sentences: Sequence[Sequence[list[str]]]) -> list[list[tuple[int, int]]]:
    """For each pair, every word of the second side with the word of the first that explains it."""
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
    alignments = (model.get_training_alignment(n)[1].to_list() for n in range(len(sentences)))
    return [[(i - 1, j) for j, i in enumerate(places) if i > 0] for places in alignments]


if __name__ == "__main__":
    pairs = json.load(sys.stdin)
    print("\n" + json.dumps([links(pairs), links([pair[::-1] for pair in pairs])]))
