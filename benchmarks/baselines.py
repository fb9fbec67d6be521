"""Score a simple method, with no pretrained model, on the splits that the cpu profile uses.

Usage: python -m benchmarks.baselines TASK [--pair PAIR] [--data DATA] [--mirror DIR]
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pycrfsuite
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from benchmarks import figures
from comix_pl import ComixError, metrics
from comix_pl.cli import flags
from comix_pl.data.inputs import Inputs
from comix_pl.examples import Inference, Labelled, Question, Tokens, Translation
from comix_pl.metrics import Score
from comix_pl.metrics.answers import answer_scores, f1_interval
from comix_pl.metrics.entities import tag_scores
from comix_pl.metrics.labels import label_scores
from comix_pl.text.pairs import load_pair
from comix_pl.text.words import sentence_key, tokenize
from comix_pl.training.chain.profiles import load_profile

Scores = dict[str, Score]


def tfidf(train: Sequence[Labelled], test: Sequence[Labelled], strength: float) -> Scores:
    """Logistic regression on TF-IDF of word and character n-grams. `strength` is its C."""
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )
    model = make_pipeline(features, LogisticRegression(C=strength, max_iter=1000))
    model.fit([e.text for e in train], [e.label for e in train])
    return label_scores(list(model.predict([e.text for e in test])), [e.label for e in test])


def hypothesis_only(train: Sequence[Inference], test: Sequence[Inference], c: float) -> Scores:
    """The same classifier, blind to the premise."""
    known, asked = ([Labelled(e.hypothesis, e.label) for e in part] for part in (train, test))
    return tfidf(known, asked, c)


def crf(train: Sequence[Tokens], test: Sequence[Tokens], penalty: float) -> Scores:
    """A linear CRF over word features. `penalty` weighs both L1 and L2."""
    trainer = pycrfsuite.Trainer(
        params={"c1": penalty, "c2": penalty, "max_iterations": 100}, verbose=False
    )
    for sentence in train:
        trainer.append(_features(sentence.tokens), sentence.tags)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(path := str(Path(folder, "crf")))
        with pycrfsuite.Tagger().open(path) as tagger:
            tags = [tagger.tag(_features(sentence.tokens)) for sentence in test]
    return tag_scores(tags, [sentence.tags for sentence in test])


def _features(tokens: Sequence[str]) -> list[list[str]]:
    """Each word's affixes, and the spelling and shape of the five words around it."""
    words = ["<s>", "<s>", *tokens, "</s>", "</s>"]
    shapes = [re.sub(r"\d+", "9", re.sub("[a-z]+", "x", re.sub("[A-Z]+", "X", w))) for w in words]
    words = [word.lower() for word in words]
    return [
        [f"word{offset}={words[at + offset]}" for offset in range(-2, 3)]
        + [f"shape{offset}={shapes[at + offset]}" for offset in range(-2, 3)]
        + [f"prefix={words[at][:size]}" for size in range(1, 5)]
        + [f"suffix={words[at][-size:]}" for size in range(1, 5)]
        for at in range(2, len(words) - 2)
    ]


def first_lines(_: object, test: Sequence[Translation], count: int) -> Scores:
    """A dialogue's first `count` turns. A turn starts a line, or at a mark such as #Person1#:."""
    dialogues = (re.split(r"\n|(?=#\w+#:)", example.source) for example in test)
    turns = ([turn.strip() for turn in dialogue if turn.strip()] for dialogue in dialogues)
    return metrics.score([" ".join(own[:count]) for own in turns], [e.target for e in test])


def nearby_name(_: object, test: Sequence[Question], reach: int) -> Scores:
    """The name or number with the most question words within `reach` words, or else the first."""

    def answer(example: Question) -> str:
        asked = set(tokenize(example.question.lower()))
        text = example.context

        def support(found: re.Match[str]) -> int:
            before = tokenize(text[: found.start()].lower())[-reach:]
            return len(asked & {*before, *tokenize(text[found.end() :].lower())[:reach]})

        names = re.finditer(r"\b[A-Z\d]\w*(?: [A-Z\d]\w*)*", text)
        new = [found for found in names if not asked >= set(found[0].lower().split())]
        return max(new, key=support)[0] if new else ""

    outputs, gold = list(map(answer, test)), [[a.text for a in e.answers] for e in test]
    questions = [sentence_key(example.question) for example in test]
    return answer_scores(outputs, gold) | f1_interval(outputs, gold, questions)


# By task: the method, the values to try for its one setting, and the score that chooses.
BASELINES: dict[str, tuple[Callable[[Any, Any, Any], Scores], Sequence[float], str]] = {
    "sentiment": (tfidf, (0.3, 1, 3, 10, 30), "f1_weighted"),
    "classification": (tfidf, (0.3, 1, 3, 10, 30), "f1_weighted"),
    "nli": (hypothesis_only, (0.3, 1, 3, 10, 30), "accuracy"),
    "ner": (crf, (0.01, 0.1, 0.5, 1, 2), "f1_entity"),
    "summarization": (first_lines, (1, 2, 3, 4, 5), "rougeL"),
    "qa": (nearby_name, (3, 6, 12, 24, 48), "f1"),
}


def main() -> None:
    """Choose the method's setting on validation, and print its validation and test scores."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=BASELINES)
    parser.add_argument("--data", help="a catalogue name, folder or file (default: the pair's)")
    flags.add_pair(parser)
    options = figures.parse(parser)
    method, values, main_score = BASELINES[options.task]
    try:
        pair = load_pair(options.pair)
        data = options.data or load_profile("cpu", options.task, pair).sets.tasks.get(options.task)
        splits = Inputs(pair, flags.store(options), data or "", task=options.task).splits
    except ComixError as error:
        parser.error(str(error))
    tried = {value: method(splits.train, splits.validation, value) for value in values}
    if main_score not in tried[values[0]]:  # tags such as languages mark no entities
        main_score = "f1_weighted"
    best = max(tried, key=lambda value: tried[value][main_score])
    print(f"{data}: {method.__name__}({best})", file=sys.stderr)
    figures.publish(options, {"val": tried[best], "test": method(splits.train, splits.test, best)})


if __name__ == "__main__":
    main()
