from comix_pl.training.masked import MaskedData


class MLMData(MaskedData):
    """Real code-mixed text, masked anywhere or only where the language changes."""
