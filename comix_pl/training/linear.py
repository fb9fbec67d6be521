"""Fit linear models. Each function yields one for each strength of regularization."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy
import pycrfsuite
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from comix_pl.examples import Tokens, classes_of
from comix_pl.prediction.linear import (
    Blend,
    Floats,
    Hashes,
    LinearModel,
    text_features,
    tfidf,
    word_features,
)
from comix_pl.prediction.model import LinearOnly
from comix_pl.prediction.tasks.labelling import AnyLabelling
from comix_pl.text.punctuation import Punctuation

# The strengths of regularization that validation chooses from. The first wins a tie.
COSTS = (0.5, 1.5, 0.15, 0.05)
PENALTIES = (0.1, 0.01)
_MOST_WEIGHTS = 20_000_000  # 80 MB
_MARGIN = 4.0  # what a support vector machine's margin is worth as a logit, roughly
_NEVER = -6.0  # the logit of a label that no training example has
_PSEUDO_COUNT = 4.0  # occurrences, as if each feature had so many more that tell nothing
# Regularization leaves a machine leaning to common labels. These offset that, for each factor of e
# by which a label is rarer than the commonest.
_GAIN = 0.2  # of its weights, which counts only where a text has the label's features
_LIFT = 0.15  # of a margin, which counts for any text
_LIFTED_ROWS = 100  # a label with so many rows gets half of that lift
_CAUTION = 0.5  # of a margin, against a label of one row; for two rows it is half as much


def fit_linear(
    task: AnyLabelling,
    train: Sequence[Any],
    validation: Sequence[Any],
    steps: Sequence[str],
    known: Sequence[str] = (),
    strength: float | None = None,
) -> Blend:
    """A new linear model for the task, as a blend in which it predicts alone.

    Args:
        task: A classifier or a tagger.
        train: The examples to fit.
        validation: Those that choose the strength of regularization. There may be none.
        steps: What is done to text first, by the names in `text.preparation`.
        known: Labels that it must have, besides those of the examples.
        strength: The strength of regularization, if that has been chosen already.
    """
    head = task.head_config([*train, *validation], known)
    is_tagger = head.kind == "TokenClassification"
    strengths: Sequence[float] = PENALTIES if is_tagger else COSTS
    if not validation:
        strengths = [strength or strengths[0]]

    inputs = [task.linear_input(task.input_of(example), steps) for example in train]
    if is_tagger:
        tagged = zip(inputs, train, strict=True)
        sentences = [Tokens(tuple(tokens), example.tags) for tokens, example in tagged]
        models = taggers(sentences, head.labels, strengths)
        punctuation = Punctuation.learn(token for example in train for token in example.tokens)
    else:
        models = classifiers(inputs, list(map(classes_of, train)), head.labels, strengths)
        punctuation = Punctuation()

    def validation_score(blend: Blend) -> float:
        if not validation:
            return 0
        alone = type(task)(LinearOnly(blend))
        return alone.main_score(alone.baselines(validation)["baseline"], validation)

    blends = (
        Blend(
            linear,
            head.labels,
            head.multi_label,
            punctuation=punctuation,
            preparation=tuple(steps),
            strength=strength,
        )
        for linear, strength in zip(models, strengths, strict=True)
    )
    return max(blends, key=validation_score)


def classifiers(
    texts: Sequence[Sequence[str]],
    targets: Sequence[Collection[str]],
    labels: Sequence[str],
    costs: Sequence[float] = COSTS,
) -> Iterator[LinearModel]:
    """A support vector machine for each label. An example has any number of `targets`."""
    features = list(map(text_features, texts))
    known, idf = _vocabulary(features, _MOST_WEIGHTS // len(labels))
    table = tfidf(features, known, idf).astype(float)
    has = numpy.array([[label in target for target in targets] for label in labels])
    rows = has.sum(1)
    rarity = numpy.log(max(rows.max(), 1) / rows.clip(min=1))
    if (has.sum(0) != 1).any():  # against a threshold, rather than other labels, half is enough
        rarity /= 2
    gains = 1 + _GAIN * rarity
    lifts = _LIFT * rarity * rows / (rows + _LIFTED_ROWS) - _CAUTION / rows.clip(min=1)
    learned = numpy.flatnonzero((rows > 0) & (rows < len(texts)))
    # In full, the scales would trust the few rows of a small label too far.
    scales_of = {column: _feature_scales(table, has[column]) ** 0.5 for column in learned}
    for cost in costs:
        weight = numpy.zeros((len(known), len(labels)), numpy.float32)
        bias = numpy.where(rows, -_NEVER, _NEVER).astype(numpy.float32)
        for column, scales in scales_of.items():
            balance = {False: 1.0, True: max(len(texts) / len(labels) / rows[column], 1) ** 0.5}
            machine = LinearSVC(C=cost, class_weight=balance, tol=1e-2, dual=True, random_state=0)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                machine.fit(table * scales, has[column])
            weight[:, column] = _MARGIN * gains[column] * machine.coef_[0] * scales
            bias[column] = _MARGIN * (machine.intercept_[0] + lifts[column])
        yield LinearModel(known, weight, bias, idf)


def _feature_scales(table: csr_array, has: NDArray[numpy.bool_]) -> NDArray[numpy.float64]:
    """The root of each feature's naive Bayes log-odds for a label, after Wang and Manning 2012.

    They are normalized to leave the texts' mean squared length as it was.
    """
    occurs = table.sign()
    inside, everywhere = has @ occurs, occurs.sum(0)
    usual = (inside.sum() + 1) / (everywhere.sum() + 2)
    own = (inside + _PSEUDO_COUNT * usual) / (everywhere + _PSEUDO_COUNT)
    squares, mass = abs(logit(own) - logit(usual)), table.power(2).sum(0)
    return numpy.sqrt(squares * mass.sum() / (squares @ mass or 1))


def _vocabulary(texts: Sequence[list[Hashes]], most: int) -> tuple[NDArray[numpy.uint64], Floats]:
    """The features in most texts, with their inverse document frequencies."""
    kept = []
    for number, group in enumerate(groups := list(zip(*texts, strict=True)), 1):
        every = numpy.fromiter(chain.from_iterable(map(set, group)), numpy.uint64)
        hashes, frequency = numpy.unique(every, return_counts=True)
        is_kept = frequency >= (2 if number == len(groups) else 1)  # characters are last
        kept.append((hashes[is_kept], frequency[is_kept]))
    hashes, frequency = map(numpy.concatenate, zip(*kept, strict=True))
    if not len(hashes):
        hashes, frequency = numpy.zeros(1, numpy.uint64), numpy.ones(1, int)
    commonest = (-frequency).argsort(kind="stable")[:most]
    order = commonest[hashes[commonest].argsort()]
    idf = 1 + numpy.log((1 + len(texts)) / (1 + frequency[order]))
    return hashes[order], idf.astype(numpy.float32)


def taggers(
    sentences: Sequence[Tokens], labels: Sequence[str], penalties: Sequence[float] = PENALTIES
) -> Iterator[LinearModel]:
    """A linear-chain CRF, trained by CRFsuite."""
    trainer = pycrfsuite.Trainer(verbose=False)
    numbers = {label: str(number) for number, label in enumerate(labels)}
    for sentence in sentences:
        rows = [list(map(str, row)) for row in word_features(sentence.tokens)]
        trainer.append(rows, [numbers[tag] for tag in sentence.tags])
    for penalty in penalties:
        own = {"c1": penalty, "c2": penalty, "feature.possible_transitions": True}
        trainer.set_params(own | {"max_iterations": 80})
        with TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder, "crf")))
            with pycrfsuite.Tagger().open(path) as tagger:
                fitted = tagger.info()
        known = numpy.array(sorted({0, *(int(n) for n, _ in fitted.state_features)}), numpy.uint64)
        rows_of = {str(feature): row for row, feature in enumerate(known.tolist())}
        weight = numpy.zeros((len(known), len(labels)), numpy.float32)
        for (feature, label), value in fitted.state_features.items():
            weight[rows_of[feature], int(label)] = value
        transitions = numpy.zeros((len(labels), len(labels)), numpy.float32)
        for (first, second), value in fitted.transitions.items():
            transitions[int(first), int(second)] = value
        bias = [0 if number in fitted.labels else _NEVER for number in numbers.values()]
        yield LinearModel(known, weight, numpy.array(bias, numpy.float32), None, transitions)
