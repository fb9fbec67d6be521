"""Every encoder stage runs for the other pairs, on model-written files."""

import json
from itertools import product
from pathlib import Path

import pytest

import comix_pl
from comix_pl.runs import Run

ENGLISH = ["water", "milk", "tea", "coffee", "fish", "book"], ["good", "bad", "new", "old"]
WORDS = {
    "es": (
        ["agua", "leche", "té", "café", "pescado", "libro"],
        ["bueno", "malo", "nuevo", "viejo"],
    ),
    "ta": (["தண்ணீர்", "பால்", "தேநீர்", "காபி", "மீன்", "புத்தகம்"], ["நல்ல", "கெட்ட", "புதிய", "பழைய"]),
    "ml": (["വെള്ളം", "പാൽ", "ചായ", "കാപ്പി", "മീൻ", "പുസ്തകം"], ["നല്ല", "ചീത്ത", "പുതിയ", "പഴയ"]),
}


def phrases(words):
    return [f"{adjective} {noun} ." for noun, adjective in product(*words)]


@pytest.mark.parametrize("language", WORDS)
def test_the_whole_encoder_chain(chain, write, language):
    english, matrix = phrases(ENGLISH), phrases(WORDS[language])
    tags = "\tADJ NOUN PUNCT" * 2
    rows = [f"{ours}\t{theirs}{tags}" for ours, theirs in zip(english, matrix, strict=True)]
    write("parallel.tsv", "\n".join([f"en\t{language}\ten_pos\t{language}_pos", *rows]))
    labels = ["positive", "negative", "neutral", "neutral"] * 6
    labelled = (f"{text}\t{label}" for text, label in zip(matrix, labels, strict=True))
    write("matrix.tsv", "\n".join(["text\tlabel", *labelled]))
    write("lexicon.tsv", f"{WORDS[language][0][0]}\tspelling\t1\n")

    steps = "dkga,wsg,phonetic,intermediate,multitask,mlm,finetune"
    options = [f"--pair={language}-en", "--task=sentiment", "--data=sample"]
    options += ["--parallel=parallel.tsv", *["--lexicon=lexicon.tsv"] * (language != "es")]
    options += [f"--{n}.data.{o}" for n in range(1, 8) for o in ("tokens=600", "validations=1")]
    for side, name in (("english", "sample-en"), ("matrix", "matrix.tsv")):
        options.append(f"--intermediate.data.{side}={name}")
        options.append(f"--multitask.data.{side}={json.dumps({'sentiment': name})}")
    options += ["--multitask.data.tagged=sample", "--mlm.data.tagged=sample"]
    run = Run.load(chain(steps, *options, kind="bert"))
    assert (run.chain, run.pair) == (steps, f"{language}-en")
    assert "test/f1_weighted" in run.scores


def test_a_pair_of_one_s_own_with_no_tagger_aligns_mixes_and_opens_without_its_file(
    chain, comix, write
):
    bengali = ["জল", "দুধ", "চা", "কফি", "মাছ", "বই"], ["ভালো", "খারাপ", "নতুন", "পুরনো"]
    pairs = list(zip(phrases(ENGLISH), phrases(bengali), strict=True))
    write(
        "own/pairs.tsv",
        "en\tsylheti\ten_pos\n" + "".join(f"{e}\t{m}\tADJ NOUN PUNCT\n" for e, m in pairs),
    )
    write(
        "own/syl.yaml",
        "matrix: syl\nmatrix_name: Sylheti\nmixed_name: Sylish\nsets: {parallel: [pairs.tsv]}",
    )
    rows = [f"kal {n} ta boi\tbook {n} tomorrow" for n in range(40)]
    data = write("mine.tsv", "\n".join(["sylish\tenglish", *rows]))
    budgets = [f"--{stage}.data.tokens=600" for stage in ("dkga", "finetune")]
    folder = chain("dkga:align,finetune", "--pair=own/syl.yaml", f"--data={data}", *budgets)
    prepared = comix("prepare", "own/pairs.tsv", "--pair=own/syl.yaml", "--json").out
    first = json.loads(prepared.splitlines()[0])["matrix"]
    assert (first["words"], first["tags"]) == (
        ["bhalo", "jala", "."],
        ["ADJ", "NOUN", "PUNCT"],
    )

    Path("own/syl.yaml").unlink()
    assert Run.load(folder).pair == "syl-en"
    assert comix_pl.load(folder).evaluate(data, keep_trained=True)["examples"] == 40
    mixed = comix("mix", folder, "own/pairs.tsv").out.splitlines()
    assert {"EN", "SYL"} <= {tag for line in mixed for tag in json.loads(line)["tags"]}
    child = chain("finetune", "--from", folder, f"--data={data}", "--data.tokens=600")
    assert Run.load(child).language_pair.mixed_name == "sylish"
