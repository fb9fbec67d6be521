"""The plot of what the chain `dkga,mt` gains, against the number of labelled pairs."""

import json

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.results.tables import ROOT, files_of

FILES = "results/few_pairs/lince*.json results/tasks/translation/lince-mt.json"
PLOT = ROOT / "docs/figures/gains.svg"


def draw() -> None:
    summaries = [json.loads(file.read_bytes()) for file in files_of(FILES)]
    summaries.sort(key=lambda summary: summary["training_examples"])
    sizes = [summary["training_examples"] for summary in summaries]
    plain = [summary["rows"][0] for summary in summaries]
    chain = [summary["rows"][-1] for summary in summaries]

    figure = Figure((8, 2.8), layout="constrained")
    scores, gains = figure.subplots(1, 2, sharex=True)
    for rows in chain, plain:
        scores.plot(sizes, [row["mean"] for row in rows], "o-", label=rows[0]["chain"])
    scores.set_title("BLEU on LinCE's dev set")
    scores.legend(frameon=False)
    gains.plot(sizes, [row["gain"] for row in chain], "o-")
    gains.vlines(sizes, [row["gain_low"] for row in chain], [row["gain_high"] for row in chain])
    gains.axhline(0, color="grey", linewidth=0.8)
    gains.set_title("The chain's gain, with its 95% interval")
    for axes in scores, gains:
        axes.set(xscale="log", xlabel="labelled pairs")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):  # the same bytes each time
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})
