from comix_pl.training.supervised import SupervisedModule


class IntermediateModule(SupervisedModule):
    """Train on a monolingual task before the code-mixed one."""
