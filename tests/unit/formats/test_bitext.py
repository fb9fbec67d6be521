import json
import re

import pytest

EXPECTED = [
    {"source": '"Go," she said', "target": "NA"},
    {"source": "null; 2", "target": "कुछ nahi"},
]
TSV = '"Go," she said\tNA\nnull; 2\tकुछ nahi\n'
CSV = '"""Go,"" she said",NA\n"null; 2",कुछ nahi\n'


def read(comix, *arguments):
    result = comix("inspect", "--task", "translation", "--json", *arguments)
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", TSV),
        ("a.tsv", "\ufeffEnglish\tHINGLISH\r\n\r\n" + TSV.replace("\n", " \r\n") + "\t\r\n"),
        ("a.tsv", "My export\n\nsource\ttarget\n" + TSV.rstrip()),
        ("a.tsv", 'en\thinglish\n"""Go,"" she said"\tNA\nnull; 2\tकुछ nahi\n'),
        ("a.tsv", 'id\ttarget\tsource\n1\tNA\t"Go," she said\n2\tकुछ nahi\tnull; 2\n'),
        ("a.tsv", '"en"\t"hinglish"\n"""Go,"" she said"\t"NA"\n"null; 2"\t"कुछ nahi"\n'),
        ("a.csv", CSV),
        ("A.CSV", "Sentences, March\n,\nSource,Target\n" + CSV),
        ("a.csv", 'source;target\n"""Go,"" she said";NA\n"null; 2";कुछ nahi\n'),
        ("a.jsonl", "\n\n".join(map(json.dumps, EXPECTED))),
        ("a.json", json.dumps([{"translation": row} for row in EXPECTED])),
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(comix, write, name, text):
    assert read(comix, write(name, text)) == EXPECTED


def test_line_aligned_files(comix, write):
    write("train.hinglish", "NA\n\nकुछ nahi")
    assert read(comix, write("train.en", '"Go," she said\n\nnull; 2\n')) == EXPECTED


def test_columns_by_name_and_number(comix, write):
    assert read(comix, write("a.tsv", "x\ty\n" + TSV), "--columns", "X,y") == EXPECTED
    assert read(comix, write("b.tsv", "b\t-\ta\n"), "--columns", "3,1") == [
        {"source": "a", "target": "b"}
    ]


def test_another_encoding_must_be_named(comix, write):
    path = write("a.tsv", "a\tb\ncafé\tc\n", "cp1252")
    assert re.search(r"a.tsv:2: .*--encoding", comix("inspect", path).err)
    assert read(comix, path, "--encoding", "cp1252")[1]["source"] == "café"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "a\tb\tc\n", "--columns"),
        ("a.tsv", "english\tmixed text\na\tb\n", "--columns"),
        ("a.tsv", "\n", "empty"),
        ("a.tsv", "source\ttarget\n", "no examples"),
        ("a.csv", 'source,target\n"c,d,x\n', "a.csv:2: expected 2 columns, found 3"),
        ("a.jsonl", '{"source": "a", "target": "b"}\n{', "a.jsonl:2: not JSON"),
        ("a.jsonl", '{"source": "a", "target": [1]}', "a.jsonl:1: expected text"),
        ("a.tmx", "<tmx>\n<body>", "a.tmx:2: not TMX"),
        ("a.xls", "PK", "export it as CSV"),
        ("a.xlsx", "PK", "a.xlsx: not an xlsx workbook"),
        ("a.parquet", "PAR1", "a.parquet: not a Parquet file"),
        ("a.tsv", "a\0\t\0b\0", "a.tsv:1: not plain text; save it as UTF-8 or name its --encoding"),
        ("a.jsonl", '{"source": "a", "target": "\\ud83d"}', "a.jsonl:1: the text has half"),
        ("a.en", "a\n", "two line-aligned files"),
    ],
)
def test_bad_files_get_a_message_with_the_place(comix, write, name, text, message):
    result = comix("inspect", write(name, text))
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_unequal_aligned_files_give_both_counts(comix, write):
    write("a.hi", "x\n")
    assert "a.en has 2, a.hi has 1" in comix("inspect", write("a.en", "x\ny\n")).err


def test_tmx(comix, write):
    unit = '<tu><tuv xml:lang="HI"><seg>b</seg></tuv>'
    unit += '<tuv xml:lang="en-GB"><seg>a &amp; c</seg></tuv></tu>'
    assert read(comix, write("a.tmx", f"<tmx><body>{unit}</body></tmx>")) == [
        {"source": "a & c", "target": "b"}
    ]
