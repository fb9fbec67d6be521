"""How many processes share a job, and who starts them."""

import os
from dataclasses import dataclass
from typing import Literal, Self

from comix_pl.errors import ComixError

Strategy = Literal["ddp", "fsdp"]


@dataclass(frozen=True)
class Placement:
    """It is in no step's hash, because the processes divide each batch between them.

    Attributes:
        devices: Processes on each node.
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
        found = cls._launched(strategy) or cls(devices or 1, strategy)
        if devices not in (None, found.devices):
            raise ComixError(
                f"DEVICES is {devices}, but {found.launcher} started {found.devices} on each node"
            )
        if strategy == "fsdp" and found.processes == 1:
            raise ComixError("--strategy=fsdp shards a model over several DEVICES, not one")
        return found

    @classmethod
    def _launched(cls, strategy: Strategy) -> Self | None:
        def number(name: str) -> int:
            return int(os.environ.get(name, 0))

        if devices := number("LOCAL_WORLD_SIZE"):
            nodes = number("WORLD_SIZE") // devices
            return cls(devices, strategy, nodes, "torchrun", number("RANK"))
        if number("SLURM_STEP_NUM_TASKS") > 1:  # srun sets this, and sbatch alone does not
            devices, nodes = number("SLURM_NTASKS_PER_NODE"), number("SLURM_NNODES")
            if devices * nodes != number("SLURM_STEP_NUM_TASKS"):
                raise ComixError("give SLURM --nodes and --ntasks-per-node, one task for each GPU")
            return cls(devices, strategy, nodes, "srun", number("SLURM_PROCID"))
        return None
