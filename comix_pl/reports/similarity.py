"""Plot the similarity probe, as Figure 5 of CoMix does."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy
from matplotlib.figure import Figure

from comix_pl.errors import ComixError


def plot_similarities(
    groups: Sequence[str], found: Sequence[Mapping[str, float]], path: Path
) -> None:
    """A histogram for each channel, with a colour for each group of pairs."""
    channels = list(found[0])
    figure = Figure((4.5 * len(channels), 3.2), layout="constrained")
    lowest = min(value for pair in found for value in pair.values())
    bins = numpy.linspace(min(lowest, 0), 1.0001, 21).tolist()
    for axes, channel in zip(
        figure.subplots(1, len(channels), squeeze=False)[0], channels, strict=True
    ):
        for group in dict.fromkeys(groups):
            values = [
                pair[channel] for own, pair in zip(groups, found, strict=True) if own == group
            ]
            axes.hist(values, bins, alpha=0.6, label=f"{group or 'pairs'} ({len(values)})")
        axes.set(title=f"{channel} channel", xlabel="cosine similarity", ylabel="pairs")
        for text in axes.legend().get_texts():
            text.set_parse_math(False)
    try:
        figure.savefig(path, dpi=150)
    except ValueError as error:
        raise ComixError(f"{path}: {error}") from error
