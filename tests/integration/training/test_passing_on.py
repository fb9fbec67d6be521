"""A stage that was made by name is passed on; and what a run says and fetches before it starts."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import transformers
import yaml
from places import ROOT

from comix_pl.runs import Run
from comix_stages import mt

BRIEF = "--data.tokens=300", "--data.validations=1"


@pytest.fixture
def make(comix):
    """What make's last call is for a target. Returns the model's record."""

    def make(until, *options, chain="default"):
        result = comix("chain", chain, f"--until={until}", "--profile=sample", *BRIEF, *options)
        assert result.status == 0, result.err
        make.log = result.err
        return None if "--dry-run" in options else Run.load(Path("runs/latest"))

    return make


def ids(run):
    return [step.id for step in run.lineage]


def test_finetune_builds_on_a_stage_that_the_default_chain_lacks(make, comix, backbone):
    job, start = "--task=ner", f"--backbone={backbone('bert')}"
    made = make("dkga", job, start, "--model.lr=3e-4", "--seed=2")
    make("finetune", job, "--dry-run")
    said = make.log
    tuned = make("finetune", job)
    assert ids(tuned)[:-1] == [made.id] and make.log.startswith(said)
    for part in "chain: dkga,finetune", made.id, "so the backbone is", "CHAIN=finetune":
        assert part in said
    [entry] = yaml.safe_load(Path("runs/made.yaml").read_bytes())
    assert entry["steps"][0]["folder"] == made.id
    assert make("finetune", job, "--dkga.model.lr=3e-4").id == tuned.id

    assert make("finetune", job, start, chain="none").chain == "finetune"
    assert make("finetune", job, "--from", backbone("distilbert")).chain == "finetune"
    assert make("finetune", "--task=pos", start).chain == "finetune"
    compared = comix("compare", job, start, "--profile=sample", *BRIEF, "--json")
    assert [row["chain"] for row in json.loads(compared.out)["rows"]] == ["finetune"]
    assert make("finetune", job, f"--backbone={backbone('albert')}").chain == "finetune"
    assert "BACKBONE names another" in make.log
    shutil.rmtree(Path("runs", made.id))
    assert make("finetune", job, start).chain == "finetune" and "is gone" in make.log


def test_stages_add_up_and_are_made_again_when_their_data_changes(make, backbone, write):
    rows = (ROOT / "data/sample/sentiment/train.tsv").read_text("utf-8")
    job = "--task=sentiment", f"--data={write('my.tsv', rows)}"
    first = make("dkga", *job, f"--backbone={backbone('bert')}")
    second = make("intermediate", *job)
    assert ids(second) == [first.id, second.id]
    assert make("dkga", *job, f"--backbone={backbone('bert')}").id == first.id
    assert ids(make("finetune", *job))[:2] == ids(second)
    write("my.tsv", rows + "".join(f"naya {n}\tpositive\n" for n in range(40)))
    again = make("finetune", *job)
    assert again.chain == "dkga,intermediate,finetune" and first.id not in ids(again)


def test_the_default_s_other_stages_follow_where_they_fit(make, backbone, comix):
    make("mt", f"--backbone={backbone('llama')}", chain="mt")
    make("finetune", "--dry-run")
    assert "chain: mt,finetune,finetune" not in make.log and "chain: mt,finetune," in make.log
    assert "dkga is left out" in make.log and "phonetic is left out" in make.log


def test_an_earlier_target_takes_only_its_own_options(make, backbone):
    options = "--task=ner", f"--backbone={backbone('bert')}", "--dkga.data.tokens=300"
    made = make("dkga", *options, "--not-last", "--model.crf=false", "--finetune.model.lr=1")
    assert made.settings["data"]["tokens"] == 300


@pytest.mark.parametrize(("profile", "first"), [("cpu", "mt"), ("paper", "dkga")])
def test_a_dry_run_fetches_nothing(comix, profile, first):
    result = comix("chain", "default", f"--profile={profile}", "--dry-run", "--mirror=nowhere")
    assert result.status == 0, result.err
    assert result.out.startswith(f"stale\truns/{first}-*") and "does not fetch" in result.err
    assert not list(Path().iterdir())


def test_a_wrong_backbone_is_refused_before_any_data_is_fetched(comix, backbone):
    given = "--profile=cpu", "--mirror=nowhere", f"--backbone={backbone('llama')}"
    result = comix("chain", "dkga", *given, "--data.max_length=32")
    assert "cannot go through dkga" in result.err and "fetch" not in result.err


@pytest.mark.parametrize("stage", ["dkga", "wsg", "mlm", "phonetic"])
def test_a_masking_stage_needs_a_mask_token(comix, backbone, stage):
    shutil.copytree(backbone("bert"), "maskless")
    tokenizer = transformers.AutoTokenizer.from_pretrained("maskless")
    tokenizer.mask_token = None
    tokenizer.save_pretrained("maskless")
    assert "no mask token" in comix("train", stage, "--task=ner", "--backbone=maskless").err


def test_a_stage_never_falls_back_on_another_profile_s_settings(comix, monkeypatch, write):
    job = "chain", "mt", "--profile=paper", "--dry-run"
    assert "--data.tokens=304128000" in comix(*job).out
    write("partial/__init__.py", "")
    write("partial/cpu.yaml", "data: {tokens: 5}")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(mt, "STAGE", replace(mt.STAGE, package="partial"))
    assert "no settings for the profile paper" in comix(*job).err
    assert comix(*job, "--data.tokens=9000").status == 0
