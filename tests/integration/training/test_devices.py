"""Two CPU processes against one, with dropout off so that the arithmetic is the same."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from lightning.fabric.plugins.environments.lightning import find_free_network_port
from places import ROOT
from safetensors.torch import load_file
from warm import Python

from comix_pl.errors import ComixError
from comix_pl.runs import Run
from comix_pl.training import processes
from comix_pl.training.chain.options import TrainerOptions
from comix_pl.training.chain.placement import Placement
from comix_pl.training.trainers import new_trainer
from comix_stages.dkga import DKGADataOptions
from comix_stages.dkga.datamodule import DKGAData

COMIX = ["-m", "comix_pl.cli"]
SAMPLE = ROOT / "data/sample"
CHAINS = {
    "bart": ("translation", "dkga,wsg,finetune,selftrain,phonetic:denoise,finetune"),
    "bert": ("sentiment", "dkga,wsg,mix,mlm:switch,intermediate,multitask,phonetic,finetune"),
}


@pytest.fixture(autouse=True)
def _on_loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


@pytest.fixture
def command(backbone, write):
    """The arguments for a short chain. Validation and test sets have an odd size."""

    def command(kind, steps=None, tokens=600):
        task, usual = CHAINS[kind]
        for part, count in {"train": 101, "validation": 7, "test": 9}.items():
            rows = (SAMPLE / task / f"{part}.tsv").read_text("utf-8").splitlines()
            write(f"task/{part}.tsv", "\n".join(rows[: count + 1]))
        steps = steps or usual
        options = ["trainer.precision=32-true", "trainer.accelerator=cpu"]
        arguments = [
            "chain",
            steps,
            f"--task={task}",
            "--profile=sample",
            "--data=task",
            f"--backbone={backbone(kind)}",
        ]
        for number, step in enumerate(steps.split(","), 1):
            # Some batches of so few tokens have one example, which leaves a process idle.
            own = [f"data.tokens={tokens}", f"data.batch_tokens={100 if step == 'wsg' else 200}"]
            own += ["model.dropout=0", "model.lr=1e-3", "data.validations=2"]
            own += ["model.average_weights=true"] * (step == "finetune")
            own += ["model.lora=2"] * (step in ("mlm:switch", "phonetic:denoise"))
            own = ["data.most=5"] if step in ("selftrain", "mix") else own
            arguments += [f"--{number}.{option}" for option in options + own]
        return arguments

    return command


def run(*arguments):
    result = subprocess.run(arguments, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stderr
    return result


def as_under_torchrun(*arguments):
    """Two processes, which start far sooner than those that `--devices` spawns."""
    job = {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1"}
    job["MASTER_PORT"] = str(find_free_network_port())
    return [Python(*COMIX, *arguments, **job, RANK=rank, LOCAL_RANK=rank) for rank in "01"]


def weights(runs):
    return load_file(f"{runs}/latest/model.safetensors")


def assert_same_result(comix, arguments):
    """`runs` holds what one process makes of the same command."""
    assert comix(*arguments, "--runs=alone").status == 0
    folders = [sorted(p.name for p in Path(runs).glob("*-*")) for runs in ("runs", "alone")]
    assert folders[0] == folders[1]
    for name in folders[0]:
        two, one = (Run.load(Path(runs, name)) for runs in ("runs", "alone"))
        assert (two.cost["processes"], two.cost["tokens"]) == (2, one.cost["tokens"])
        assert two.scores == pytest.approx(one.scores, abs=1e-4)
        assert (two.samples, two.confusion) == (one.samples, one.confusion)
    torch.testing.assert_close(weights("runs"), weights("alone"), atol=2e-4, rtol=0)


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
@pytest.mark.parametrize("kind", CHAINS)
def test_every_stage_gives_one_process_s_model_and_scores(comix, command, kind, strategy):
    arguments = *command(kind), "--devices=2", f"--strategy={strategy}"
    # DDP's warnings are silenced before torch loads, which is too late for a warm process.
    spawns = strategy == "ddp" or kind == "bert"
    jobs = [Python(*COMIX, *arguments)] if spawns else as_under_torchrun(*arguments)
    results = [job.success() for job in jobs]
    out, err = ("".join(getattr(r, stream) for r in results) for stream in ("stdout", "stderr"))
    assert out.count("model: ") == err.count("step 1 of") == 1
    assert not [line for line in err.splitlines() if "Warning" in line]
    assert_same_result(comix, command(kind))


def test_torchrun_logs_one_run_with_one_process_s_losses(comix, command, logged, monkeypatch):
    arguments = command("bert", "mlm")
    with monkeypatch.context() as patch:
        patch.setenv("WANDB_MODE", "offline")
        for name in ("WANDB_CACHE_DIR", "WANDB_DATA_DIR", "WANDB_CONFIG_DIR"):
            patch.setenv(name, str(Path(name).absolute()))
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
        address = "--master-addr=127.0.0.1", f"--master-port={find_free_network_port()}"
        assert run(*torchrun, *address, *COMIX, *arguments).stdout.count("model: ") == 1
        [tracked] = Path("runs/wandb").glob("offline-run-*")
        history = run(
            sys.executable, "-m", "wandb", "leet", "history", "--keys=train/loss", tracked
        )
    assert_same_result(comix, arguments)
    losses = [row["train/loss"] for row in json.loads(history.stdout)["rows"]]
    assert losses == pytest.approx([row["train/loss"] for row in logged], abs=1e-5)


def test_slurm_s_variables_for_two_nodes(comix, command):
    arguments = command("bert", "finetune")
    job = {"STEP_NUM_TASKS": 2, "NTASKS": 2, "NNODES": 2, "NTASKS_PER_NODE": 1, "LOCALID": 0}
    address = {"SLURM_NODELIST": "127.0.0.1", "MASTER_PORT": str(find_free_network_port())}
    tasks = []
    for rank in (0, 1):
        slurm = {f"SLURM_{k}": str(v) for k, v in (job | {"PROCID": rank, "NODEID": rank}).items()}
        tasks.append(Python(*COMIX, *arguments, **slurm, **address))
    assert [task.result().returncode for task in tasks] == [0, 0]
    assert_same_result(comix, arguments)


@pytest.mark.parametrize("strategy", ["ddp", "fsdp"])
def test_killed_processes_resume(comix, command, strategy):
    arguments = [*command("bert", "finetune", 2500), "--trainer.checkpoint_minutes=0"]
    jobs = as_under_torchrun(*arguments, f"--strategy={strategy}")
    while not list(Path("runs").glob(".unfinished/*/resume*.ckpt")):
        assert jobs[0].process.is_alive()
        time.sleep(0.01)
    for job in jobs:
        job.process.kill()
    assert jobs[0].result().returncode == -signal.SIGKILL
    leader, _ = (job.success() for job in as_under_torchrun(*arguments, f"--strategy={strategy}"))
    assert "resuming" in leader.stderr
    assert_same_result(comix, arguments)


def test_a_fault_in_every_process_is_one_message(comix, command):
    result = comix(*command("bart", "dkga"), "--model.lr=1e30", "--devices=2")
    assert (result.status, result.err.count("diverged")) == (1, 1)


@pytest.mark.parametrize("count", [2, 3, 7])
def test_the_processes_see_each_example_once_an_epoch(inputs, load, monkeypatch, count):
    data = DKGAData(inputs, load(), 1, DKGADataOptions(most_epochs=1, validations=1, tokens=10**9))
    data.plan()
    data.collate = lambda examples, _, share: examples[share]
    monkeypatch.setattr(processes, "count", lambda: count)
    seen = []
    for rank in range(count):
        monkeypatch.setattr(processes, "rank", lambda rank=rank: rank)
        for step, examples in enumerate(data.train_dataloader()):
            assert examples
            seen += [] if data.idle(step) else examples
    everything = [data.train[number] for number in range(len(data.train))]
    assert sorted(seen, key=repr) == sorted(everything, key=repr)


@pytest.mark.parametrize(
    ("variables", "devices", "strategy", "message"),
    [
        ({}, 0, "ddp", "at least 1"),
        ({}, None, "fsdp", "several DEVICES"),
        ({"LOCAL_WORLD_SIZE": "2", "WORLD_SIZE": "2"}, 4, "ddp", "torchrun started 2"),
        ({"SLURM_STEP_NUM_TASKS": "4", "SLURM_NNODES": "1"}, None, "ddp", "--ntasks-per-node"),
    ],
)
def test_a_placement_that_cannot_be(monkeypatch, variables, devices, strategy, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(ComixError, match=message):
        Placement.find(devices, strategy)


def test_sharding_refuses_a_precision_that_needs_a_gradient_scaler():
    with pytest.raises(ComixError, match="not in 16-mixed"):
        new_trainer(TrainerOptions(precision="16-mixed"), Placement.find(2, "fsdp"), None, [])


def test_a_batch_script_without_srun_starts_its_own_processes(monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "4")
    assert Placement.find(4, "ddp") == Placement(4)
