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
from comix_pl.reports.comparison import main_score
from comix_pl.runs import Run

_WORD = regex.compile(r"(?<![\w@#/])[A-Za-z]+(?![\w/])")  # not in a handle, hashtag or address


class Respeller:
    def __init__(self, lexicon: Iterable[tuple[str, str, int]], ours: Callable[[str], bool]):
        """A spelling that several words share stands for the one that it spells most often."""
        spellings = defaultdict[str, Counter[str]](Counter)
        meant = defaultdict[str, Counter[str]](Counter)
        for native, spelling, count in lexicon:
            spellings[native][spelling] += count
            meant[spelling][native] += count
        self._others = {
            spelling: {
                s: n for s, n in spellings[max(own, key=own.__getitem__)].items() if s != spelling
            }
            for spelling, own in meant.items()
            if ours(spelling)
        }

    def __call__(self, example: Labelled | Tokens, random: Random) -> Labelled | Tokens:
        def word(found: regex.Match[str]) -> str:
            if not (others := self._others.get(found[0].lower())):
                return found[0]
            [other] = random.choices(list(others), list(others.values()))
            return (
                other.title()
                if found[0].istitle()
                else other.upper()
                if found[0].isupper()
                else other
            )

        if isinstance(example, Tokens):
            return replace(example, tokens=tuple(_WORD.sub(word, own) for own in example.tokens))
        return replace(example, text=_WORD.sub(word, example.text))


def measure(folder: Path, inputs: Inputs) -> dict[str, float]:
    task, metric = load_task([folder]), main_score(Run.load(folder), None)

    def score(examples: Sequence[Labelled | Tokens]) -> float:
        return task.score(task.predict(list(map(task.input_of, examples))), examples)[metric]

    sets, examples = inputs.pair.sets, inputs.splits.test
    languages = replace(inputs, parallel=sets.parallel, lexicon=sets.lexicon).word_languages()
    lexicon = read_lexicon(find_lexicon(str(sets.lexicon), inputs.store))
    respell = Respeller(lexicon, lambda word: languages(word) == [inputs.pair.matrix])
    draws = [[respell(e, random) for e in examples] for random in map(Random, (1, 2, 3))]
    before, after = (" ".join(e.text for e in own).split() for own in (examples, draws[0]))
    plain, respelled = score(examples), fmean(map(score, draws))
    changed = 100 * fmean(map(str.__ne__, before, after))
    return {
        "words_changed": changed,
        metric: plain,
        "respelled": respelled,
        "drop": plain - respelled,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", metavar="MODEL")
    options, rows = figures.parse(parser), {}
    for folder in options.models:
        run = Run.load(folder)
        inputs, _ = find_model_data(folder, flags.store(options))
        if run.task not in ("sentiment", "ner") or not inputs.pair.sets.lexicon:
            parser.error(f"{folder} is not a sentiment or NER model of a pair that has a lexicon")
        rows[f"{run.chain}, seed {run.seed}"] = measure(folder, inputs)
    figures.publish(options, rows)


if __name__ == "__main__":
    main()
