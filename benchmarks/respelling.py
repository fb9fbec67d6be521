"""Score sentiment or NER models on their test part, as it is and with its words respelled.

A matrix-language word gets another spelling that the pair's lexicon attests, drawn by how many
people chose it. The figure for respelled text is the mean of three draws.

Usage: python -m benchmarks.respelling MODEL [MODEL ...] [--mirror DIR]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

import regex

from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.data.inputs import Inputs
from comix_pl.data.lexicons import find_lexicon, read_lexicon
from comix_pl.data.model_data import find_model_data
from comix_pl.examples import Labelled, Tokens
from comix_pl.prediction.loading import load_task
from comix_pl.reports.comparison import choose_metric
from comix_pl.runs import Run

_WORD = regex.compile(r"(?<![\w@#/])[A-Za-z]+(?![\w/])")  # not in a handle, hashtag or address
_SEEDS = 1, 2, 3


class Respeller:
    """Gives each matrix-language word of an example another attested spelling, in the same case.

    A spelling that several words share stands for the word that it spells most often.

    Args:
        lexicon: Entries of a native word, a spelling, and how many people chose that spelling.
        is_matrix: Tells whether a spelling is of the matrix language, and so may change.
    """

    def __init__(self, lexicon: Iterable[tuple[str, str, int]], is_matrix: Callable[[str], bool]):
        spellings = defaultdict[str, Counter[str]](Counter)
        meanings = defaultdict[str, Counter[str]](Counter)
        for native, spelling, count in lexicon:
            spellings[native][spelling] += count
            meanings[spelling][native] += count
        self._alternatives: dict[str, dict[str, int]] = {}
        for spelling, native_counts in meanings.items():
            if is_matrix(spelling):
                [(native, _)] = native_counts.most_common(1)
                self._alternatives[spelling] = {
                    other: count for other, count in spellings[native].items() if other != spelling
                }

    def __call__(self, example: Labelled | Tokens, random: Random) -> Labelled | Tokens:
        def respell(match: regex.Match[str]) -> str:
            word = match[0]
            alternatives = self._alternatives.get(word.lower())
            if not alternatives:
                return word
            [spelling] = random.choices(list(alternatives), list(alternatives.values()))
            if word.istitle():
                return spelling.title()
            return spelling.upper() if word.isupper() else spelling

        if isinstance(example, Tokens):
            tokens = tuple(_WORD.sub(respell, token) for token in example.tokens)
            return replace(example, tokens=tokens)
        return replace(example, text=_WORD.sub(respell, example.text))


def _words(examples: Sequence[Labelled | Tokens]) -> list[str]:
    return [word for example in examples for word in example.text.split()]


def measure(folder: Path, inputs: Inputs) -> dict[str, float]:
    """Score a model on the plain and the respelled test part."""
    task = load_task([folder])
    metric = choose_metric(Run.load(folder), asked=None)

    def score(examples: Sequence[Labelled | Tokens]) -> float:
        return task.score(task.predict(list(map(task.input_of, examples))), examples)[metric]

    sets = inputs.pair.sets
    examples = inputs.splits.test
    languages = replace(inputs, parallel=sets.parallel, lexicon=sets.lexicon).word_languages()
    lexicon = read_lexicon(find_lexicon(str(sets.lexicon), inputs.store))
    respell = Respeller(lexicon, lambda word: languages(word) == [inputs.pair.matrix])
    draws = [[respell(example, random) for example in examples] for random in map(Random, _SEEDS)]
    plain = score(examples)
    respelled = fmean(map(score, draws))
    changed = 100 * fmean(map(str.__ne__, _words(examples), _words(draws[0])))
    return {
        "words_changed": changed,
        metric: plain,
        "respelled": respelled,
        "drop": plain - respelled,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    options = figures.parse(parser)
    rows = {}
    for folder in options.models:
        run = Run.load(folder)
        inputs, _ = find_model_data(folder, flags.store(options))
        if run.task not in ("sentiment", "ner") or not inputs.pair.sets.lexicon:
            parser.error(f"{folder} is not a sentiment or NER model of a pair that has a lexicon")
        rows[f"{run.chain}, seed {run.seed}"] = measure(folder, inputs)
    figures.publish(options, rows)


if __name__ == "__main__":
    main()
