"""Where a classifier or a tagger goes wrong: by label, by pair of labels, and by example."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, product

from comix_pl.examples import Inference, Labelled, Tokens, classes_of, texts_of
from comix_pl.metrics.entities import entities, marks_ends, marks_entities
from comix_pl.metrics.labels import label_set_matches
from comix_pl.text.labels import respelled
from comix_pl.types import JsonObject

SHOWN = 10  # how many confusions, and how many wrong examples, are listed


def breakdown(
    outputs: Sequence[str | Sequence[str]],
    examples: Sequence[Labelled | Inference | Tokens],
    confidences: Sequence[float | None],
) -> JsonObject:
    """Say where a model's outputs differ from the right labels.

    Args:
        outputs: For each example, the predicted label, labels, or tags of its words.
        examples: The examples, with their right labels.
        confidences: How sure the model is of each output. With None, it is not listed as a mistake.

    Returns:
        `by_label`, `confused` and `mistakes`, as docs/guides/classifiers.md describes them.
    """
    predicted = [[output] if isinstance(output, str) else list(output) for output in outputs]
    gold = _gold_labels(examples, predicted)

    pairs: list[tuple[str, str]] = []  # a right label, and the label predicted in its place
    if isinstance(examples[0], Tokens):
        pairs += zip(chain(*gold), chain(*predicted), strict=True)
        # Each word counts as an example.
        scores = _scores_by_label([[tag] for _, tag in pairs], [[tag] for tag, _ in pairs])
        if marks_entities(tag for example in examples for tag in _labels_of(example)):
            scores = _scores_by_entity_type(predicted, gold)
    else:
        predicted = [sorted(labels) for labels in predicted]
        gold = [sorted(labels) for labels in gold]
        scores = _scores_by_label(predicted, gold)
        for gold_labels, predicted_labels in zip(gold, predicted, strict=True):
            missed = set(gold_labels) - set(predicted_labels)
            spurious = set(predicted_labels) - set(gold_labels)
            pairs += product(missed, spurious)

    wrong = [
        (index, round(confidence or 0, 4))
        for index, confidence in enumerate(confidences)
        if confidence is not None and predicted[index] != gold[index]
    ]
    mistakes = []
    for index, confidence in sorted(wrong, key=lambda mistake: -mistake[1])[:SHOWN]:
        has_single_label = isinstance(outputs[index], str) and gold[index]
        mistakes.append(
            {
                "text": " → ".join(texts_of(examples[index])),
                "label": gold[index][0] if has_single_label else gold[index],
                "prediction": outputs[index],
                "confidence": confidence,
            }
        )
    return {"by_label": scores, "confused": most_confused(Counter(pairs)), "mistakes": mistakes}


def most_confused(counts: Mapping[tuple[str, str], int]) -> list[JsonObject]:
    """The commonest confusions, from counts by right label and predicted label."""
    ranked = sorted(counts, key=lambda pair: (-counts[pair], pair))
    confusions: list[JsonObject] = [
        {"label": label, "prediction": prediction, "count": counts[label, prediction]}
        for label, prediction in ranked
        if label != prediction and counts[label, prediction]
    ]
    return confusions[:SHOWN]


def _labels_of(example: Labelled | Inference | Tokens) -> tuple[str, ...]:
    return example.tags if isinstance(example, Tokens) else classes_of(example)


def _gold_labels(
    examples: Sequence[Labelled | Inference | Tokens], predicted: Sequence[Sequence[str]]
) -> list[list[str]]:
    """Each example's right labels, spelled as the predictions spell them."""
    gold = [_labels_of(example) for example in examples]
    gold_names = sorted(set(chain(*gold)))
    predicted_names = sorted(set(chain(*predicted)))
    spellings = dict(zip(gold_names, respelled(gold_names, predicted_names), strict=True))
    return [[spellings[label] for label in labels] for labels in gold]


def _scores_by_label(
    predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]
) -> JsonObject:
    """Each label's precision, recall, F1 and support, with the commonest label first."""
    ranked = sorted(label_set_matches(predicted, gold).items(), key=lambda item: -item[1].gold)
    return {
        label: {
            "precision": matches.precision,
            "recall": matches.recall,
            "f1": matches.f1,
            "support": matches.gold,
        }
        for label, matches in ranked
    }


def _scores_by_entity_type(
    predicted: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]
) -> JsonObject:
    """Score each type as a label, with every predicted or gold entity as an example."""
    strict = marks_ends(chain(*gold))
    predicted_entities = set(entities(predicted, strict))
    gold_entities = set(entities(gold, strict))
    predicted_types = []
    gold_types = []
    for entity in sorted(predicted_entities | gold_entities):
        *_, entity_type = entity
        predicted_types.append([entity_type] if entity in predicted_entities else [])
        gold_types.append([entity_type] if entity in gold_entities else [])
    return _scores_by_label(predicted_types, gold_types) if gold_types else {}
