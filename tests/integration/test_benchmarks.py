"""That the benchmarks run and count rightly. How fast anything is, is for them to say."""

import json
from random import Random

import pytest
import torch
from places import ROOT
from warm import Python

from comix_pl.examples import Labelled, Parallel, Tagged, Tokens
from comix_pl.models.opening import open_model
from comix_pl.prediction.tokenizer import ids_of

# The benchmark, with contenders that are forked, to spare each the imports.
FORKING = """
import multiprocessing, runpy, sys
sys.path.insert(0, sys.argv.pop(1))
fork = multiprocessing.get_context("fork")
multiprocessing.get_context = lambda *_: fork
runpy.run_module("benchmarks.speed", run_name="__main__")
"""


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


def test_a_miniature_spans_the_epoch_and_warms_up_on_its_middle():
    from benchmarks.speed.trial import miniature

    assert miniature(range(99, -1, -1), int, 5) == [50, 10, 30, 50, 70, 90]


@pytest.mark.parametrize("work", ["classification", "mlm", "translation"])
def test_the_contenders_count_real_tokens(backbone, load, work):
    from benchmarks.speed import ours, peer
    from benchmarks.speed.trial import Trial

    kind = "bart" if work == "translation" else "distilbert"
    words = ["is", "the", "to", "a", "you", "my", "it", "in", "me"]
    assert {len(word.ids) for word in load(kind).tokenizer.words(words)} == {1}
    texts = [f" {first} {second}" for first in words for second in words]
    count = 67 if work == "mlm" else 64  # MLM sets three aside
    rows = [(text, f" {words[n % 2]}") for n, text in enumerate(texts[:count])]
    trial = Trial(work, str(backbone(kind)), rows, steps=2)
    # Two words in a frame. The peer's target is a framed word; ours is a word and an end.
    targets = (3, 2) if work == "translation" else (0, 0)
    assert peer.train(trial, tuned=True).tokens == 64 * (4 + targets[0])
    assert ours.train(trial).tokens == 64 * (4 + targets[1])


def test_json_is_all_that_is_printed(backbone):
    sets = [f"--{name}=sample" for name in ("sentiment", "translation")]
    models = [f"--encoder={backbone('distilbert')}", f"--generator={backbone('bart')}"]
    models.append(f"--small-encoder={backbone('distilbert')}")
    options = {"COMIX_ARGS": "--json --only mlm inference"}
    arguments = str(ROOT), *sets, *models, "--steps=1", "--lines=2", "--scored=5", "--tokens=600"
    printed = Python("-c", FORKING, *arguments, **options).success().stdout
    mlm, inference = json.loads(printed).values()
    speeds = {name: run["tokens_per_second"] for name, run in mlm["runs"].items()}
    assert mlm["vs_default"] == speeds["ours"] / speeds["default"]
    assert mlm["vs_tuned"] == speeds["ours"] / speeds["tuned"]
    assert {name: own["texts"] for name, own in inference.items()} == {
        "classification": 20,
        "translation": 2,
    }
    for own in inference.values():
        assert {"vs_default", "vs_tuned", "vs_int8", "start_vs_peer", "score_change"} < set(own)
        assert own["scored_texts"] == 5


def test_the_time_to_a_score_is_of_the_quickest_chain_that_reaches_it():
    from benchmarks.speed.time_to_score import quickest_to_reach

    figures = {"linear": (5, 79), "head": (20, 80), "small": (30, 78), "default": (60, 85)}
    runs = {name: {"seconds": time, "f1_weighted": f1} for name, (time, f1) in figures.items()}
    runs["tuned"] = {"seconds": 100, "f1_weighted": 80}
    assert quickest_to_reach(runs) == {"quickest": "head", "vs_tuned": 5}
    runs["tuned"]["f1_weighted"] = 86
    assert quickest_to_reach(runs) == {}


def test_respelling_keeps_case_tags_handles_and_english():
    from benchmarks.respelling import Respeller

    lexicon = [("नहीं", "nahi", 3), ("नहीं", "nhi", 1), ("तो", "to", 2), ("तो", "toh", 1)]
    lexicon += [("घर", "ghar", 1), ("नही", "nahi", 1), ("नही", "nai", 1)]
    respell = Respeller(lexicon, lambda word: word != "to")
    tweet = respell(Labelled("Nahi, @nahi ghar to NHI #nahi toh", "neutral"), Random(0))
    assert tweet == Labelled("Nhi, @nahi ghar to NAHI #nahi to", "neutral")
    tagged = respell(Tokens(("nhi", "ghar"), ("O", "B-LOC")), Random(0))
    assert tagged == Tokens(("nahi", "ghar"), ("O", "B-LOC"))


def test_out_of_domain_takes_each_source_once_with_all_its_references():
    from benchmarks.out_of_domain import sampled

    pairs = [("a", "1"), ("b", "2"), ("a", "3"), ("a", "1"), ("c", "4"), ("d", "5")]
    assert sampled(pairs, 2) == {"a": ["1", "3"], "c": ["4"]}
    assert list(sampled(pairs, 9)) == ["a", "b", "c", "d"]


def test_the_guidance_probe_reads_the_decoder_at_the_masked_noun(load, monkeypatch):
    from benchmarks import guidance

    model = load()
    sides = ("mera naya phone hai", "PRON ADJ NOUN AUX"), ("it is my car", "PRON AUX PRON NOUN")
    example = Parallel(*(Tagged(*(tuple(part.split()) for part in side)) for side in sides))
    for words, expected in {"mera naya car": [100, 0], "mera naya hai": [0, 100]}.items():
        written = torch.tensor([ids_of(model.tokenizer.words(words.split()))])
        labels = torch.tensor([ids_of(model.tokenizer.words(example.matrix.words))])
        found = torch.nn.functional.one_hot(written), labels
        monkeypatch.setattr(guidance, "_logits", lambda *_, found=found: found)
        assert list(guidance.slots(model, [example], "embeddings").values()) == expected


def test_a_backbone_with_random_weights_has_the_size_asked_for(tmp_path):
    from benchmarks.speed.random_weights import random_backbone

    folder = random_backbone(tmp_path, pieces=9000, width=16, layers=1)
    model = open_model(folder, True, ("en", "hi"))
    assert model.net.get_input_embeddings().weight.shape == (9000, 16)
    assert len(model.tokenizer.word("hai").ids) == 1
