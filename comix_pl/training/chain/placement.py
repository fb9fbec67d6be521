"""How many processes share a job, and who starts them."""

import os
from dataclasses import dataclass
from typing import Literal, Self

from comix_pl.errors import ComixError

Strategy = Literal["ddp", "fsdp"]


@dataclass(frozen=True)
class Placement:
    """The processes that run a job.

    It is in no step's hash, because the processes divide each batch between them.

    Attributes:
        devices: Processes on each node.
        strategy: ddp copies the model to each process, and fsdp shards it.
        launcher: What started them, if they are running already.
        rank: This process's number among them all.
    """

    devices: int = 1
    strategy: Strategy = "ddp"
    nodes: int = 1
    launcher: Literal["torchrun", "srun"] | None = None
    rank: int = 0

    @property
    def processes(self) -> int:
        return self.devices * self.nodes

    @classmethod
    def find(cls, devices: int | None, strategy: Strategy) -> Self:
        """What torchrun or srun has set up; without them, `devices` processes yet to start."""
        if devices is not None and devices < 1:
            raise ComixError("DEVICES must be at least 1")
        placement = cls._from_launcher(strategy) or cls(devices or 1, strategy)
        if devices not in (None, placement.devices):
            raise ComixError(
                f"DEVICES is {devices}, but {placement.launcher} started {placement.devices} "
                "on each node"
            )
        if strategy == "fsdp" and placement.processes == 1:
            raise ComixError("--strategy=fsdp shards a model over several DEVICES, not one")
        return placement

    @classmethod
    def _from_launcher(cls, strategy: Strategy) -> Self | None:
        """Read the placement from the variables that torchrun or srun sets, if either did."""
        if devices := _environment_number("LOCAL_WORLD_SIZE"):
            nodes = _environment_number("WORLD_SIZE") // devices
            rank = _environment_number("RANK")
            return cls(devices, strategy, nodes, launcher="torchrun", rank=rank)

        tasks = _environment_number("SLURM_STEP_NUM_TASKS")  # srun sets it; sbatch alone does not
        if tasks > 1:
            devices = _environment_number("SLURM_NTASKS_PER_NODE")
            nodes = _environment_number("SLURM_NNODES")
            if devices * nodes != tasks:
                raise ComixError("give SLURM --nodes and --ntasks-per-node, one task for each GPU")
            rank = _environment_number("SLURM_PROCID")
            return cls(devices, strategy, nodes, launcher="srun", rank=rank)
        return None


def _environment_number(variable: str) -> int:
    return int(os.environ.get(variable, 0))
