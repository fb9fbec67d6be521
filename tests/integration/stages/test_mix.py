"""Alignment as guide and prior, `comix mix`, and its text in a chain."""

import io
import json
import math
import sys
from importlib.resources import files
from pathlib import Path
from random import Random

import pytest
from reading import CASES
from tiny import PAPER_EXAMPLE, parallel

from comix_pl.data.generated import read_generated
from comix_pl.data.mixing_resources import read_dictionary
from comix_pl.data.store import Store
from comix_pl.examples import Synthetic
from comix_pl.method.dkga import UNALIGNED, Bilingual, Guide
from comix_pl.method.synthesis import cmi_of
from comix_pl.method.wsg import build_targets, draw_switches
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.runs import Run
from comix_pl.text.mixing.alignment import Alignment
from comix_pl.text.mixing.mixers import Mixer, Offer
from comix_pl.text.pairs.hindi import FORMS

SAMPLE = Path(str(files("comix_sample") / "parallel.tsv"))


def test_the_aligned_guide_by_hand(load, pair):
    tokenizer, guide = load().tokenizer, Guide(pair, "align", "two_step")
    guide.learn(Alignment([parallel("x/X", "y/X")], [("kapde", "clothes")]))
    text = Bilingual.of(tokenizer, [PAPER_EXAMPLE], [[False, False, True, False]], tokenizer.masked)
    words = tokenizer.words(PAPER_EXAMPLE.matrix.words)
    starts = tokenizer.starts(
        [*words, tokenizer.separator, *tokenizer.words(PAPER_EXAMPLE.english.words)]
    )
    row = guide(text).guide[0, starts[2], starts[5:-1]].exp()
    assert row.tolist() == pytest.approx([UNALIGNED, 0, 0, 0, 1 + UNALIGNED])


@pytest.mark.parametrize("kind", ["bart", "bert"])
@pytest.mark.parametrize("favoured", [0, 1])
def test_a_strong_prior_decides(load, pair, kind, favoured):
    class Biased(Mixer):
        def offers(self, example):
            return [Offer({favoured: 0.0, 1 - favoured: math.log(1e-9)})]

    model, example = load(kind), parallel("kapde/NOUN", "phone/NOUN water/NOUN")
    batch = draw_switches(model.tokenizer, [example], Biased(pair), 1.0, Random(0))
    [mixed] = build_targets(model, batch, None, WholeVocabulary(model.net))
    assert mixed.words == (example.english.words[favoured],)


@pytest.mark.parametrize(
    "text", ["घर\thouse\nपानी\twater\n", "house\tघर\nwater\tपानी\nby air\tहवा से\n"]
)
def test_a_dictionary_reads_either_way_round(inputs, write, text):
    path = write("words.tsv", text)
    assert read_dictionary(inputs, str(path)) == [("ghar", "house"), ("pani", "water")]


@pytest.fixture
def mix(chain, comix):
    model = chain("dkga", "--data.tokens=300")

    def mix(*options):
        result = comix("mix", model, *options)
        assert result.status == 0, result.err
        mix.log = result.err
        return [Synthetic(**json.loads(line)) for line in result.out.splitlines()]

    return mix


def test_cmi_rises_with_tau_and_meets_a_target(mix):
    levels = [cmi_of(mix(SAMPLE, f"--tau={tau}")) for tau in (0, 0.4, 1)]
    assert levels[0] + 3 < levels[1] < levels[2] - 3
    target = round((levels[1] + levels[2]) / 2)
    assert cmi_of(mix(SAMPLE, f"--cmi={target}", "--variants=2")) == pytest.approx(target, abs=3)
    mix(SAMPLE, "--cmi=50")
    assert "out of reach" in mix.log


def test_what_mix_writes(mix, comix, write, monkeypatch):
    text = "".join(SAMPLE.read_text("utf-8").splitlines(keepends=True)[:61])
    text += f"{'घर ' * 600}\thouse\t{'NOUN ' * 600}\tNOUN\n"
    options = write("few.tsv", text), "--tau=0.6", "--variants=3", "--like=sample"
    made = mix(*options)
    assert len(made) == len(set(map(str, made))) > 60 == len({one.source for one in made})
    for counted in ("1 pairs skipped: longer", f"{180 - len(made)} variants skipped", "light verb"):
        assert counted in mix.log
    for one in made:
        assert len(one.tokens) == len(one.tags)
        assert set(one.tags) <= {"HI", "EN", "NE", "O"}
        assert one.target.replace(" ", "") == "".join(one.tokens)
    assert any(FORMS & set(one.tokens) for one in made if "EN" in one.tags)
    assert mix(*options, "--seed=2") != made
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert mix(*options[1:]) == made

    path = write("made.jsonl", "\n".join(json.dumps(vars(one)) for one in made))
    for task in ("translation", "ner"):
        assert len(comix("inspect", "--task", task, path, "--json").out.splitlines()) == len(made)


def test_synthetic_text_goes_to_translation(chain):
    options = "--dkga.data.tokens=500", "--wsg.data.tokens=3000", "--data.tokens=500"
    run = Run.load(chain("dkga:learned,wsg:align,mix,finetune", *options))
    dkga, wsg, made, _ = run.lineage
    assert {row["matrix"]: row["english"] for row in dkga.samples}["NOUN"].startswith("NOUN 0.")
    assert 0 < wsg.scores["val/switched"] < 50
    examples = read_generated(Path("runs", made.id), Store(Path("data")))
    assert len(examples) == made.scores["made/examples"] == 200
    assert cmi_of(examples) == made.scores["made/cmi"] > 5
    assert "made 200 more training examples" in chain.log
    assert f"{1159 + 200} training examples" in chain.log


def test_synthetic_text_goes_to_code_switched_mlm(chain):
    options = (
        "--task=sentiment",
        "--1.data.tokens=500",
        "--mlm.data.tokens=500",
        "--data.tokens=500",
    )
    chain("wsg:align,mix,mlm:switch,finetune", *options, kind="bert")
    assert "made 200 more sentences" in chain.log
    assert "of 320 sentences have no switch" in chain.log
    assert "150 training examples" in chain.log


def test_making_nothing_is_a_failure(comix):
    result = comix("mix", CASES.parent / "format-1/translation", CASES / "mix-nothing-written.tsv")
    assert (result.status, result.out) == (1, "")
    assert "no mixed sentence" in result.err
