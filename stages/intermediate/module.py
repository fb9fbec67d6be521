from comix_pl.training.module import SupervisedModule


class IntermediateModule(SupervisedModule):
    """Train on a monolingual task before the code-mixed one."""
