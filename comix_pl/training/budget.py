"""How large a batch is and how long training lasts, where the options leave that to the data."""

from comix_pl.data.batching import BatchLimit
from comix_pl.training.chain.options import DataOptions

# A few thousand examples need about this many updates, however small the batches must then be.
_TARGET_UPDATES = 1000
_FEWEST_UPDATES = 200
_FEWEST_EPOCHS = 2
_MOST_EPOCHS = 12
_FEWEST_BATCH_EXAMPLES = 16
_MOST_BATCH_EXAMPLES = 32
_MOST_BATCH_TOKENS = 4096  # for the sake of memory


def batch_limit(options: DataOptions, examples: int) -> BatchLimit:
    """The most that a batch may hold, for a training set of so many examples."""
    if options.batch_size:
        return BatchLimit(examples=options.batch_size)
    if options.batch_tokens != "auto":
        return BatchLimit(tokens=options.batch_tokens)
    size = examples * _FEWEST_EPOCHS / _TARGET_UPDATES
    size = _clamp(size, _FEWEST_BATCH_EXAMPLES, _MOST_BATCH_EXAMPLES)
    return BatchLimit(tokens=_MOST_BATCH_TOKENS, examples=round(size))


def token_budget(options: DataOptions, epoch_tokens: int, epoch_updates: int) -> int:
    """How many tokens to train on, if a pass over the data has so many tokens and updates."""
    if options.epochs:
        return round(options.epochs * epoch_tokens)
    epochs = options.most_epochs or options.tokens  # as many epochs as tokens is no limit
    if epochs == "auto":
        updates = max(epoch_updates, 1)
        epochs = _clamp(_TARGET_UPDATES / updates, _FEWEST_EPOCHS, _MOST_EPOCHS)
        epochs = max(epochs, _FEWEST_UPDATES / updates)
    return round(min(options.tokens, epochs * epoch_tokens))


def _clamp(value: float, least: int, most: int) -> float:
    return min(max(value, least), most)
