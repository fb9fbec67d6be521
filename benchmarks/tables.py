"""Write the tables of the docs from what `make compare` and the benchmarks printed as JSON.

A table follows a comment that names its files in results/, and ends at `<!-- end -->`.

Usage: python -m benchmarks.tables
"""

import json
import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from comix_pl.jsons import JsonObject
from comix_pl.reports.comparison import COLUMNS, PLAIN, cells, title

ROOT = Path(__file__).parents[1]
PAGES = ROOT / "docs/results.md", ROOT / "docs/speed.md"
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
    facts = f"{title(summary)}; {summary['backbone']} on {' and '.join(machines)}"
    return "\n".join([f"`{command(summary)}`", "", f"Scores are for {facts}.", "", _markdown(rows)])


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


def text_tools(summaries: Sequence[JsonObject]) -> str:
    """From what `benchmarks.text_tools` printed."""
    [found] = summaries
    hindi, normal = found["hi"], found["normalize"]
    rows = {
        f"`detect`: words with the right tag, in {name}": f"{share:.1f}%"
        for language in ("hi", "es")
        for name, share in found[language].items()
        if name not in ("seconds", "words_per_second")
    }
    rows["`detect`: Hinglish words a second, on one core"] = f"{hindi['words_per_second']:,.0f}"
    for key, name in {"hinglishnorm": "hinglishNorm", "dakshina": "Dakshina"}.items():
        joined, stays = (f"{normal[f'{key}_{own}']:.1f}%" for own in ("pairs_joined", "stays"))
        rows[f"`normalize`: pairs of spellings of one word that end up the same, in {name}"] = (
            joined
        )
        rows[f"`normalize`: changed words that stay the same word, in {name}"] = stays
    rows["`normalize`: English words that change"] = f"{normal['english_changed']:.1f}%"
    return _markdown([("Of", "Figure"), *rows.items()])


def predicting(summaries: Sequence[JsonObject]) -> str:
    """From what `make bench` printed."""
    [found] = (own["inference"] for own in summaries)
    lines = {
        "Texts a second": "{texts_per_second:.1f}",
        "Against the default peer": "{vs_default:.1f}x",
        "Against the tuned peer": "{vs_tuned:.1f}x",
        "One message at a time, against the peer": "{alone_vs_peer:.1f}x",
        "Change in F1 or BLEU": "{score_change:+.2f}, on {texts} texts",
        "From start to the first prediction": "{start_seconds:.1f} s",
        "Size on disk, against the model's": "{size_share:.0%}",
        "Form": "{form}",
    }
    rows = [(name, *map(cell.format_map, found.values())) for name, cell in lines.items()]
    served = f"{found['classification']['served_share']:.0%}"
    return _markdown([("", *found), *rows, ("Served to 32 clients, against a batch", served, "")])


def _markdown(rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:], ""])


# How to show files, by the first of these that their name has.
_KINDS: dict[str, Callable[[Sequence[JsonObject]], str]] = {
    "text/": text_tools,
    "speed/": predicting,
    "*": overview,
    "": lambda summaries: table(*summaries),
}


def filled(page: str) -> str:
    def fill(found: re.Match[str]) -> str:
        summaries = [json.loads(file.read_bytes()) for file in sorted(ROOT.glob(found[2]))]
        kinds = (own for part, own in _KINDS.items() if part in found[2])
        return found[1] + next(kinds)(summaries) + found[3]

    return _TABLE.sub(fill, page)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page.read_text("utf-8")), "utf-8")
