"""Where a classifier or a tagger goes wrong: by label, by pair of labels, and by example."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from comix_pl.examples import Inference, Labelled, Tokens, classes_of, texts_of
from comix_pl.metrics.entities import entities, marks_ends, marks_entities
from comix_pl.metrics.labels import label_set_matches
from comix_pl.text.labels import respelled
from comix_pl.types import JsonObject

SHOWN = 10


def breakdown(
    outputs: Sequence[str | Sequence[str]],
    examples: Sequence[Labelled | Inference | Tokens],
    confidences: Sequence[float | None],
) -> JsonObject:
    """`by_label`, `confused` and `mistakes`, as docs/guides/classifiers.md describes them."""
    found = [[own] if isinstance(own, str) else list(own) for own in outputs]
    gold = [list(e.tags if isinstance(e, Tokens) else classes_of(e)) for e in examples]
    names = sorted(set(chain(*gold)))
    spelled = dict(zip(names, respelled(names, sorted(set(chain(*found)))), strict=True))
    gold = [[spelled[label] for label in own] for own in gold]
    if not isinstance(examples[0], Tokens):
        found, gold = [sorted(own) for own in found], [sorted(own) for own in gold]
        scores = by_label(found, gold)
        pairs = [
            (a, b)
            for g, f in zip(gold, found, strict=True)
            for a in {*g} - {*f}
            for b in {*f} - {*g}
        ]
    else:
        pairs = list(zip(chain(*gold), chain(*found), strict=True))
        scores = by_label([[b] for _, b in pairs], [[a] for a, _ in pairs])
        if marks_entities(names):
            scores = _by_type(found, gold)
    wrong = [n for n, own in enumerate(confidences) if own is not None and found[n] != gold[n]]
    return {
        "by_label": scores,
        "confused": most_confused(Counter(pairs)),
        "mistakes": [
            {
                "text": " → ".join(texts_of(examples[n])),
                "label": gold[n][0] if isinstance(outputs[n], str) and gold[n] else gold[n],
                "prediction": outputs[n],
                "confidence": round(confidences[n] or 0, 4),
            }
            for n in sorted(wrong, key=lambda n: -round(confidences[n] or 0, 4))[:SHOWN]
        ],
    }


def by_label(found: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> JsonObject:
    """The commonest label first."""
    matches = sorted(label_set_matches(found, gold).items(), key=lambda pair: -pair[1].gold)
    return {
        label: {"precision": own.precision, "recall": own.recall, "f1": own.f1, "support": own.gold}
        for label, own in matches
    }


def _by_type(found: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> JsonObject:
    strict = marks_ends(chain(*gold))
    sides = [set(entities(side, strict)) for side in (found, gold)]
    every = sorted(sides[0] | sides[1])
    return (
        by_label(*([[own[-1]] * (own in side) for own in every] for side in sides)) if every else {}
    )


def most_confused(counts: Mapping[tuple[str, str], int]) -> list[JsonObject]:
    """From counts by right label and predicted one."""
    wrong = sorted((-count, a, b) for (a, b), count in counts.items() if a != b and count)
    return [{"label": a, "prediction": b, "count": -count} for count, a, b in wrong[:SHOWN]]
