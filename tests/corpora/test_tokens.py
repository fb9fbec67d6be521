import json
import logging
import pickle
from pathlib import Path

import pytest

from comix_pl.corpora.sources import Reading
from comix_pl.corpora.tokens import read_tokens
from comix_pl.errors import ComixError
from comix_pl.examples import Tokens

EXPECTED = [Tokens(("#Pune", "NA", "#"), ("B-LOC", "O", "O")), Tokens(("meta",), ("O",))]
CONLL = "#Pune\tB-LOC\nNA\tO\n#\tO\n\nmeta\tO\n"
CSV = '1,#Pune,B-Loc\n1,NA,Other\n1,#,Other\n""\n""\n3,meta,Other\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.conll", CONLL),
        ("a.txt", "\ufeff\n" + CONLL.replace("\t", "  ").replace("\n", " \r\n")),
        ("a.txt", "-DOCSTART- -X- O\n\n" + CONLL.replace("\t", " NN ")),
        ("a.conll", "# sent_enum = 1\n# a note\n" + CONLL.replace("\t", "\tlang1\t")),
        ("a.tsv", "My tags\nToken\tLabel\n" + CONLL),
        ("a.txt", "word tag\n" + CONLL.replace("\t", " ")),
        ("a.csv", CONLL.replace("\t", ",")),
        ("a.csv", "Sent,Word,Tag\r\n" + CSV),
        ("a.csv", "Sentence #;Word;Tag\ns1;#Pune;b-loc\n;NA;O\n\n;#;O\ns2;meta;O"),
        ("a.txt", "meta\t1\tneutral\n" + CONLL.replace("\n\n", "\n\nmeta\t2\n")),
        ("a.jsonl", "\n\n".join(json.dumps(vars(row)) for row in EXPECTED)),
        ("a.json", json.dumps([{"ner_tags": row.tags, "words": row.tokens} for row in EXPECTED])),
    ],
)
def test_files_as_people_save_them(write, name, text):
    assert read_tokens([write(name, text)], Reading()) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("a.conll", CONLL.replace("\n", "\tx\n").replace("\n\tx", "\n"), ["1", "2"]),
        ("a.csv", CSV, ["2", "3", "1"]),
        ("a.csv", "n,form,kind\n" + CSV, ["form", "kind", "n"]),
        ("a.csv", "Sent,Word,Tag\n" + CSV, ["2", "3"]),
    ],
)
def test_columns(write, name, text, columns):
    assert read_tokens([write(name, text)], Reading(columns)) == EXPECTED


def test_conllu(write):
    rows = [("1-2", "del", "_"), ("1", "de", "ADP"), ("2", "el", "DET"), ("2.1", "es", "AUX")]
    lines = [f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 for n, word, tag in rows]
    path = write("a.conllu", "\n".join(["# newdoc", "# text = del", *lines]))
    assert read_tokens([path], Reading()) == [Tokens(("de", "el"), ("ADP", "DET"))]


def test_blank_tokens_keep_their_place_and_other_stays_a_language(write, caplog):
    caplog.set_level(logging.INFO, "comix_pl")
    path = write("a.conll", "New York\tne\n\tother\n\n\u00a0\tother\n")
    assert read_tokens([path], Reading()) == [
        Tokens(("New York", "_"), ("NE", "OTHER")),
        Tokens(("_",), ("OTHER",)),
    ]
    assert "2 blank tokens" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.conll", "a\tO\nb\n", "a.conll:2: expected a token and its tags in 2 columns"),
        ("a.conll", "a O\nNew York B-LOC\n", "a.conll:2: expected"),
        ("a.conll", "a\nb\n", "a.conll:1: expected"),
        ("a.conll", "1\ta\tO\n2\tb\tO\n", "--columns"),
        ("a.conll", "\n", "no tagged sentences"),
        ("a.csv", "sent,word,tag\n1,a,\n", "a.csv:2: the tag is empty"),
        ("a.txt", "meta\t1\tx\n\nmeta\t2\tx\na\tO\n", "a.txt:1: the tweet has no tokens"),
        ("a.jsonl", '{"tokens": ["a"], "tags": []}', "a.jsonl:1: 1 tokens and 0 tags"),
        ("a.jsonl", '{"tokens": "a", "tags": "O"}', "a.jsonl:1: expected a list"),
        ("a.features", "plain text", "not a pickle of plain lists"),
    ],
)
def test_bad_files(write, name, text, message):
    with pytest.raises(ComixError, match=message):
        read_tokens([write(name, text)], Reading())


def test_likely_misreadings_get_warnings(write, caplog):
    read_tokens([write("a.csv", "n,word,tag\n1,a,0\n2,b,3\n")], Reading())
    assert "one sentence only" in caplog.text
    assert "the tags are numbers" in caplog.text


def read_pickled(value):
    Path("a.features").write_bytes(pickle.dumps(value, protocol=2))
    return read_tokens([Path("a.features")], Reading())


def test_precog():
    tweets = [
        [[token, *[""] * 7, tag] for token, tag in zip(row.tokens, row.tags, strict=True)]
        for row in EXPECTED
    ]
    assert read_pickled(tweets) == EXPECTED
    with pytest.raises(ComixError, match="tweet 3: expected a list of tokens"):
        read_pickled([*tweets, [["word"]]])


def test_a_pickle_runs_no_code():
    class Touch:
        def __reduce__(self):
            return open, ("touched", "w")

    with pytest.raises(ComixError, match="never runs code"):
        read_pickled([Touch()])
    assert not Path("touched").exists()
