"""A resample's score from tallies is the score of the examples that it drew."""

from random import Random

import numpy
import pytest
from tiny import sample_text

from comix_pl import metrics
from comix_pl.examples import Answer, Labelled, Question, Tokens, Translation
from comix_pl.metrics.answers import answer_scores
from comix_pl.metrics.entities import tag_scores
from comix_pl.metrics.labels import label_scores
from comix_pl.metrics.tallies import tally
from comix_pl.text.pairs import load_pair


def cases(kind, random):
    """Outputs, examples, what they are scored against, and the scorer."""
    texts = random.sample(sample_text(), 12)
    worn = [" ".join(word for word in text.split() if random.random() < 0.8) for text in texts]
    if kind == "text":
        return worn, [Translation("", text) for text in texts], texts, metrics.score
    if kind == "answers":
        examples = [Question("", "", text, (Answer(text, 0),)) for text in texts]
        return worn, examples, [[text] for text in texts], answer_scores
    if kind == "labels":
        outputs, gold = (random.choices(["positive", "negative", "odd"], k=12) for _ in range(2))
        return outputs, [Labelled("", label) for label in gold], gold, label_scores
    tags = ["O", "B-PER", "I-PER"] if kind == "entities" else ["HI", "EN"]
    outputs, gold = ([random.choices(tags, k=5) for _ in texts] for _ in range(2))
    return outputs, [Tokens(("w",) * 5, tuple(row)) for row in gold], gold, tag_scores


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["text", "answers", "labels", "entities", "languages"])
def test_tallies(kind, seed):
    random = Random(seed)
    outputs, examples, gold, score = cases(kind, random)
    drawn = random.choices(range(12), k=12)
    times = numpy.bincount(drawn, minlength=12)
    for name, value in score([outputs[n] for n in drawn], [gold[n] for n in drawn]).items():
        assert tally(name, outputs, examples, load_pair("hi-en"))(times) == pytest.approx(value), (
            name
        )
