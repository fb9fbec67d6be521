"""The examples in the docstrings of the Python API."""

import doctest
from importlib import import_module

import pytest


@pytest.mark.parametrize(
    "name",
    [
        "comix_pl",
        "comix_pl.api",
        "comix_pl.prediction.predictor",
        "comix_pl.data.text_tools",
        "comix_pl.metrics.base",
        "comix_pl.metrics.generation",
        "comix_pl.metrics.mixing",
        "comix_pl.metrics.torch",
    ],
)
def test_examples_run(name):
    failed, attempted = doctest.testmod(import_module(name))
    assert attempted
    assert not failed
