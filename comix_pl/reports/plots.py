"""The figures of `probe`, `correlate` and `report`, drawn without a display."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from comix_pl.errors import ComixError

# A panel's curves: for each name, a curve for each of its runs. A curve is [tokens, value] points.
Lines = Mapping[str, Sequence[Sequence[Sequence[float]]]]

_BINS = 20
_TOP_EDGE = 1.0001  # a little over 1, since rounding can take a cosine there
_FEW_POINTS = 20  # a curve with fewer has each of them marked


def plot_similarities(
    groups: Sequence[str], cosines: Sequence[Mapping[str, float]], path: Path
) -> None:
    """Draw a histogram for each channel, with a colour for each group, as in Figure 5 of CoMix.

    Args:
        groups: The group of each pair of words.
        cosines: Each pair's similarity, by channel.
        path: The file to write, in the format that its suffix names.
    """
    channels = list(cosines[0])
    figure = Figure((4.5 * len(channels), 3.2), layout="constrained")
    lowest = min(value for pair in cosines for value in pair.values())
    edges = numpy.linspace(min(lowest, 0), _TOP_EDGE, _BINS + 1).tolist()
    pairs_by_group = defaultdict(list)
    for group, pair in zip(groups, cosines, strict=True):
        pairs_by_group[group].append(pair)
    [all_axes] = figure.subplots(1, len(channels), squeeze=False)
    for axes, channel in zip(all_axes, channels, strict=True):
        for group, pairs in pairs_by_group.items():
            values = [pair[channel] for pair in pairs]
            axes.hist(values, edges, alpha=0.6, label=f"{group or 'pairs'} ({len(values)})")
        axes.set(title=f"{channel} channel", xlabel="cosine similarity", ylabel="pairs")
        _show_literally(axes.legend())
    _save(figure, path)


def plot_correlations(rows: Mapping[str, Mapping[str, float]], path: Path) -> None:
    """Draw each metric's Pearson and Spearman correlations, with their intervals.

    Args:
        rows: By metric, what `metrics.statistics.correlations` returns.
        path: The file to write, in the format that its suffix names.
    """
    figure = Figure((8, 1 + 0.25 * len(rows)), layout="constrained")
    for axes, kind in zip(figure.subplots(1, 2, sharey=True), ("pearson", "spearman"), strict=True):
        for name, row in reversed(list(rows.items())):
            axes.plot([row[f"{kind}_low"], row[f"{kind}_high"]], [name, name], color="C0")
            axes.plot(row[kind], name, "o", color="C0")
        axes.set_xlabel(f"{kind.title()}, with its 95% interval")
        axes.grid(axis="x", alpha=0.3)
    _save(figure, path)


def curves_svg(title: str, lines: Lines, names: Sequence[str]) -> bytes:
    """Draw learning curves against training tokens, and return the SVG.

    Args:
        title: The figure's.
        lines: Its curves.
        names: All the names that curves may have. A name's place here gives its colour.
    """
    figure = Figure((4.8, 2.8), layout="constrained")
    axes = figure.subplots()
    for name, runs in lines.items():
        for number, points in enumerate(runs):
            tokens, values = numpy.array(points).T
            axes.plot(
                tokens / 1000,
                values,
                marker="o" if len(points) < _FEW_POINTS else "",
                color=f"C{names.index(name)}",
                label=name if number == 0 else None,
            )
    axes.set(title=title, xlabel="thousand tokens")
    right_edge = 1.04 * axes.dataLim.x1
    axes.set_xlim(0, right_edge or None)
    axes.spines[["top", "right"]].set_visible(False)
    _show_literally(axes.legend(fontsize="small", frameon=False))
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def _show_literally(legend: Legend) -> None:
    """Keep a legend's names, which are the user's, from being read as formulas between `$`s."""
    for text in legend.get_texts():
        text.set_parse_math(False)


def _save(figure: Figure, path: Path) -> None:
    try:
        figure.savefig(path, dpi=150)
    except ValueError as error:
        raise ComixError(f"{path}: {error}") from error
