import pytest

from comix_pl.training.budget import batch_limit, token_budget
from comix_pl.training.chain.options import DataOptions

AUTO = {"tokens": 10**6, "most_epochs": "auto", "batch_tokens": "auto"}


@pytest.mark.parametrize(
    ("examples", "size", "epochs"),
    [(80, 16, 40), (480, 16, 12), (3200, 16, 5), (16_000, 32, 2), (200_000, 32, 0.5)],
)
def test_batches_and_epochs_follow_the_number_of_examples(examples, size, epochs):
    options = DataOptions(**AUTO)
    assert batch_limit(options, examples).examples == size
    assert token_budget(options, 10 * examples, examples // size) == epochs * 10 * examples


def test_what_the_user_gives_wins():
    assert token_budget(DataOptions(**AUTO, epochs=7), 10**6, 10) == 7 * 10**6
    assert token_budget(DataOptions(**AUTO | {"most_epochs": 2}), 100, 10) == 200
    assert not batch_limit(DataOptions(**AUTO | {"batch_tokens": 250}), 99).holds(2, 126)
    assert batch_limit(DataOptions(**AUTO, batch_size=64), 99).holds(64, 500)
