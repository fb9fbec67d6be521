"""Scores of a translation that need no reference: how much of its source comes through.

`text/meaning.py` has the checks. An echo would pass them all, and `untranslated` shows that.
"""

from collections.abc import Sequence

from comix_pl.metrics.base import Score, check_aligned
from comix_pl.text.literals import literals, lost_literals
from comix_pl.text.meaning import Meaning
from comix_pl.types import JsonObject

# Each score, with what it is a percentage of.
UNITS = {
    "copied": "literals",
    "negations": "negated texts",
    "names": "names",
    "content": "content words",
    "untranslated": "texts",
}
_WORST = 10  # how many examples are listed


def meaning_scores(
    outputs: Sequence[str], sources: Sequence[str], meaning: Meaning
) -> dict[str, Score]:
    """The scores in `UNITS`, without those for which the sources have nothing to count."""
    check_aligned(outputs=outputs, sources=sources)
    rows = [meaning_counts(*texts, meaning) for texts in zip(sources, outputs, strict=True)]
    scores = {}
    for name, unit in UNITS.items():
        count, total = map(sum, zip(*(row[name] for row in rows), strict=True))
        if total:
            scores[name] = Score(share((count, total)), f"{name}|{unit}:{total}")
    return scores


def meaning_counts(source: str, output: str, meaning: Meaning) -> dict[str, tuple[int, int]]:
    """For each score, how many of a text's units count towards it, and how many the text has."""

    def kept(total: int, lost: int) -> tuple[int, int]:
        return total - lost, total

    source = meaning.romanized(source)
    negations = meaning.negations
    names = {name[0] for name in meaning.names(source)}
    content = meaning.content_words(source)
    return {
        "copied": kept(len(literals(source)), len(lost_literals(source, output))),
        "negations": kept(bool(negations.of(source, output)), bool(negations.lost(source, output))),
        "names": kept(len(names), len(meaning.lost_names(source, output))),
        "content": kept(len(content), len(meaning.lost_content(source, output))),
        "untranslated": (meaning.is_untranslated(source, output), 1),
    }


def share(sums: Sequence[int]) -> float:
    """A percentage, from a sum of one score's `meaning_counts`.

    A resample of the examples may have nothing to count. It then loses nothing, and scores 100.
    """
    count, total = sums
    return 100 * count / total if total else 100.0


def worst_translations(
    outputs: Sequence[str], sources: Sequence[str], meaning: Meaning
) -> list[JsonObject]:
    """The outputs that are least like their sources, worst first.

    Returns:
        For each, its `source` and `output`, the words that it has `lost` and `added`, and whether
        it is `untranslated`. A content word counts for less than any other fault.
    """
    ranked = []
    for as_typed, output in zip(sources, outputs, strict=True):
        source = meaning.romanized(as_typed)
        lost = meaning.lost(source, output)
        added = meaning.added(source, output)
        untranslated = meaning.is_untranslated(source, output)
        content = meaning.lost_content(source, output)
        content_share = len(content) / max(len(meaning.content_words(source)), 1)
        badness = bool(lost) + bool(added) + untranslated, content_share
        lost += [word for word in content if word not in map(str.lower, lost)]
        example = {"source": as_typed, "output": output, "lost": lost, "added": added}
        if any(badness):
            ranked.append((badness, example | {"untranslated": untranslated}))
    ranked.sort(key=lambda entry: entry[0], reverse=True)
    return [example for _, example in ranked[:_WORST]]


def describe_faults(translation: JsonObject) -> str:
    """Write a translation's flags on one line, which is empty if it has none."""
    lists = (name for name in ("lost", "placed", "added") if translation.get(name))
    faults = [f"{name}: {', '.join(translation[name])}" for name in lists]
    if translation.get("untranslated"):
        faults.append("untranslated")
    return "; ".join(faults)
