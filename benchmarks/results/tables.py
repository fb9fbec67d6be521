"""The docs' tables, each made by the function that is named as its kind.

A table follows a comment with its kind and its files, and ends at another comment:

<!-- tasks results/tasks/ner/*.json -->
<!-- end -->
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean, stdev

import yaml

from benchmarks.results.defaults import default_settings
from comix_pl.types import JsonObject

ROOT = Path(__file__).parents[2]
PAGES = ROOT / "README.md", ROOT / "docs/results.md", ROOT / "docs/speed.md"
TABLE = re.compile(r"(<!-- ([\w-]+) (results/[^>]+) -->\n).*?(<!-- end -->)", re.DOTALL)

_CHANGES = r"--switched|--unlabelled|distilbert(?=/)|\w+\.data\.tokens \d+"  # in a command
Files = Mapping[str, JsonObject]  # by the file's stem


def filled(page: str) -> str:
    """Return a page's text with each of its tables made afresh from its files."""

    def fill(match: re.Match[str]) -> str:
        opening, kind, patterns, closing = match.groups()
        files = {file.stem: json.loads(file.read_bytes()) for file in files_of(patterns)}
        return f"{opening}\n{_KINDS[kind](files)}\n{closing}"

    return TABLE.sub(fill, page)


def files_of(patterns: str) -> list[Path]:
    """The files that match glob patterns, which are separated by spaces and start at the root."""
    return [file for pattern in patterns.split() for file in sorted(ROOT.glob(pattern))]


def tasks(files: Files) -> str:
    """A row for each comparison of the default chain with plain fine-tuning."""
    heads = "Data (test size)", "Score", "Simple script", "Plain fine-tuning", "Default chain"
    return markdown([(*heads, "CoMix's best", "Minutes", "Seeds"), *map(_task, files.values())])


def _task(summary: JsonObject) -> list[str]:
    plain = summary["rows"][0]
    *_, default_chain = default_settings(summary)
    rows = [row for row in summary["rows"] if row is plain or row["chain"] == default_chain]
    metric = summary["metric"]
    if rows[1:]:
        chain = f"{_spread(rows[1])}, {_gain(rows[1])}"
    else:
        chain = "the same" if default_chain == plain["chain"] else "not run"
    baseline_file = ROOT / f"results/baselines/{summary['data']}.json"
    if baseline_file.exists():
        baseline = json.loads(baseline_file.read_bytes())["rows"]["test"][metric]
    else:
        baseline = _mean(plain, f"echo/{metric}")
    papers = yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())
    published = ""
    for name, figure in papers.get(summary["data"], {}).items():
        published += f"{figure:.1f}"
        if name != metric:
            published += f" (`{name}`; ours {_mean(rows[-1], f'test/{name}'):.1f})"
    return [
        "`{data}` ({examples:,})".format(**summary),
        f"`{metric}`",
        f"{baseline:.1f}",
        _spread(plain),
        chain,
        published,
        ", ".join(f"{row['minutes']:.0f}" for row in rows),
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


def sizes(files: Files) -> str:
    """A row for each number of training examples, with what a thousand more have added."""
    runs = {summary["training_examples"]: summary["rows"][-1] for summary in files.values()}
    rows = [["Pairs", "Validation", "Test", "Test, for each thousand more", "Minutes"]]
    for fewer, size in pairwise([0, *sorted(runs)]):
        run = runs[size]
        gain = ""
        if fewer:
            gain = f"{1000 * (run['mean'] - runs[fewer]['mean']) / (size - fewer):+.1f}"
        scores = f"{run['validation']:.1f}", _spread(run), gain
        rows.append([f"{size:,}", *scores, f"{run['minutes']:.0f}"])
    return markdown(rows)


def translations(files: Files) -> str:
    """The other scores of one comparison."""
    [summary] = files.values()
    plain = summary["rows"][0]
    wanted = "bleu", "phobleu", "chrf", "phosim", "copied"
    names = [name for name in wanted if f"test/{name}" in plain["runs"][0]["scores"]]
    rows = {"echo": {name: _mean(plain, f"echo/{name}") for name in names}}
    for row in summary["rows"]:
        rows[row["chain"]] = {name: _mean(row, f"test/{name}") for name in names}
    return _numbers(rows, 1)


def transfer(files: Files) -> str:
    """A row for each job of `benchmarks.transfer`, with the default chain's weighted F1."""
    rows = [["Job (messages scored)", "Simple script", "Default chain", "Minutes", "Seeds"]]
    for job, result in files.items():
        script = result["rows"]["script"]
        runs = _default_runs(result)
        rows.append(
            [
                f"`{job}` ({script['scored']:,})",
                f"{script['f1_weighted']:.1f}",
                _over_seeds(runs, "f1_weighted"),
                f"{fmean(run['minutes'] for run in runs):.0f}",
                str(len(runs)),
            ]
        )
    return markdown(rows)


def off_topic(files: Files) -> str:
    """The accuracies of the jobs that have off-topic messages."""
    names = {
        "On-topic messages, always answering": "accuracy",
        "All messages, with a threshold": "accuracy_all",
        "On-topic messages, with that threshold": "accuracy_auto",
    }
    rows = [["", *names]]
    for job, result in files.items():
        script = result["rows"]["script"]
        runs = _default_runs(result)
        script_cells = (f"{script[name]:.1f}" if name in script else "" for name in names.values())
        rows.append([f"`{job}`: simple script", *script_cells])
        rows.append([f"`{job}`: default chain", *(_over_seeds(runs, n) for n in names.values())])
    return markdown(rows)


def stages(files: Files) -> str:
    """A row for each chain that `benchmarks.transfer` ran, with what else its command changed."""
    rows = [["Chain", "With", "Weighted F1"]]
    for result in files.values():
        changes = " ".join(re.findall(_CHANGES, result["command"]))
        for chain, runs in _runs_by_chain(result).items():
            rows.append(
                [f"`{chain}`", changes and f"`{changes}`", _over_seeds(runs, "f1_weighted")]
            )
    return markdown(rows)


def _runs_by_chain(result: JsonObject) -> dict[str, list[JsonObject]]:
    by_chain: dict[str, list[JsonObject]] = {}
    for name, scores in result["rows"].items():
        chain, is_run, _ = name.partition(", seed ")
        if is_run:
            by_chain.setdefault(chain, []).append(scores)
    return by_chain


def _default_runs(result: JsonObject) -> list[JsonObject]:
    """The runs of the default chain, which a job's command names first."""
    return next(iter(_runs_by_chain(result).values()))


def _over_seeds(runs: list[JsonObject], score: str) -> str:
    scores = [run[score] for run in runs]
    return _spread({"mean": fmean(scores), "sd": stdev(scores) if scores[1:] else None})


def parts(files: Files) -> str:
    """The two models of a classifier or a tagger, and what it predicts with."""
    prefixes = {"Linear": "baseline", "Transformer": "transformer", "Model": "test"}
    rows = {}
    for summary in files.values():
        rows[summary["data"]] = {
            column: _mean(summary["rows"][0], f"{prefix}/{summary['metric']}")
            for column, prefix in prefixes.items()
        }
    return _numbers(rows, 1)


def figures(files: Files) -> str:
    """A benchmark's command and rows, as `benchmarks.figures` prints them."""
    [output] = files.values()
    return f"`{output['command']}`\n\n{_numbers(output['rows'], output['digits'])}"


def correlations(files: Files) -> str:
    """The output of `comix correlate` for the default scheme, with the best score first."""
    [output] = files.values()
    rows = sorted(output.items(), key=lambda row: -row[1]["pearson"])
    return _numbers({name: row for name, row in rows if ":" not in name}, 3)


def training(files: Files) -> str:
    """The training speeds of `make bench`, with a row for each kind of work on each machine."""
    speeds = {"default": "Default", "tuned": "Tuned", "ours": "Ours", "ours_bf16": "Ours in bf16"}
    ratios = {
        "vs_default": "Against default",
        "vs_tuned": "Against tuned",
        "memory_vs_peer": "Memory, against the lower",
    }
    rows = [["", *speeds.values(), *ratios.values()]]
    for machine, output in files.items():
        for work in filter(output.get, ("classification", "mlm", "translation")):
            runs = output[work]["runs"]
            speed_cells = [
                f"{runs[name]['tokens_per_second']:.0f}" if name in runs else "" for name in speeds
            ]
            ratio_cells = [f"{output[work][name]:.1f}x" for name in ratios]
            rows.append([f"{work}, {machine}", *speed_cells, *ratio_cells])
    return markdown(rows)


def text_tools(files: Files) -> str:
    """The main figures of `benchmarks.text_tools`."""
    [output] = files.values()
    rows = {
        f"`detect`: words with the right tag, in {name}": f"{share:.1f}%"
        for language in ("hi", "es")
        for name, share in output[language].items()
        if name not in ("seconds", "words_per_second")
    }
    speed = output["hi"]["words_per_second"]
    rows["`detect`: Hinglish words a second, on one core"] = f"{speed:,.0f}"
    shares = output["normalize"]
    meanings = {
        "pairs_joined": "pairs of spellings of one word that end up the same",
        "stays": "changed words that stay the same word",
    }
    for prefix, set_name in {"hinglishnorm": "hinglishNorm", "dakshina": "Dakshina"}.items():
        for name, meaning in meanings.items():
            share = shares[f"{prefix}_{name}"]
            rows[f"`normalize`: {meaning}, in {set_name}"] = f"{share:.1f}%"
    rows["`normalize`: English words that change"] = f"{shares['english_changed']:.1f}%"
    return markdown([("Of", "Figure"), *rows.items()])


def predicting(files: Files) -> str:
    """The prediction speeds of `make bench`, with a column for each model on each machine."""
    columns = {
        f"{model}, {machine}": column
        for machine, output in files.items()
        for model, column in output.get("inference", {}).items()
    }
    lines = {
        "Texts a second": "{texts_per_second:.1f}",
        "Against the default peer": "{vs_default:.1f}x",
        "Against the tuned peer": "{vs_tuned:.1f}x",
        "Against the int8 peer": "{vs_int8:.1f}x",
        "One message at a time, against the default peer": "{alone_vs_peer:.1f}x",
        "F1 or BLEU, against the peers' model": "{score_change:+.2f}, on {scored_texts:,} texts",
        "From start to the first prediction": "{start_seconds:.1f} s",
        "Start-up, against `transformers`": "{start_vs_peer:.1f}x",
        "Size on disk": "{size_mb:.0f} MB",
        "Form": "{form}",
    }
    rows = [(name, *map(cell.format_map, columns.values())) for name, cell in lines.items()]
    served = (
        f"{column['served_share']:.0%}" if "served_share" in column else ""
        for column in columns.values()
    )
    return markdown(
        [("", *columns), *rows, ("Served to 32 clients, as a share of the rate", *served)]
    )


def time_to_score(files: Files) -> str:
    """The times of `make bench` from a command to a classifier, on one machine."""
    [output] = files.values()
    runs = output["time_to_score"]["runs"]
    rows = [["", "Weighted F1", "Seconds", "Against the Trainer", "Shared stage's seconds, once"]]
    for name, run in runs.items():
        speed_up = runs["tuned"]["seconds"] / run["seconds"]
        shared = f"{run['shared_seconds']:.0f}" if run["shared_seconds"] else ""
        cells = f"{run['f1_weighted']:.1f}", f"{run['seconds']:.0f}", f"{speed_up:.1f}x", shared
        rows.append([f"`{name}`", *cells])
    return markdown(rows)


def _numbers(rows: Mapping[str, Mapping[str, float]], digits: int) -> str:
    def cell(value: float) -> str:
        return f"{value:,.{0 if isinstance(value, int) else digits}f}"

    columns = list(next(iter(rows.values())))
    lines = (
        [f"`{name}`", *(cell(row[column]) for column in columns)] for name, row in rows.items()
    )
    return markdown([["", *columns], *lines])


def markdown(rows: Iterable[Sequence[str]]) -> str:
    """Write a table whose first row is its head."""
    head, *lines = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([head, "|---" * (head.count("|") - 1) + "|", *lines, ""])


_KINDS: dict[str, Callable[[Files], str]] = {
    kind.__name__: kind
    for kind in (
        tasks,
        chains,
        sizes,
        translations,
        parts,
        transfer,
        off_topic,
        stages,
        figures,
        correlations,
        training,
        predicting,
        time_to_score,
        text_tools,
    )
}
