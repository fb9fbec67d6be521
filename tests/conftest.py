import functools
import os
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from tiny import ENCODERS, STOCK_ENCODERS, make_backbone, randomize_phonetics, sample_text

from comix_pl.cli import main
from comix_pl.data.inputs import Inputs
from comix_pl.data.store import Store
from comix_pl.method.phonetic import add_phonetic_channel
from comix_pl.models.opening import open_model
from comix_pl.text.pairs import load_pair

os.environ |= {"WANDB_MODE": "disabled", "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
for name in ("COMIX_ARGS", "MAKEFLAGS", "WANDB_API_KEY"):
    os.environ.pop(name, None)
torch.set_num_threads(1)  # tiny models are quicker so
os.environ["OMP_NUM_THREADS"] = "1"  # and in the processes that tests start
# Two-process tests run far quicker on busy cores if a waking thread does not preempt another.
if hasattr(os, "SCHED_BATCH"):
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def pytest_collection_modifyitems(items):
    """Integration tests train whole stages, start processes or install the package."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent / "integration"):
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("gpu") and not torch.cuda.is_available():
            item.add_marker(pytest.mark.skip(reason="needs a GPU"))


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COMIX_CACHE", str(tmp_path / ".cache"))


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """The folder of a tiny backbone, by kind."""
    return functools.cache(lambda kind="bart": make_backbone(kind, tmp_path_factory.mktemp(kind)))


@pytest.fixture
def load(backbone):
    """A fresh tiny model; `channel` is None, "open" or "gated"."""

    def load(kind="bart", channel=None, writes=None):
        model = open_model(
            backbone(kind),
            kind not in ENCODERS | STOCK_ENCODERS if writes is None else writes,
            ("en", "hi"),
        )
        if model.tokenizer.generative:
            model.set_decoding(num_beams=4)
        model.net.config.max_source_tokens = 64
        if channel:
            model = add_phonetic_channel(model, sample_text(), gate=channel == "gated")
            randomize_phonetics(model)
        return model.eval()

    return load


@pytest.fixture(scope="session")
def pair():
    return load_pair("hi-en")


@pytest.fixture
def inputs(pair, tmp_path):
    return Inputs(pair, Store(tmp_path / "data"), "sample", ["sample"])


@pytest.fixture
def comix(capsys):
    """Run the command line in this process."""

    def comix(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return comix


@pytest.fixture
def write():
    def write(name, text, encoding="utf-8"):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write
