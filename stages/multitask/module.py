from comix_pl.training.supervised import SupervisedModule


class MultitaskModule(SupervisedModule):
    """Train one encoder with a head per task."""
