from comix_pl.training.bilingual import BilingualData


class IntermediateData(BilingualData):
    """NLI, QA or sentiment data in English and in the romanized matrix language."""
