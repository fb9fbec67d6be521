"""Make a model lose negations, and write the outputs in which comix puts them back, to be read.

Usage: python -m benchmarks.negations MODEL OUT.tsv [--count 100]

A good model seldom loses one. So its search is given each everyday message without its negation,
and the checks and the choice of a place are given the real message.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import regex

from comix_pl.data.datasets import EVERYDAY
from comix_pl.data.inputs import Inputs
from comix_pl.data.store import Store
from comix_pl.examples import texts_of
from comix_pl.formats.writing import write_rows
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.tasks.translation import Translator
from comix_pl.text.pairs import load_pair
from comix_pl.text.paragraphs import translate_texts

# Patterns of a negated verb, each with its positive form. The first that matches applies.
_POSITIVES = {
    r"\b(?:do not|don't|never) ": "",
    r"\b(?:cannot|can't)": "can",
    r"\bwon't": "will",
    r"n't\b| not\b": "",
}


def positive(sentence: str) -> str:
    for pattern, replacement in _POSITIVES.items():
        changed = regex.sub(pattern, replacement, sentence, count=1, flags=regex.IGNORECASE)
        if changed != sentence:
            return changed[0].upper() + changed[1:]
    return sentence


@dataclass(frozen=True)
class Forgetful:
    """A `SentenceModel` that overlooks a sentence's negation when it writes."""

    translator: Translator

    def candidates(self, sentences: Sequence[str]) -> list[list[str]]:
        decoding = self.translator.model.decoding
        return self.translator.candidates(list(map(positive, sentences)), decoding, batch_size=32)

    def likeliest(self, sentence: str, outputs: Sequence[str]) -> str | None:
        return self.translator.likeliest(sentence, outputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    translator = load_task([options.model])
    assert isinstance(translator, Translator)
    parts = Inputs(load_pair("hi-en"), Store(), EVERYDAY).parts
    messages = [texts_of(pair)[0] for pair in parts["test"] + parts["validation"]]
    negated = [message for message in messages if positive(message) != message]
    results = translate_texts(negated, Forgetful(translator), translator.meaning)
    rows = (
        {"english": message, "output": result.text, "placed": " ".join(result.placed)}
        for message, result in zip(negated, results, strict=True)
        if any(map(translator.meaning.negations.is_negation, result.placed))
    )
    write_rows(options.out, [list(islice(rows, options.count))])


if __name__ == "__main__":
    main()
