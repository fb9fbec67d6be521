from comix_pl.training.module import StageModule


class MTModule(StageModule):
    """Translate parallel text, in the task's direction."""
