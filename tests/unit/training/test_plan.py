"""Planning a chain: its labels, its profile, and what makes a step stale."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from comix_pl.errors import ComixError
from comix_pl.text.pairs import load_pair
from comix_pl.training.chain.jobs import make_job
from comix_pl.training.chain.overrides import parse_overrides
from comix_pl.training.chain.plan import Job, parse_chain, plan
from comix_pl.training.chain.profiles import DEFAULT_CHAIN, load_profile, selectors
from comix_stages import wsg


@pytest.fixture
def job(inputs):
    profile = load_profile("sample", "translation", inputs.pair)
    return Job(profile, inputs, start="a/backbone", seed=1, runs=Path("runs"))


def steps(job, *options, chain=DEFAULT_CHAIN):
    return plan(job, parse_chain(chain), parse_overrides(options))


def changed(old, new):
    """The numbers of the steps whose ids differ between two plans."""
    numbered = enumerate(zip(old, new, strict=True), 1)
    return [number for number, (before, after) in numbered if before.id != after.id]


@pytest.mark.parametrize(
    ("chain", "until", "expected"),
    [
        ("none", "finetune", "finetune"),
        ("DKGA:soft, wsg", "finetune", "dkga:soft,wsg,finetune"),
        (DEFAULT_CHAIN, "finetune", DEFAULT_CHAIN),
        (DEFAULT_CHAIN, "phonetic", "dkga,wsg,finetune,phonetic"),
    ],
)
def test_parse_chain(chain, until, expected):
    assert ",".join(parse_chain(chain, until)) == expected


@pytest.mark.parametrize(
    ("options", "stale"),
    [
        (["--wsg.data.tau", "0.3"], [2, 3, 4, 5]),
        (["--model.lr=1e-5"], [3, 4, 5]),
        (["--5.model.lr=1e-5"], [5]),
        (["--backbone.decoder_layers=1"], [1, 2, 3, 4, 5]),
        (["--dkga.model.lr=2e-4"], []),  # the profile's own value
        (["--model.weight_decay=0.01", "--model.length_penalty=1"], []),  # the defaults
        (["--trainer.checkpoint_minutes=1", "--trainer.accelerator=cpu"], []),
        (["--trainer.precision=32-true"], [3, 4, 5]),
    ],
)
def test_an_option_makes_its_step_and_the_later_ones_stale(job, options, stale):
    assert changed(steps(job), steps(job, *options)) == stale


def test_seeds_that_share_a_pretraining_differ_from_the_first_fine_tuning_on(job):
    second = replace(job, seed=2, pretraining_seed=1)
    assert [step.seed for step in steps(second)] == [1, 1, 2, 2, 2]
    assert changed(steps(job), steps(second)) == [3, 4, 5]


def test_a_new_default_or_revision_makes_a_step_stale(job, monkeypatch):
    before = steps(job)
    with monkeypatch.context() as patch:
        patch.setattr(wsg.STAGE.model_options.__dataclass_fields__["guide"], "default", "soft")
        assert changed(before, steps(job)) == [2, 3, 4, 5]
    monkeypatch.setattr(wsg, "STAGE", replace(wsg.STAGE, revision=wsg.STAGE.revision + 1))
    assert changed(before, steps(job)) == [2, 3, 4, 5]


def test_seed_backbone_and_variant_count(job):
    for other in (replace(job, seed=2), replace(job, start="other/backbone")):
        assert changed(steps(job), steps(other)) == [1, 2, 3, 4, 5]
    variant = steps(job, chain="dkga:mask")
    assert changed(variant, steps(job, "--model.mode=mask", chain="dkga")) == []
    assert changed(variant, steps(job, chain="dkga")) == [1]


def test_data_counts_by_content_and_only_for_the_stages_that_read_it(job, write):
    def with_data(folder, train, test):
        for name, text in {"train": train, "dev": "c\td\n", "test": test}.items():
            write(f"{folder}/{name}.tsv", text)
        return steps(replace(job, inputs=replace(job.inputs, data=folder)))

    first = with_data("a", "a\tb\n", "e\tf\n")
    assert changed(first, with_data("moved", "a\tb\r\n\r\n", "e\tf\n")) == []
    assert changed(first, with_data("a", "a\tB\n", "e\tf\n")) == [3, 4, 5]
    assert changed(first, with_data("a", "a\tb\n", "x\tf\n")) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("profile", ["sample", "cpu", "paper"])
def test_every_profile_is_valid_and_its_second_pass_spares_the_old_weights(job, profile):
    planned = steps(replace(job, profile=load_profile(profile, "translation", job.inputs.pair)))
    first_pass = planned[2].settings["model"]
    second_pass = planned[4].settings["model"]
    assert second_pass["lr"] < min(first_pass["lr"], second_pass["phonetic_lr"])


@pytest.mark.parametrize(
    ("profile", "task", "pair", "chain"),
    [
        ("cpu", "nli", "hi-en", "finetune"),
        ("cpu", "sentiment", "ta-en", "distill,finetune"),
        ("cpu", "ner", "es-en", "finetune"),
        ("sample", "sentiment", "es-en", "finetune"),
    ],
)
def test_a_default_chain_may_be_for_one_task(profile, task, pair, chain):
    assert load_profile(profile, task, load_pair(pair)).chain == chain


@pytest.mark.parametrize("direction", ["to-mixed", "to-english"])
def test_both_directions_of_translation_get_whole_words(direction):
    profile = load_profile("cpu", "translation", load_pair("hi-en", direction))
    assert (profile.chain, profile.backbone_options) == ("mt,finetune", {"whole_words": True})


def test_a_task_may_share_another_s_settings_and_the_pair_s_come_last(pair):
    general = "encoder", "ner", "pos", "pos to-mixed"
    assert selectors("pos", pair) == (*general, "hi-en", "ner hi-en", "pos hi-en")


@pytest.mark.parametrize(
    ("chains", "name"), [(["default"], "MiniLM"), (["none", "mlm"], "distilbert")]
)
def test_only_a_plain_chain_gets_a_backbone_without_an_mlm_head(chains, name):
    assert (
        name
        in make_job({"task": "classification", "profile": "cpu", "data": "sample"}, chains).start
    )


@pytest.mark.parametrize(
    ("chain", "options", "message"),
    [
        ("dgka", [], "unknown stage 'dgka'"),
        ("phonetic,finetune,phonetic", [], "step 3 repeats phonetic"),
        ("dkga:firm", [], "unknown variant 'firm'"),
        ("dkga", ["--wsg.data.tau=1"], "matches no step"),
        ("dkga", ["--lr=1"], "unknown option --lr"),
        ("dkga", ["PROFILE=cpu"], "PROFILE= is for make; comix takes flags"),
    ],
)
def test_mistakes(job, chain, options, message):
    with pytest.raises(ComixError, match=message):
        steps(job, *options, chain=chain)


def test_planning_loads_no_torch():
    script = (
        "import sys, comix_pl.cli, comix_pl.cli.score;"
        "assert comix_pl.cli.main(['chain', 'default', '--dry-run']) == 0;"
        "assert 'torch' not in sys.modules"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).count("stale") == 5
