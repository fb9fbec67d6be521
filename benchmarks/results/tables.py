"""The docs' tables. One follows a comment with its kind and its files, and ends at another:

<!-- tasks results/tasks/ner/*.json -->
<!-- end -->
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import yaml

from benchmarks.results.defaults import default_settings
from comix_pl.types import JsonObject

ROOT = Path(__file__).parents[2]
PAGES = ROOT / "README.md", ROOT / "docs/results.md", ROOT / "docs/speed.md"
TABLE = re.compile(r"(<!-- ([\w-]+) (results/[^>]+) -->\n).*?(<!-- end -->)", re.DOTALL)

Files = Mapping[str, JsonObject]  # by the file's stem


def tasks(files: Files) -> str:
    """A row for each comparison of the default chain with plain fine-tuning."""
    heads = "Data (test size)", "Score", "Simple script", "Plain fine-tuning", "Default chain"
    return markdown([(*heads, "CoMix's best", "Minutes", "Seeds"), *map(_task, files.values())])


def _task(summary: JsonObject) -> list[str]:
    plain, last, metric = summary["rows"][0], summary["rows"][-1], summary["metric"]
    chain = "not run" if len(default_settings(summary)) > len(summary["rows"]) else "the same"
    if last is not plain:
        chain = f"{_spread(last)}, {_gain(last)}"
    if (file := ROOT / f"results/baselines/{summary['data']}.json").exists():
        baseline = json.loads(file.read_bytes())["rows"]["test"][metric]
    else:
        baseline = _mean(plain, f"echo/{metric}")
    papers = yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())
    published = (
        f"{figure:.1f}" + f" (`{name}`; ours {_mean(last, f'test/{name}'):.1f})" * (name != metric)
        for name, figure in papers.get(summary["data"], {}).items()
    )
    return [
        "`{data}` ({examples:,})".format(**summary),
        f"`{metric}`",
        f"{baseline:.1f}",
        _spread(plain),
        chain,
        "".join(published),
        ", ".join(f"{row['minutes']:.0f}" for row in summary["rows"]),
        str(len(plain["runs"])),
    ]


def _spread(row: JsonObject) -> str:
    return f"{row['mean']:.1f}" + ("" if row["sd"] is None else f" ± {row['sd']:.1f}")


def _gain(row: JsonObject) -> str:
    return "{gain:+.1f} [{gain_low:+.1f}, {gain_high:+.1f}]".format(**row) if "gain" in row else ""


def _mean(row: JsonObject, score: str) -> float:
    return fmean(run["scores"][score] for run in row["runs"])


def chains(files: Files) -> str:
    """A row for each chain of one comparison."""
    [summary] = files.values()
    rows = [["Chain", "Validation", "Test", "Gain", "Minutes", "Seeds"]]
    for row in summary["rows"]:
        scores = f"{row['validation']:.1f}", _spread(row), _gain(row)
        rows.append([f"`{row['chain']}`", *scores, f"{row['minutes']:.0f}", str(len(row["runs"]))])
    return markdown(rows)


def translations(files: Files) -> str:
    """The other scores of one comparison."""
    [summary], names = files.values(), ["bleu", "phobleu", "chrf", "phosim", "copied"]
    names = [name for name in names if f"test/{name}" in summary["rows"][0]["runs"][0]["scores"]]
    rows = {"echo": {name: _mean(summary["rows"][0], f"echo/{name}") for name in names}}
    for row in summary["rows"]:
        rows[row["chain"]] = {name: _mean(row, f"test/{name}") for name in names}
    return _numbers(rows, 1)


def parts(files: Files) -> str:
    """The two models of a classifier or a tagger, and what it predicts with."""
    names = {"Linear": "baseline", "Transformer": "transformer", "Model": "test"}
    rows = {
        own["data"]: {n: _mean(own["rows"][0], f"{p}/{own['metric']}") for n, p in names.items()}
        for own in files.values()
    }
    return _numbers(rows, 1)


def figures(files: Files) -> str:
    """From `benchmarks.figures`."""
    [found] = files.values()
    return f"`{found['command']}`\n\n{_numbers(found['rows'], found['digits'])}"


def correlations(files: Files) -> str:
    """From `comix correlate`, for the default scheme."""
    [found] = files.values()
    rows = sorted(found.items(), key=lambda row: -row[1]["pearson"])
    return _numbers({name: row for name, row in rows if ":" not in name}, 3)


def training(files: Files) -> str:
    """From `make bench`."""
    speeds = {"default": "Default", "tuned": "Tuned", "ours": "Ours", "ours_bf16": "Ours in bf16"}
    ratios = {"vs_default": "Against default", "vs_tuned": "Against tuned"}
    ratios["memory_vs_peer"] = "Memory, against the lower"
    rows = [["", *speeds.values(), *ratios.values()]]
    for machine, found in files.items():
        for work in filter(found.get, ("classification", "mlm", "translation")):
            runs = found[work]["runs"]
            own = (f"{runs[n]['tokens_per_second']:.0f}" if n in runs else "" for n in speeds)
            rows.append([f"{work}, {machine}", *own, *(f"{found[work][n]:.1f}x" for n in ratios)])
    return markdown(rows)


def text_tools(files: Files) -> str:
    """From `benchmarks.text_tools`."""
    [found] = files.values()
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
    return markdown([("Of", "Figure"), *rows.items()])


def predicting(files: Files) -> str:
    """From `make bench`."""
    found = {
        f"{work}, {machine}": own
        for work in ("classification", "translation")
        for machine, measured in files.items()
        if (own := measured.get("inference", {}).get(work))
    }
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
    served = (
        f"{own['served_share']:.0%}" if "served_share" in own else "" for own in found.values()
    )
    return markdown([("", *found), *rows, ("Served to 32 clients, against a batch", *served)])


def _numbers(rows: Mapping[str, Mapping[str, float]], digits: int) -> str:
    def cell(value: float) -> str:
        return f"{value:,.{0 if isinstance(value, int) else digits}f}"

    columns = list(next(iter(rows.values())))
    lines = ([f"`{name}`", *(cell(row[own]) for own in columns)] for name, row in rows.items())
    return markdown([["", *columns], *lines])


def markdown(rows: Iterable[Sequence[str]]) -> str:
    head, *lines = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([head, "|---" * (head.count("|") - 1) + "|", *lines, ""])


_KINDS: dict[str, Callable[[Files], str]] = {
    kind.__name__: kind
    for kind in (
        tasks,
        chains,
        translations,
        parts,
        figures,
        correlations,
        training,
        predicting,
        text_tools,
    )
}


def files_of(patterns: str) -> list[Path]:
    return [file for pattern in patterns.split() for file in sorted(ROOT.glob(pattern))]


def filled(page: str) -> str:
    def fill(found: re.Match[str]) -> str:
        files = {file.stem: json.loads(file.read_bytes()) for file in files_of(found[3])}
        return f"{found[1]}\n{_KINDS[found[2]](files)}\n{found[4]}"

    return TABLE.sub(fill, page)
