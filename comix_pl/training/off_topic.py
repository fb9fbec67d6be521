"""Choose the logit below which a classifier calls a text off topic, with no such text to go by.

Had a validation text's label not been among the model's, that text would be off topic, and its top
logit would be the highest of the other labels'. So each text stands in twice: as itself, and as an
off-topic text. The level is the one that gives the most right answers over both.
"""

import numpy
from numpy.typing import NDArray
from scipy.special import ndtr

from comix_pl.prediction.model import Floats

# A stand-in is as near to the labels as they are to each other, and most real off-topic texts are
# farther. So it counts for less than a text that is on topic.
_STAND_IN_WEIGHT = 0.75
_LEVELS_TRIED = 200


def off_topic_level(logits: Floats, labels: NDArray[numpy.intp]) -> float:
    """The level for validation texts with these [texts, labels] logits and [texts] right labels."""
    rows = numpy.arange(len(logits))
    is_right = logits.argmax(1) == labels
    on_topic = logits[rows, labels][is_right]
    others = logits.copy()
    others[rows, labels] = -numpy.inf
    off_topic = others.max(1)

    # Each logit is blurred, by Scott's rule, or a few dozen texts would give a level by chance.
    both = numpy.concatenate([on_topic, off_topic])
    blur = max(both.std() * len(both) ** -0.2, 1e-6)
    levels = numpy.linspace(both.min(), both.max(), _LEVELS_TRIED)[:, None]
    answered = ndtr((on_topic - levels) / blur).sum(1)
    refused = ndtr((levels - off_topic) / blur).sum(1)
    return round(levels[(answered + _STAND_IN_WEIGHT * refused).argmax()].item(), 3)
