"""Which parallel text pretraining takes, how it is written, and plain translation of it."""

from pathlib import Path

import pytest

import comix_pl
from comix_pl.data.generated import read_generated
from comix_pl.data.store import Store
from comix_pl.models.source import IGNORE
from comix_pl.runs import Run

ENGLISH = ["Which film is good ?", "Which film is good ?", "Is the film long ?", "Taxes rose ."]
ENGLISH += [f"Budget item {n} fell ." for n in "abcdefgh"]


@pytest.fixture
def planned(backbone, write):
    rows = [(text, f"मुझसे करने {n} ?", "NOUN " * len(text.split())) for n, text in enumerate(ENGLISH)]
    lines = ["\t".join([*row, "PRON VERB NUM PUNCT"]) for row in rows]
    write("parallel.tsv", "\n".join(["en\thi\ten_pos\thi_pos", *lines]))
    task = [(f"Which film {n} is long?", f"Mujhase karane {n} film?") for n in range(30)]

    def planned(stage, direction=None, **options):
        options = {f"data.{name}": value for name, value in options.items()}
        given = {"parallel": "parallel.tsv", "profile": "sample", "direction": direction}
        data = comix_pl.stage(stage, data=task, backbone=backbone(), options=options, **given)
        data.datamodule.plan()
        return data.datamodule

    return planned


def test_the_nearest_pairs_are_kept_and_a_repeat_once(planned):
    data = planned("dkga", nearest=2)
    kept = [" ".join(part[0].english.words) for part in (data.train, data.validation)]
    assert (len(data.train), sorted(kept)) == (1, sorted(ENGLISH[1:3]))


@pytest.mark.parametrize("direction", ["to-mixed", "to-english"])
def test_mt_translates_in_the_task_s_direction_and_style(planned, direction):
    data = planned("mt", direction)
    batch, decode = (
        data.batch(data.train, data.batches[0].numbers, ""),
        data.tokenizer.subwords.decode,
    )
    sides = [
        decode(ids[0], skip_special_tokens=True) for ids in (batch.source.ids, batch.target.inputs)
    ]
    english, matrix = sides if direction == "to-mixed" else reversed(sides)
    assert matrix.split()[:2] == ["Mujhase", "karane"] and matrix[-2:] != " ?"
    assert english.strip() in [text[:-2] + text[-1] for text in ENGLISH]
    assert data.batches[0].tokens == batch.source.tokens + (batch.target.labels != IGNORE).sum()
    assert set(batch.source.ids[batch.source.attention_mask].tolist()) <= data.ids_in_use


def test_every_stage_takes_text_in_the_task_s_style(chain):
    steps = "dkga", "wsg", "mt", "mix"
    options = [f"--{step}.data.task_style=true" for step in steps]
    options += [f"--{step}.data.tokens=600" for step in steps[:3]] + ["--mix.data.most=20"]
    folder = chain(",".join(steps), *options)
    made = read_generated(folder, Store(Path("data")))
    assert made and not any("\N{WORD JOINER}" in e.source + e.target for e in made)
    assert not (folder / "made.jsonl").exists()
    plain = chain("dkga", "--data.tokens=600")
    assert Run.load(plain).scores["val/loss"] != Run.load(folder).lineage[0].scores["val/loss"]


def test_sources_are_respelled_in_training_alone(backbone):
    rows = [(f"Do {n} now", f"{word} {n} abhi") for n, word in enumerate(["karne", "karane"] * 40)]
    given = {"data": rows, "profile": "sample", "backbone": backbone()}
    options = {"data.respell": 1.0}
    data = comix_pl.stage("finetune", direction="to-english", options=options, **given).datamodule
    data.plan()

    def firsts(part):
        numbers = part.indices[:1]
        batches = (data.batch(part, numbers, str(seed)) for seed in range(20))
        return {data.tokenizer.subwords.decode(b.source.ids[0, 1:]).split()[0] for b in batches}

    assert (firsts(data.train), len(firsts(data.validation))) == ({"karne", "karane"}, 1)
    with pytest.raises(comix_pl.ComixError, match="to-english"):
        comix_pl.stage("finetune", options=options, **given)


def test_mt_keeps_in_english_the_words_that_the_task_s_translators_keep(backbone, write):
    nouns = {"water": "पानी", "book": "किताब", "house": "घर", "milk": "दूध"}
    marks = {"good": "अच्छा", "old": "पुराना", "new": "नया", "red": "लाल", "big": "बड़ा"}
    rows = [f"{a} {n}\t{marks[a]} {nouns[n]}\tADJ NOUN\tADJ NOUN" for n in nouns for a in marks]
    write("parallel.tsv", "\n".join(["en\thi\ten_pos\thi_pos", *rows]))
    english = " ".join([*nouns, *marks])
    task = [(f"{english} {n}", f"pani book ghar dudh {n}") for n in range(300)]
    given = {"parallel": "parallel.tsv", "profile": "sample", "options": {"data.mixed": True}}
    data = comix_pl.stage("mt", data=task, backbone=backbone(), **given).datamodule
    data.plan()
    written = {data.train[n].matrix.words[1] for n in range(len(data.train))}
    assert written == {"pani", "book", "ghar", "dudh"}
