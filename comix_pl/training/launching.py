"""Start a job's processes, or join those that torchrun or srun started."""

import logging
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from multiprocessing.queues import SimpleQueue

import torch
from lightning.fabric.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from torch import distributed, multiprocessing

from comix_pl.errors import ComixError
from comix_pl.logs import logging_to_stderr
from comix_pl.training.chain.placement import Placement

Work = Callable[[Placement], None]


def launch(work: Work, placement: Placement) -> None:
    """Run `work` in every process."""
    if placement.processes == 1:
        work(placement)
    elif placement.launcher:
        _join(work, placement)
    else:
        _spawn(work, placement)


def environment(placement: Placement) -> ClusterEnvironment:
    """Lightning's view of whatever started the processes."""
    if placement.launcher == "srun":
        return SLURMEnvironment(auto_requeue=False)  # the same command resumes a run
    return TorchElasticEnvironment() if placement.launcher else LightningEnvironment()


def _join(work: Work, placement: Placement) -> None:
    """Join the process group, and run `work` in it. The group outlives each step's Trainer."""
    cluster = environment(placement)
    os.environ.update(MASTER_ADDR=cluster.main_address, MASTER_PORT=str(cluster.main_port))
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    distributed.init_process_group(backend, rank=placement.rank, world_size=placement.processes)
    if placement.rank:
        logging.disable(logging.WARNING)  # the leader says the same
    work(placement)
    distributed.destroy_process_group()


def _spawn(work: Work, placement: Placement) -> None:
    """Do what torchrun would, but end with one message if the job fails."""
    variables = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(LightningEnvironment().main_port),
        "WORLD_SIZE": str(placement.processes),
        "LOCAL_WORLD_SIZE": str(placement.processes),
    }
    threads = max(torch.get_num_threads() // placement.devices, 1)
    faults = multiprocessing.get_context("spawn").SimpleQueue()
    logging.getLogger("torch.multiprocessing.spawn").setLevel(logging.ERROR)
    arguments = work, placement, variables, threads, faults
    try:
        multiprocessing.spawn(_run_spawned, arguments, placement.devices)
    except (
        multiprocessing.ProcessExitedException,
        multiprocessing.ProcessRaisedException,
    ) as error:
        if not faults.empty():
            raise ComixError(faults.get()) from error
        if isinstance(error, multiprocessing.ProcessExitedException):
            raise ComixError(f"training stopped: {error}") from error
        raise


def _run_spawned(
    rank: int,
    work: Work,
    placement: Placement,
    variables: dict[str, str],
    threads: int,
    faults: "SimpleQueue[str]",
) -> None:
    """The body of a spawned process. It puts an error for the user in `faults`, and exits."""
    os.environ.update(variables, RANK=str(rank), LOCAL_RANK=str(rank))
    torch.set_num_threads(threads)
    try:
        with logging_to_stderr():
            _join(work, replace(placement, launcher="torchrun", rank=rank))
    except (ComixError, OSError) as error:
        faults.put(str(error))
        sys.exit(1)
