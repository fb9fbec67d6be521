"""The published figures are those of results/, and `make results` knows which are out of date."""

import pytest
from places import ROOT


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


@pytest.fixture
def summary():
    from benchmarks.results.defaults import default_settings

    facts = {"profile": "cpu", "task": "translation", "pair": "hi-en", "direction": "to-mixed"}
    facts["data"] = "lince-mt"
    rows = [
        {"chain": chain, "settings": settings, "minutes": 40, "runs": [{}]}
        for chain, settings in default_settings(facts).items()
    ]
    return facts | {"rows": rows}


def test_the_tables_are_those_of_their_files():
    from benchmarks.results.tables import PAGES, TABLE, files_of, filled

    page = "".join(own.read_text("utf-8") for own in PAGES)
    assert filled(page) == page
    shown = {file for found in TABLE.finditer(page) for file in files_of(found[3])}
    shown |= {ROOT / "results/baselines" / file.name for file in shown}
    assert set() < set(ROOT.glob("results/**/*.json")) <= shown


def test_a_changed_default_is_named(summary):
    from benchmarks.results.defaults import reasons_to_rerun

    assert list(reasons_to_rerun(summary)) == []
    then = summary["rows"][0]["settings"]
    del then["1.model.lora"]  # as if it were a new option, which no profile sets
    assert list(reasons_to_rerun(summary)) == []
    now, then["1.data.tokens"] = then["1.data.tokens"], 5
    summary["rows"].pop()
    assert list(reasons_to_rerun(summary)) == [
        f"finetune: 1.data.tokens was 5, and is now {now}",
        "it has no row for mt,finetune",
    ]


def test_a_quick_comparison_needs_three_seeds(summary):
    from benchmarks.results.defaults import command, reasons_to_rerun

    assert "SEEDS=1 " in command(summary)
    for row in summary["rows"]:
        row["minutes"] = 14
    [reason] = reasons_to_rerun(summary)
    assert "3 seeds" in reason
    assert command(summary).endswith("SEEDS='1 2 3' ARGS=--json")
    summary["rows"][-1]["pretraining_seed"] = 1
    assert command(summary).endswith("ARGS='--pretrain-once --json'")
