import pytest
import torch
from huggingface_hub.errors import GatedRepoError

from comix_pl.errors import ComixError
from comix_pl.models.opening import open_model
from comix_pl.training import hardware


@pytest.mark.parametrize(
    ("has_bf16", "takes_fp16", "chosen"),
    [(True, False, "bf16-mixed"), (False, True, "16-mixed"), (False, False, "32-true")],
)
def test_a_gpu_without_bf16_gets_fp16(monkeypatch, has_bf16, takes_fp16, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bf16)
    assert hardware.precision("auto", "auto", takes_fp16) == chosen


def test_a_mac_s_gpu_is_taken_for_one_process(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [hardware.accelerator("auto", devices) for devices in (1, 2)] == ["mps", "cpu"]
    assert hardware.precision("mps") == "32-true"
    with pytest.raises(ComixError, match="needs 2 GPUs"):
        hardware.accelerator("mps", 2)


def test_a_driver_that_torch_cannot_use_is_told_of(monkeypatch, caplog):
    caplog.set_level("INFO", "comix_pl")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr("shutil.which", lambda _: "/usr/bin/nvidia-smi")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    hardware.announce(torch.device("cpu"), "32-true", 1)
    assert "cores, in 32-true" in caplog.text and "finds no GPU" in caplog.text


def test_a_gated_model_asks_for_a_login(monkeypatch):
    def refuse(*_, **__):
        raise OSError("gated") from GatedRepoError.__new__(GatedRepoError)

    monkeypatch.setattr("transformers.AutoConfig.from_pretrained", refuse)
    with pytest.raises(ComixError, match=r"lab/model is gated.*hf auth login"):
        open_model("lab/model", False, ("en", "hi"))
