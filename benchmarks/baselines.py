"""Score a simple method, with no pretrained model, on the splits that the cpu profile uses.

Usage: python -m benchmarks.baselines TASK [--pair PAIR] [--data DATA] [--mirror DIR]
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pycrfsuite
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from benchmarks import figures
from comix_pl import ComixError, metrics
from comix_pl.cli import flags
from comix_pl.data.inputs import Inputs
from comix_pl.data.splits import Splits
from comix_pl.examples import (
    Inference,
    Labelled,
    MultiLabelled,
    Question,
    Tokens,
    Translation,
    classes_of,
    texts_of,
)
from comix_pl.metrics import Score
from comix_pl.metrics.answers import answer_scores, f1_interval
from comix_pl.metrics.entities import tag_scores
from comix_pl.metrics.labels import label_scores, label_set_scores
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.pairs import load_pair
from comix_pl.text.words import sentence_key, tokenize
from comix_pl.training.chain.profiles import load_profile

Scores = dict[str, Score]
Classified = Sequence[Labelled | Inference]
# A method, from training examples, test examples and its one setting; and that setting's values.
Method = tuple[Callable[[Any, Any, Any], Scores], Sequence[float]]


def logistic_regression(strength: float) -> Pipeline:
    """On TF-IDF of word and character n-grams. `strength` is its C."""
    return make_pipeline(_ngram_features(), LogisticRegression(C=strength, max_iter=1000))


def linear_svc(strength: float) -> Pipeline:
    """A support vector machine on the same features."""
    return make_pipeline(_ngram_features(), LinearSVC(C=strength, random_state=0))


def _ngram_features() -> FeatureUnion:
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
    )


def classify(
    make_model: Callable[[float], Pipeline], train: Classified, test: Classified, strength: float
) -> Scores:
    """For NLI, it reads the hypothesis alone. Multi-label data gets a model for each label."""
    train_texts, test_texts = ([texts_of(row)[-1] for row in part] for part in (train, test))
    model = make_model(strength)
    if not isinstance(train[0], MultiLabelled):
        model.fit(train_texts, [row.label for row in train])
        return label_scores(list(model.predict(test_texts)), [row.label for row in test])
    binarizer = MultiLabelBinarizer()
    model = make_pipeline(model[0], OneVsRestClassifier(model[1]))
    model.fit(train_texts, binarizer.fit_transform(list(map(classes_of, train))))
    outputs = binarizer.inverse_transform(model.predict(test_texts))
    return label_set_scores(outputs, list(map(classes_of, test)))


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
    return metrics.score(
        [" ".join(dialogue[:count]) for dialogue in turns], [e.target for e in test]
    )


def nearby_name(_: object, test: Sequence[Question], reach: int) -> Scores:
    """The name or number with the most question words within `reach` words, or else the first."""

    def answer(example: Question) -> str:
        asked = set(tokenize(example.question.lower()))
        text = example.context

        def support(name: re.Match[str]) -> int:
            before = tokenize(text[: name.start()].lower())[-reach:]
            return len(asked & {*before, *tokenize(text[name.end() :].lower())[:reach]})

        names = re.finditer(r"\b[A-Z\d]\w*(?: [A-Z\d]\w*)*", text)
        new = [name for name in names if not asked >= set(name[0].lower().split())]
        return max(new, key=support)[0] if new else ""

    outputs, gold = list(map(answer, test)), [[a.text for a in e.answers] for e in test]
    questions = [sentence_key(example.question) for example in test]
    return answer_scores(outputs, gold) | f1_interval(outputs, gold, questions)


CLASSIFIERS: list[Method] = [
    (partial(classify, logistic_regression), (0.3, 1, 3, 10, 30)),
    (partial(classify, linear_svc), (0.03, 0.1, 0.3, 1)),
]
TAGGERS: list[Method] = [(crf, (0.01, 0.1, 0.5, 1, 2))]
METHODS: dict[str, list[Method]] = {
    "sentiment": CLASSIFIERS,
    "classification": CLASSIFIERS,
    "nli": CLASSIFIERS,
    "ner": TAGGERS,
    "pos": TAGGERS,
    "lid": TAGGERS,
    "summarization": [(first_lines, (1, 2, 3, 4, 5))],
    "qa": [(nearby_name, (3, 6, 12, 24, 48))],
}


def best_scores(task: str, splits: Splits) -> dict[str, Scores]:
    """The `val` and `test` scores of the task's method that does best on the test part.

    Each method's setting is chosen on validation, and it is then fitted on all the rows that are
    not for testing. Choosing between methods by the test score favours the simple script.
    """

    def main_score(scores: Scores) -> float:
        return next(scores[name] for name in TASKS[task].main_scores if name in scores)

    results = []
    for method, values in METHODS[task]:
        tried = {value: method(splits.train, splits.validation, value) for value in values}
        best = max(tried, key=lambda value: main_score(tried[value]))
        test_scores = method(splits.train + splits.validation, splits.test, best)
        results.append({"val": tried[best], "test": test_scores})
    return max(results, key=lambda result: main_score(result["test"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=METHODS)
    parser.add_argument("--data", help="a catalogue name, folder or file (default: the pair's)")
    flags.add_pair(parser)
    options = figures.parse(parser)
    try:
        pair = load_pair(options.pair)
        data = options.data or load_profile("cpu", options.task, pair).sets.tasks.get(options.task)
        splits = Inputs(pair, flags.store(options), data or "", task=options.task).splits
    except ComixError as error:
        parser.error(str(error))
    figures.publish(options, best_scores(options.task, splits))


if __name__ == "__main__":
    main()
