"""The figures, drawn without a display."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy
from matplotlib.figure import Figure

from comix_pl.errors import ComixError

# For each line's name, its runs; for each run, its points.
Lines = Mapping[str, Sequence[Sequence[Sequence[float]]]]


def plot_similarities(
    groups: Sequence[str], found: Sequence[Mapping[str, float]], path: Path
) -> None:
    """As Figure 5 of CoMix: a histogram for each channel, with a colour for each group of pairs."""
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
    _save(figure, path)


def plot_correlations(rows: Mapping[str, Mapping[str, float]], path: Path) -> None:
    figure = Figure((8, 1 + 0.25 * len(rows)), layout="constrained")
    for axes, kind in zip(figure.subplots(1, 2, sharey=True), ("pearson", "spearman"), strict=True):
        for name, row in reversed(list(rows.items())):
            axes.plot([row[f"{kind}_low"], row[f"{kind}_high"]], [name, name], color="C0")
            axes.plot(row[kind], name, "o", color="C0")
        axes.set_xlabel(f"{kind.title()}, with its 95% interval")
        axes.grid(axis="x", alpha=0.3)
    _save(figure, path)


def curves_svg(panels: Mapping[str, Lines], names: Sequence[str]) -> bytes:
    """Panels side by side, against training tokens. A line has its colour from `names`."""
    figure = Figure((4.8 * len(panels), 2.8), layout="constrained")
    for axes, (title, lines) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        for name, runs in lines.items():
            for number, points in enumerate(runs):
                tokens, values = numpy.array(points).T
                style = {"color": f"C{names.index(name)}", "label": None if number else name}
                axes.plot(tokens / 1000, values, marker="o" * (len(points) < 20), **style)
        axes.set(title=title, xlabel="thousand tokens")
        axes.set_xlim(0, 1.04 * axes.dataLim.x1 or None)
        axes.spines[["top", "right"]].set_visible(False)
    for text in axes.legend(fontsize="small", frameon=False).get_texts():
        text.set_parse_math(False)
    figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()


def _save(figure: Figure, path: Path) -> None:
    try:
        figure.savefig(path, dpi=150)
    except ValueError as error:
        raise ComixError(f"{path}: {error}") from error
