import json
import logging
import pickle
from pathlib import Path

import pytest
from reading import examples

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
    assert examples("ner", write(name, text)) == EXPECTED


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
    assert examples("ner", write(name, text), columns) == EXPECTED


def test_conllu(write):
    rows = [("1-2", "del", "_"), ("1", "de", "ADP"), ("2", "el", "DET"), ("2.1", "es", "AUX")]
    lines = [f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 for n, word, tag in rows]
    path = write("a.conllu", "\n".join(["# newdoc", "# text = del", *lines]))
    assert examples("ner", path) == [Tokens(("de", "el"), ("ADP", "DET"))]


def test_blank_tokens_keep_their_place_and_other_stays_a_language(write, caplog):
    caplog.set_level(logging.INFO, "comix_pl")
    path = write("a.conll", "New York\tne\n\tother\n\n\u00a0\tother\n")
    assert examples("ner", path) == [
        Tokens(("New York", "_"), ("NE", "OTHER")),
        Tokens(("_",), ("OTHER",)),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.conll", "a\tO\nb\n", "a.conll:2: expected a token and its tags in 2 columns"),
        ("a.conll", "a O\nNew York B-LOC\n", "a.conll:2: expected"),
        ("a.conll", "a\nb\n", "no column has a name for the tags"),
        ("a.conll", "1\ta\tO\n2\tb\tO\n", "--columns"),
        ("a.conll", "\n", "empty"),
        ("a.csv", "sent,word,tag\n1,a,\n", "a.csv:2: it has no tags"),
        ("a.txt", "meta\t1\tx\n", "a.txt:1: it has no tokens"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["O", "O"]}', "a.jsonl:1: 1 tokens and 2 tags"),
        ("a.csv", "text,label\nkal milte hain,positive", "a.csv:2: 3 tokens and 1 tags"),
        ("a.jsonl", '{"text": "a b", "label": [[0, 3, "X"], [2, 3, "Y"]]}', "spans overlap"),
        ("a.jsonl", '{"text": "a b", "label": [[2, 9, "X"]]}', "does not fit the text"),
        ("a.features", "plain text", "not a pickle of plain lists"),
    ],
)
def test_bad_files(write, name, text, message):
    with pytest.raises(ComixError, match=message):
        examples("ner", write(name, text))


def test_likely_misreadings_get_warnings(write, caplog):
    examples("ner", write("a.csv", "n,word,tag\n1,a,0\n2,b,3\n"))
    assert "one sentence only" in caplog.text
    assert "the tags are numbers" in caplog.text


def read_pickled(value):
    Path("a.features").write_bytes(pickle.dumps(value, protocol=2))
    return examples("ner", Path("a.features"))


def test_precog():
    tweets = [
        [[token, *[""] * 7, tag] for token, tag in zip(row.tokens, row.tags, strict=True)]
        for row in EXPECTED
    ]
    assert read_pickled(tweets) == EXPECTED
    with pytest.raises(ComixError, match="item 3: expected a list of tokens"):
        read_pickled([*tweets, [["word"]]])


def test_a_pickle_runs_no_code():
    class Touch:
        def __reduce__(self):
            return open, ("touched", "w")

    with pytest.raises(ComixError, match="never runs code"):
        read_pickled([Touch()])
    assert not Path("touched").exists()
