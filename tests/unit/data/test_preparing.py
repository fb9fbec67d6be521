import json
from dataclasses import replace
from pathlib import Path

import pytest
import stanza

from comix_pl.data.annotate import preparing
from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.errors import ComixError
from comix_pl.examples import Tagged
from comix_pl.formats.examples.tokens import read_treebank
from comix_pl.text.pos import Tagger

TAGGED = "hi\ten\thi_pos\ten_pos\nकपड़े नहीं ।\tno clothes\tNOUN part PUNCT\tDET NOUN\n"


def test_tagged_text_needs_no_tagger_and_keeps_its_tags(comix, write):
    example = json.loads(comix("prepare", write("a.tsv", TAGGED), "--json").out)
    assert example["matrix"] == {"words": ["kapde", "nahi", "."], "tags": ["NOUN", "PART", "PUNCT"]}
    lexicon = write("lexicon.tsv", "कपड़े\tkapray\t3\n")
    assert "kapray" in comix("prepare", "a.tsv", "--json", "--lexicon", lexicon).out


@pytest.mark.parametrize(
    ("wrong", "message"),
    [("DET", "a.tsv:2: 2 words but 1 tags"), ("DT NN", "a.tsv:2: 'DT' is not")],
)
def test_bad_tags(comix, write, wrong, message):
    assert message in comix("prepare", write("a.tsv", TAGGED.replace("DET NOUN", wrong))).err


@pytest.fixture
def calls(monkeypatch):
    """The sentences of each call to a tagger."""
    calls = []

    def tagger(language, model):
        return lambda sentences: calls.append(sentences) or [("X",) * len(s) for s in sentences]

    monkeypatch.setattr(preparing, "Tagger", tagger)
    return calls


def test_native_script_is_tagged_in_one_batch_and_only_once(comix, write, calls):
    path = write("a.tsv", "Go home.\tघर जाओ।\nNo\tनहीं\n")
    assert comix("prepare", path).out == comix("prepare", path).out
    assert calls == [[("Go", "home", "."), ("No",)], [("घर", "जाओ", "।"), ("नहीं",)]]


def test_a_stock_model_that_does_not_download_points_to_make_tagger(monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(stanza, "Pipeline", unreachable)
    with pytest.raises(ComixError, match="make tagger"):
        Tagger("hi")


def test_treebank_formats(write):
    rest = "\t_" * 6
    rows = ["1-2\tdon't\t_\t_", "1\tdo\t_\tAUX", "1.1\tx\t_\tX", "2\t#\t_\tSYM"]
    conllu = "# text = a\n" + "".join(f"{row}{rest}\n" for row in rows)
    expected = [Tagged(("do", "#"), ("AUX", "SYM"))]
    assert read_treebank(write("a.conllu", conllu)) == expected
    assert (
        read_treebank(write("a.tsv", "do\tAUX\r\n#\tSYM\r\n\r\n\r\ndo\tAUX\n#\tSYM"))
        == expected * 2
    )


def test_a_trained_tagger_learns_and_is_used_for_preparing(comix, write, inputs):
    corpus = PreparedCorpus.open(inputs.preparations[0].run())
    blocks = [
        "".join(
            f"{w}\t{t}\n"
            for w, t in zip(corpus[n].english.words, corpus[n].english.tags, strict=True)
        )
        for n in range(len(corpus))
    ]
    train, test = write("train.tsv", "\n".join(blocks)), write("test.tsv", "\n".join(blocks[:50]))
    result = comix("tagger", "--lang", "en", "--train", train, "--test", test, "--steps", 60)
    assert float(result.out.split()[-1]) > 75
    assert "50 test sentences left out" in result.err
    assert [path.name for path in Path("data/prepared/taggers").iterdir()] == ["en.pt"]

    half_tagged = write("a.tsv", "en\thi\thi_pos\nI don't like the movie.\tनहीं\tPART\n")
    english = json.loads(comix("prepare", half_tagged, "--json").out)["english"]
    assert english["words"][:2] == ["I", "don't"]
    assert (english["tags"][0], *english["tags"][3:]) == ("PRON", "DET", "NOUN", "PUNCT")


@pytest.mark.parametrize(("rules", "written"), [("hi", "kaam"), (None, "काम")])
def test_a_new_pair_names_the_rules_that_romanize_it(inputs, rules, written):
    pair = replace(inputs.pair, matrix="mr", romanizer=rules)
    assert replace(inputs, pair=pair).romanizer("काम") == written


@pytest.fixture
def tagged_pairs(inputs, write, monkeypatch):
    """Fifty pairs, in chunks of two."""
    monkeypatch.setattr(preparing, "_CHUNK", 2)
    rows = (f"word{n} .\tकम {n}\tNOUN PUNCT\tADJ NUM" for n in range(50))
    inputs.parallel = [str(write("p.tsv", "\n".join(["en\thi\ten_pos\thi_pos", *rows])))]
    return inputs.preparations[0]


def assert_whole(path):
    corpus = PreparedCorpus.open(path)
    assert [corpus[n].matrix.words for n in range(len(corpus))] == [
        ("kam", str(n)) for n in range(50)
    ]


def test_workers_keep_the_order(tagged_pairs, monkeypatch):
    monkeypatch.setattr(preparing.joblib, "cpu_count", lambda: 2)
    assert_whole(tagged_pairs.run())


def test_preparing_goes_on_where_it_stopped(tagged_pairs, monkeypatch):
    monkeypatch.setattr(preparing.joblib, "cpu_count", lambda: 1)
    done, prepare = [], preparing._prepare

    def stop_once(recipe, file, rows):
        done.append(int(file.stem))
        if len(done) == 11:
            raise KeyboardInterrupt
        return prepare(recipe, file, rows)

    monkeypatch.setattr(preparing, "_prepare", stop_once)
    with pytest.raises(KeyboardInterrupt):
        tagged_pairs.run()
    assert not list(Path("data/prepared").glob("*.arrow"))
    assert_whole(tagged_pairs.run())
    assert done == [*range(0, 22, 2), *range(20, 50, 2)]
    assert len(list(Path("data/prepared").rglob("*.arrow"))) == 1


def test_only_the_chosen_pairs_are_tagged_unless_all_were(inputs, write, calls):
    path = write("a.tsv", "Go\tजाओ\nNo\tनहीं\nHome\tघर\n")
    [preparation] = replace(inputs, parallel=[str(path)]).preparations
    chosen = list(preparation.pairs([0, 2]))
    assert calls == [[("Go",), ("Home",)], [("जाओ",), ("घर",)]]
    preparation.run()
    calls.clear()
    assert list(preparation.pairs([2])) == chosen[1:]
    assert not calls
