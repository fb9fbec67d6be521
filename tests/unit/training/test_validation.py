import pytest

from comix_pl.examples import Labelled
from comix_pl.prediction.model import LinearOnly
from comix_pl.prediction.tasks.classification import TextClassifier
from comix_pl.training.linear import fit_linear
from comix_pl.training.validation import Validation


def test_a_loss_is_the_mean_over_decisions_and_then_over_objectives():
    validation = Validation(["nli", "qa", "mlm"], {})
    validation.losses.update("nli", 1.0, 3)
    validation.losses.update("nli", 5.0, 1)
    validation.losses.update("mlm", 4.0, 100)
    expected = {"val/loss": 3.0, "val/nli_loss": 2.0, "val/mlm_loss": 4.0}
    assert validation.report(None).scores == expected


def test_scores_are_of_all_chunks_together():
    examples = [Labelled("x", "हाँ"), Labelled("y", "no"), Labelled("z", "no")]
    task = TextClassifier(LinearOnly())
    task.model.blend = fit_linear(task, examples, [], steps=())
    validation = Validation([], {task.name: task})
    validation.scores[task.name].update(examples[:1], ["हाँ"])
    validation.scores[task.name].update(examples[1:], ["हाँ", "no"])
    report = validation.report(task.name)
    # Each label has an F1 of 2/3. The mean of the chunks' own would be higher.
    assert report.scores["val/f1_macro"] == pytest.approx(200 / 3)
    assert report.confusion["no"] == {"no": 1, "हाँ": 1}
