"""Fine-tune on the task."""

from comix_pl.chain.stages import Stage

STAGE = Stage(__name__, "FinetuneModule", "FinetuneData", uses="task")
