from comix_pl.training.module import StageModule


class MLMModule(StageModule):
    """Recover masked words of code-mixed text."""
