"""Write the tables of docs/results.md from the summaries that `make compare` printed as JSON.

A table follows a comment that names its files in results/, and ends at `<!-- end -->`.

Usage: python -m benchmarks.tables
"""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from comix_pl.jsons import JsonObject
from comix_pl.reports.comparison import COLUMNS, PLAIN, cells, title

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/results.md"
_TABLE = re.compile(r"(<!-- (results/\S+\.json) -->\n).*?(<!-- end -->)", re.DOTALL)


def command(summary: JsonObject) -> str:
    rows = summary["rows"]
    chains = (row["chain"].removesuffix(f",{PLAIN}") for row in rows[1:])
    variables = {name.upper(): summary[name] for name in ("profile", "task", "pair", "data")}
    variables |= {name.upper(): value for name, value in summary["start"].items()}
    variables |= {
        # A chain that fine-tunes twice in a row must say so.
        "CHAINS": " ".join(c + f",{PLAIN}" * c.endswith(PLAIN) for c in chains) or "none",
        "SEEDS": " ".join(str(run["seed"]) for run in rows[0]["runs"]),
        "ARGS": shlex.join(summary["options"]),
    }
    given = (f"{name}={shlex.quote(value)}" for name, value in variables.items() if value)
    return " ".join(["make compare", *given])


def table(summary: JsonObject) -> str:
    runs = [run for row in summary["rows"] for run in row["runs"]]
    machines = sorted({f"{run['hardware']}, {run['precision']}" for run in runs})
    rows = [COLUMNS, *((f"`{name}`", *rest) for name, *rest in map(cells, summary["rows"]))]
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    lines.insert(1, "|---" * len(COLUMNS) + "|")
    facts = f"{title(summary)}; {summary['backbone']} on {' and '.join(machines)}"
    return "\n".join([f"`{command(summary)}`", "", f"Scores are for {facts}.", "", *lines, ""])


def overview(summaries: Sequence[JsonObject]) -> str:
    """A row for each default model of a classifier or a tagger."""
    lines = [
        "| `TASK`, `PAIR`, `DATA` | Tested | Validation | Linear | Transformer | Model | Minutes |",
        "|---" * 7 + "|",
    ]
    for summary in summaries:
        [row], metric = summary["rows"], summary["metric"]
        parts = "val", "baseline", "transformer", "test"
        means = [fmean(run["scores"][f"{part}/{metric}"] for run in row["runs"]) for part in parts]
        name = "`{task}`, `{pair}`, `{data}`".format(**summary)
        own = [
            name,
            f"{summary['examples']:,}",
            *(f"{mean:.1f}" for mean in means),
            f"{row['minutes']:.0f}",
        ]
        lines.append(f"| {' | '.join(own)} |")
    return "\n".join([*lines, ""])


def filled(page: str) -> str:
    def fill(found: re.Match[str]) -> str:
        summaries = [json.loads(file.read_bytes()) for file in sorted(ROOT.glob(found[2]))]
        return found[1] + (overview(summaries) if "*" in found[2] else table(*summaries)) + found[3]

    return _TABLE.sub(fill, page)


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text("utf-8")), "utf-8")
