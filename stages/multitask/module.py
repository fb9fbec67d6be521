from comix_pl.training.module import SupervisedModule


class MultitaskModule(SupervisedModule):
    """Train one encoder with a head per task."""
