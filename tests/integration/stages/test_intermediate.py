"""The intermediate and multitask stages."""

import json
from collections import Counter
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest
from safetensors.torch import load_file

from comix_pl.data.intermediate import Sides
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.runs import Run
from comix_pl.training.chain.plan import parse_chain, stage_name
from comix_pl.training.chain.profiles import load_profile
from comix_stages.intermediate import IntermediateDataOptions
from comix_stages.intermediate.datamodule import IntermediateData
from comix_stages.multitask import MultitaskDataOptions
from comix_stages.multitask.datamodule import MultitaskData

SAMPLE = Path(str(files("comix_sample")))
QUICK = ["--data.tokens=1500", "--data.validations=1"]


@pytest.fixture
def for_task(inputs):
    return lambda task: replace(
        inputs, task=task, sets=load_profile("sample", task, inputs.pair).sets
    )


@pytest.fixture
def planned(load, for_task):
    def planned(kind, task, **options):
        own = IntermediateDataOptions if kind is IntermediateData else MultitaskDataOptions
        data = kind(for_task(task), load("bert"), 1, own(**options))
        data.plan()
        return data

    return planned


@pytest.mark.parametrize("task", ["sentiment", "nli", "qa"])
def test_the_share_of_english_in_each_batch(planned, task):
    def shares(languages):
        data = planned(IntermediateData, task, languages=languages, tokens=8000, max_length=64)
        english = [w.words for w in data.windows(data.sets.read("english")[0])]
        return [
            sum(data.train[n].words in english for n in batch.numbers) / len(batch.numbers)
            for batch in data.batches
        ]

    assert [set(shares(one)) for one in ("bilingual", "english", "matrix")] == [{0.5}, {1}, {0}]
    sequential = shares("sequential")
    assert sequential == sorted(sequential, reverse=True)
    assert set(sequential) == {0, 1}


def test_the_matrix_side_is_romanized_with_its_spans_intact(for_task):
    train, validation = Sides(for_task("qa"), "qa").read("matrix")
    assert len(train + validation) == (SAMPLE / "qa-hi/train.json").read_text("utf-8").count('"id"')
    for example in train + validation:
        assert (example.question + example.context).isascii()
        assert all(example.context[a.start : a.end] == a.text for a in example.answers)


def test_three_classes_are_reduced_to_the_targets_two(for_task):
    sides = Sides(for_task("nli"), "nli")
    labels = [{e.label for e in sides.read("english", reduce)[0]} for reduce in (True, False)]
    assert labels == [{"entailment", "contradiction"}, {"entailment", "contradiction", "neutral"}]


def test_tasks_get_their_shares_and_their_own_batch_sizes_and_lengths(planned):
    def drawn(**options):
        data = planned(MultitaskData, "nli", tokens=150_000, batch_size=2, **options)
        counts = Counter(batch.data.task_name for batch in data.batches)
        return data, {task: count / counts.total() for task, count in counts.items()}

    own = {"batch_sizes": {"qa": 4}, "max_lengths": {"qa": 48}}
    data, shares = drawn(shares={"nli": 3, "qa": 1}, **own)
    assert shares == pytest.approx({"nli": 0.75, "qa": 0.25}, abs=0.04)
    answering = [b for b in data.batches if b.data.task_name == "qa"]
    assert max(len(batch.numbers) for batch in answering) == 4
    assert max(b.data.lengths[b.numbers].max() for b in answering) == 48

    data, shares = drawn(masking="standard")
    sizes = {task: len(member.train) for task, member in data.members.items()}
    assert shares["mlm"] == pytest.approx(sizes["mlm"] / sum(sizes.values()), abs=0.04)
    assert shares["mlm"] > 0.6
    assert drawn(masking="standard", cap=10)[1]["mlm"] == pytest.approx(0.5, abs=0.04)


def test_the_head_carries_over_only_to_a_matching_task(chain):
    parent = chain("intermediate", "--task=nli", *QUICK, kind="bert")
    child = chain("finetune", "--from", parent, *QUICK, "--model.lr=1e-9")
    old, new = (load_file(f / "model.safetensors")["classifier.weight"] for f in (parent, child))
    assert (old - new).abs().max() < 1e-6
    assert "carries over" in chain.log
    chain("finetune", "--from", parent, "--task=sentiment", *QUICK)
    assert "a new head starts" in chain.log


def test_each_task_keeps_its_own_best_model_and_the_targets_is_passed_on(chain, validating):
    scores = (9, 1), (1, 9), (2, 2)
    weights = validating(*({"val/nli_accuracy": nli, "val/qa_f1": qa} for nli, qa in scores))
    folder = chain(
        "multitask", "--task=qa", "--data.tokens=4000", "--data.validations=3", kind="bert"
    )
    for path, task, best in ((folder / "best-nli", "nli", 0), (folder, "qa", 1)):
        loaded = load_task([path])
        saved = loaded.model.net.get_input_embeddings().weight
        assert loaded.name == task
        assert [saved.equal(weight) for weight in weights] == [n == best for n in range(3)]
        assert loaded.predict([("kaun aaya", "Riya aayi")]) != [""]


def test_a_stopped_multitask_run_resumes_to_the_same_weights(chain, stop_at):
    options = "--task=nli", "--data.tokens=5000", "--trainer.checkpoint_minutes=0"
    unbroken = chain("multitask:switch", *options, "--runs=unbroken", kind="bert")
    steps = stop_at(11)
    chain("multitask:switch", *options, kind="bert", status=1)
    resumed = chain("multitask:switch", *options, kind="bert")
    assert steps[11] > 1
    first, second = ((f / "model.safetensors").read_bytes() for f in (resumed, unbroken))
    assert first == second


def test_comix_chains_with_the_intermediate_stages(chain):
    steps = "dkga,wsg,multitask,phonetic,intermediate,finetune"
    budgets = [f"--{n}.data.tokens=1000" for n in range(1, 7)]
    run = Run.load(chain(steps, "--task=qa", *budgets, kind="distilbert"))
    assert (run.chain, run.task) == (steps, "qa")
    assert "test/f1" in run.scores


def test_our_own_tagger_opens_switch_masking_to_untagged_text(chain):
    budget = "--data.tokens=30000", "--data.most_epochs=20", "--model.lr=5e-3"
    tagger = chain("finetune", "--task=ner", f"--data={SAMPLE / 'languages'}", *budget, kind="bert")
    assert Run.load(tagger).scores["test/f1_weighted"] > 70
    options = "--task=sentiment", "--pair=ta-en", f"--data={SAMPLE / 'sentiment'}", *QUICK
    assert "supply" in chain("mlm:switch", *options, kind="bert", status=1).err
    chain("mlm:switch", *options, f"--data.tagger={tagger}", kind="bert")
    assert "of 150 sentences have no switch" in chain.log


@pytest.mark.parametrize(
    ("steps", "options", "message"),
    [
        ("finetune", ["--task=ner"], "no public ner data for ta-en: supply yours with DATA="),
        ("intermediate:matrix", ["--task=nli", f"--data={SAMPLE / 'nli'}"], "no Tamil nli data"),
        ("intermediate", ["--task=translation"], "is for sentiment, ner, nli, qa"),
    ],
)
def test_the_error_says_what_to_supply(chain, steps, options, message):
    assert message in chain(steps, "--pair=ta-en", *options, kind="bert", status=1).err


@pytest.mark.parametrize("task", TASKS)
def test_the_paper_profiles_recipe_runs(chain, pair, task):
    """A step of each stage, with the sample in place of the papers' data."""
    steps = load_profile("paper", task, pair).chain
    options = ["--profile=paper", f"--task={task}", "--data=sample", "--parallel=sample"]
    options.append(f"--lexicon={Path('lexicon.tsv').absolute()}")
    Path("lexicon.tsv").write_text("नहीं\tnahi\t1\n", encoding="utf-8")
    Path("new.txt").write_text("This line is new.\n")
    for number, name in enumerate(map(stage_name, parse_chain(steps)), 1):
        own = (
            ["data.text=new.txt"]
            if name == "selftrain"
            else ["data.tokens=1", "data.validations=1"]
        )
        options += [f"--{number}.{option}" for option in own]
        if name == "multitask":
            for side, sample in (("english", "sample-en"), ("matrix", "sample-hi")):
                sets = dict.fromkeys(["nli", "qa", "sentiment"], sample)
                options.append(f"--{number}.data.{side}={json.dumps(sets)}")
            options.append(f"--{number}.data.tagged=sample")
    usual = "bert" if TASKS[task].model == "encoder" else "indicbart"
    kind = {"ner": "albert", "qa": "xlmr"}.get(task, usual)
    run = Run.load(
        chain("default", *options, "--model.beams=1", "--model.validation_beams=1", kind=kind)
    )
    assert (run.chain, run.profile, run.cost["tokens"] > 0) == (steps, "paper", True)


@pytest.mark.parametrize("stage", ["dkga", "wsg", "mlm:switch", "intermediate"])
def test_the_paper_profiles_other_encoder_stages_run(chain, write, stage):
    own = {
        "intermediate": ["--data.english=sample-en", "--data.matrix=sample-hi"],
        "mlm:switch": ["--data.tagged=sample"],
    }
    sets = "--data=sample", "--parallel=sample", "--lexicon", write("l.tsv", "नहीं\tnahi\t1\n")
    step = "--data.tokens=1", "--data.validations=1", *own.get(stage, [])
    assert Run.load(chain(stage, "--profile=paper", "--task=qa", *sets, *step, kind="bert")).cost[
        "tokens"
    ]
