"""How large a batch is and how long training lasts, where the options leave that to the data."""

from comix_pl.data.batching import BatchLimit
from comix_pl.training.chain.options import DataOptions

# A few thousand examples need about this many updates, however small the batches must then be.
_UPDATES, _FEWEST_UPDATES = 1000, 200
_EPOCHS = 2, 12
_EXAMPLES = 16, 32
_MOST_TOKENS = 4096  # in a batch, for the sake of memory


def _within(value: float, bounds: tuple[int, int]) -> float:
    return min(max(value, bounds[0]), bounds[1])


def batch_limit(options: DataOptions, examples: int) -> BatchLimit:
    if options.batch_size:
        return BatchLimit(examples=options.batch_size)
    if options.batch_tokens != "auto":
        return BatchLimit(options.batch_tokens)
    return BatchLimit(_MOST_TOKENS, round(_within(examples * _EPOCHS[0] / _UPDATES, _EXAMPLES)))


def token_budget(options: DataOptions, epoch_tokens: int, epoch_updates: int) -> int:
    if options.epochs:
        return round(options.epochs * epoch_tokens)
    epochs = options.most_epochs or options.tokens
    if epochs == "auto":
        updates = max(epoch_updates, 1)
        epochs = max(_within(_UPDATES / updates, _EPOCHS), _FEWEST_UPDATES / updates)
    return round(min(options.tokens, epochs * epoch_tokens))
