"""Fit the linear part of a classifier or a tagger.

A classifier's is a support vector machine for each label, on TF-IDF features (`fit_classifiers`),
and a tagger's is a CRF (`fit_taggers`). Both yield a model for each strength of regularization, and
`fit_linear` keeps the best on validation.
"""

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
    Float32s,
    Hashes,
    LinearModel,
    Sparse,
    text_features,
    tfidf,
    word_features,
)
from comix_pl.prediction.model import LinearOnly
from comix_pl.prediction.tasks.labelling import AnyLabelling
from comix_pl.text.punctuation import Punctuation

# The strengths of regularization that validation chooses from, for a classifier and for a tagger.
# The first wins a tie.
COSTS = (0.5, 1.5, 0.15, 0.05)
PENALTIES = (0.1, 0.01)
_MOST_WEIGHTS = 20_000_000  # 80 MB
_MARGIN = 4.0  # what a support vector machine's margin is worth as a logit, roughly
_NEVER = -6.0  # the logit of a label that no training example has
_PSEUDO_COUNT = 4.0  # each feature counts as having so many more occurrences, which tell nothing
_FEWEST_TEXTS_PER_NGRAM = 2  # a rarer character n-gram is no feature
_CRF_ITERATIONS = 80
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
        validation: The examples that choose the strength of regularization. There may be none.
        steps: What is done to text first, by the names in `text.preparation`.
        known: Labels that it must have, besides those of the examples.
        strength: The strength of regularization to use if there are no validation examples.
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
        models = fit_taggers(sentences, head.labels, strengths)
        punctuation = Punctuation.learn(token for example in train for token in example.tokens)
    else:
        models = fit_classifiers(inputs, list(map(classes_of, train)), head.labels, strengths)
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


def fit_classifiers(
    texts: Sequence[Sequence[str]],
    targets: Sequence[Collection[str]],
    labels: Sequence[str],
    costs: Sequence[float] = COSTS,
) -> Iterator[LinearModel]:
    """Yield a classifier for each cost. It has a support vector machine for each label.

    Args:
        texts: Each example's fields.
        targets: Each example's labels, of which it may have any number.
        labels: All labels, in the order of the model's columns.
        costs: The values of the machines' C. A higher cost regularizes less.
    """
    features = list(map(text_features, texts))
    known, idf = _vocabulary(features, _MOST_WEIGHTS // len(labels))
    table = as_csr(tfidf(features, known, idf)).astype(float)  # [texts, features]
    has_label = numpy.array([[label in target for target in targets] for label in labels])
    label_rows = has_label.sum(1)  # [labels], how many texts have each

    rarity = numpy.log(max(label_rows.max(), 1) / label_rows.clip(min=1))
    is_multi_label = (has_label.sum(0) != 1).any()
    if is_multi_label:  # against a threshold, rather than other labels, half the offset is enough
        rarity /= 2
    gains = 1 + _GAIN * rarity
    lifts = _LIFT * rarity * label_rows / (label_rows + _LIFTED_ROWS)
    lifts -= _CAUTION / label_rows.clip(min=1)

    # A label that every text has, or none, gets a bias and no machine.
    learnable = numpy.flatnonzero((label_rows > 0) & (label_rows < len(texts)))
    # The root is taken because in full, the scales would trust a small label's few rows too far.
    scales_of = {column: _feature_scales(table, has_label[column]) ** 0.5 for column in learnable}
    for cost in costs:
        weight = numpy.zeros((len(known), len(labels)), numpy.float32)
        bias = numpy.where(label_rows, -_NEVER, _NEVER).astype(numpy.float32)
        for column, scales in scales_of.items():
            positive_weight = max(len(texts) / len(labels) / label_rows[column], 1) ** 0.5
            balance = {False: 1.0, True: positive_weight}
            machine = LinearSVC(C=cost, class_weight=balance, tol=1e-2, dual=True, random_state=0)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                machine.fit(table * scales, has_label[column])
            weight[:, column] = _MARGIN * gains[column] * machine.coef_[0] * scales
            bias[column] = _MARGIN * (machine.intercept_[0] + lifts[column])
        yield LinearModel(known, weight, bias, idf)


def as_csr(table: Sparse) -> csr_array:
    """The table as SciPy's, with the short indices that scikit-learn wants."""
    cells = table.rows.astype(numpy.int32), table.columns.astype(numpy.int32)
    return csr_array((table.values, cells), table.shape)


def _feature_scales(table: csr_array, has_label: NDArray[numpy.bool_]) -> NDArray[numpy.float64]:
    """The root of each feature's naive Bayes log-odds for a label, after Wang and Manning 2012.

    They are normalized to leave the texts' mean squared length as it was. `table` is
    [texts, features], and `has_label` is [texts].
    """
    occurs = table.sign()
    with_label = has_label @ occurs  # [features], how many of the label's texts have each
    everywhere = occurs.sum(0)
    label_rate = (with_label.sum() + 1) / (everywhere.sum() + 2)
    rate_by_feature = (with_label + _PSEUDO_COUNT * label_rate) / (everywhere + _PSEUDO_COUNT)
    log_odds = abs(logit(rate_by_feature) - logit(label_rate))
    mass = table.power(2).sum(0)
    return numpy.sqrt(log_odds * mass.sum() / (log_odds @ mass or 1))


def _vocabulary(texts: Sequence[list[Hashes]], most: int) -> tuple[NDArray[numpy.uint64], Float32s]:
    """The sorted hashes of the `most` commonest features, and their inverse document frequency."""
    groups = list(zip(*texts, strict=True))
    kept_hashes = []
    kept_frequencies = []
    for number, group in enumerate(groups, 1):
        once_per_text = numpy.fromiter(chain.from_iterable(map(set, group)), numpy.uint64)
        hashes, frequency = numpy.unique(once_per_text, return_counts=True)
        is_character_group = number == len(groups)
        is_kept = frequency >= (_FEWEST_TEXTS_PER_NGRAM if is_character_group else 1)
        kept_hashes.append(hashes[is_kept])
        kept_frequencies.append(frequency[is_kept])
    hashes = numpy.concatenate(kept_hashes)
    frequency = numpy.concatenate(kept_frequencies)
    if not len(hashes):  # a model needs at least a placeholder
        hashes = numpy.zeros(1, numpy.uint64)
        frequency = numpy.ones(1, int)
    commonest = (-frequency).argsort(kind="stable")[:most]
    order = commonest[hashes[commonest].argsort()]
    idf = 1 + numpy.log((1 + len(texts)) / (1 + frequency[order]))
    return hashes[order], idf.astype(numpy.float32)


def fit_taggers(
    sentences: Sequence[Tokens], labels: Sequence[str], penalties: Sequence[float] = PENALTIES
) -> Iterator[LinearModel]:
    """Yield a linear-chain CRF for each penalty, trained by CRFsuite.

    Args:
        sentences: The tagged sentences to fit.
        labels: All tags, in the order of the model's columns.
        penalties: The weights of the L1 and the L2 penalty, which are equal.
    """
    trainer = pycrfsuite.Trainer(verbose=False)
    label_numbers = {label: str(number) for number, label in enumerate(labels)}
    for sentence in sentences:
        rows = [list(map(str, row)) for row in word_features(sentence.tokens)]
        trainer.append(rows, [label_numbers[tag] for tag in sentence.tags])
    for penalty in penalties:
        trainer.set_params(
            {
                "c1": penalty,
                "c2": penalty,
                "feature.possible_transitions": True,
                "max_iterations": _CRF_ITERATIONS,
            }
        )
        with TemporaryDirectory() as folder:
            path = str(Path(folder, "crf"))
            trainer.train(path)
            with pycrfsuite.Tagger().open(path) as tagger:
                fitted = tagger.info()

        hashes = {int(feature) for feature, _ in fitted.state_features}
        known = numpy.array(sorted({0, *hashes}), numpy.uint64)  # with a placeholder, never empty
        row_of = {str(feature): row for row, feature in enumerate(known.tolist())}
        weight = numpy.zeros((len(known), len(labels)), numpy.float32)
        for (feature, label), value in fitted.state_features.items():
            weight[row_of[feature], int(label)] = value
        transitions = numpy.zeros((len(labels), len(labels)), numpy.float32)
        for (label, next_label), value in fitted.transitions.items():
            transitions[int(label), int(next_label)] = value
        bias = [0 if number in fitted.labels else _NEVER for number in label_numbers.values()]
        yield LinearModel(known, weight, numpy.array(bias, numpy.float32), transitions=transitions)
