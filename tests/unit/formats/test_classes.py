import json
import logging

import pytest
from reading import examples, joined, parts

from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled

LABELLED = [Labelled('"Wah kya , baat', "positive"), Labelled("NA", "none")]
TSV = '"Wah kya , baat\tpositive\nNA\tnone\n'
TWEETS = 'meta\t7\tpositive\n"Wah\tHin\nkya\tHin\n\tO\n,\tO\nbaat\tHin\n\nmeta\t3\tnone\nNA\tEng'
UNLABELLED = TWEETS.replace("\tpositive", "").replace("\tnone", "")
INFERENCES = [Inference('"Chai garam hai', "NA", "neutral")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", TSV),
        ("a.txt", TSV.replace("\n", "\t\n")),
        ("a.tsv", "\ufeffSurvey\r\n\r\nSentence\tLABEL\r\n" + TSV.replace("\n", " \r\n\t\r\n")),
        ("a.tsv", 'id\tcategory\ttext\n1\tpositive \t "Wah kya , baat\n2\tnone\tNA'),
        ("a.csv", 'Tweet;Sentiment\n"""Wah kya , baat";positive\nNA;none\n'),
        ("a.jsonl", "\n\n".join(json.dumps(vars(row)) for row in LABELLED)),
        ("a.json", "\n".join(json.dumps(vars(row)) for row in LABELLED)),
        ("a.json", json.dumps([vars(row) for row in LABELLED], indent=1)),
        ("a.conll", TWEETS),
        ("a.txt", "\ufeff\n" + TWEETS.replace("\n", "\r\n")),
    ],
)
def test_labelled_files_as_people_save_them(write, name, text):
    assert examples("sentiment", write(name, text)) == LABELLED


@pytest.mark.parametrize(
    ("header", "columns"), [("post\tmood\n", ["Post", "mood"]), ("text\tlabel\n", ["1", "2"])]
)
def test_a_header_is_not_a_row_however_columns_are_given(write, header, columns):
    assert examples("sentiment", write("a.tsv", header + TSV), columns) == LABELLED


def test_json_numbers_and_booleans_become_text(write):
    path = write("a.json", '[{"text": 12, "label": 0}, {"text": "ok", "label": true}]')
    assert examples("sentiment", path) == [Labelled("12", "0"), Labelled("ok", "true")]


def test_meta_is_a_spanish_word_too(write):
    path = write("a.conll", "meta\t1\tneutral\nmeta\tlang2\nfinal\tlang2\n")
    assert examples("sentiment", path) == [Labelled("meta final", "neutral")]


def test_sentimix_test_labels_go_by_id(write, caplog):
    caplog.set_level(logging.INFO, "comix_pl")
    source = [write("a.txt", UNLABELLED), write("b.txt", "Uid,Sentiment\n3,none\n7,positive\n")]
    assert joined("sentiment", *source) == LABELLED
    write("b.txt", "Uid,Sentiment\n7,positive\n")
    assert joined("sentiment", *source) == LABELLED[:1]
    assert "a.txt:8: the label is empty" in caplog.text


def test_line_aligned_texts_and_labels(write):
    source = [write("a_text.txt", ' "Wah kya , baat \n\nNA'), write("b", "positive\n\nnone\n")]
    assert joined("sentiment", *source) == LABELLED


def test_sst_trees(write):
    trees = "(4 (2 So) (3 (2 -LRB-) (3 fun) (2 -RRB-)))\n(2 (2 1\\/2))\n\n(1 (0 Dull) (2 .))\n"
    assert examples("sentiment", write("train.txt", trees)) == [
        Labelled("So ( fun )", "positive"),
        Labelled("1/2", "neutral"),
        Labelled("Dull .", "negative"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "text\tlabel\n", "a.tsv: no examples"),
        ("a.tsv", "1\ta\tx\n", "--columns"),
        ("a.csv", "id,body\n1,a\n", "--columns"),
        ("a.jsonl", '{"text": "a", "label": null}', "a.jsonl:1: the label is empty"),
        ("a.json", "[" * 100_000, "nested 100 deep"),
        ("a.txt", UNLABELLED, "no column has a name for the label"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_labelled_files(write, name, text, message):
    with pytest.raises(ComixError, match=message):
        examples("sentiment", write(name, text))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "a\tx\nb\t \n", "a.tsv:2: the label is empty"),
        ("a.tsv", "a\tx\n\ty\n", "a.tsv:2: the text is empty"),
        ("a.tsv", "a\tx\nb\tx\ty\n", "a.tsv:2: expected 2 columns, found 3"),
        ("a.csv", "text,label,note\na,x,\nb, c,y,\n", "a.csv:3: expected 3 columns, found 4"),
        ("a.csv", "text,label\na,x\n\nTotal: 1\n", "a.csv:4: the label is empty"),
        ("a.txt", "(2 (2 a))\n(2 (2 b)\n", "a.txt:2: expected one whole tree"),
        ("a.jsonl", '{"text": "a", "label": "x"}\n{"text": "b", "label": NaN}', "a.jsonl:2: the"),
        ("a.jsonl", '{"text": "a", "label": "x"}\n{"text": "b", "label": ["x", "y"]}', "several"),
    ],
)
def test_an_unusable_row_is_left_out_and_named(write, caplog, name, text, message):
    assert [example.text for example in examples("sentiment", write(name, text))] == ["a"]
    assert message in caplog.text


def test_a_tenth_of_the_rows_may_be_unusable_and_no_more(write):
    def file(bad):
        rows = (
            f"text {n}\t{'' if n % 5 == 1 and n < 5 * bad else 'xy'[n % 2]}" for n in range(100)
        )
        return write("a.tsv", "\n".join(["text\tlabel", *rows]))

    assert len(examples("sentiment", file(10))) == 90
    with pytest.raises(ComixError, match=r"(?s)11 of 100 rows .*a\.tsv:3, a\.tsv:8.*--columns"):
        examples("sentiment", file(11))


def test_a_class_keeps_its_commonest_spelling_in_every_part(write):
    write("set/train.tsv", "a\tget_weather\nb\tGET_WEATHER\nc\tGET_WEATHER \nd\tNot  OK\ne\t-1")
    write("set/test.tsv", "text\tlabel\nf\tGet_Weather\ng\tnot ok\nh\tnot ok\ni\t-1.0")
    by_part = parts("sentiment", "set")
    assert {part: [row.label for row in rows] for part, rows in by_part.items()} == {
        "train": ["GET_WEATHER"] * 3 + ["Not OK", "-1"],
        "test": ["GET_WEATHER", "Not OK", "Not OK", "-1"],
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", '"Chai garam hai\tNA\tneutral\r\n'),
        ("a.tsv", 'Premise\tHypothesis\tLabel\n"Chai garam hai \t NA\tneutral\n'),
        ("a.tsv", 'Tea is hot\tNo idea\t"Chai garam hai\tNA\tneutral\n'),
        ("a.txt", 'gold_label\tsentence1\tsentence2\tlabel1\nneutral\t"Chai garam hai\tNA\n'),
    ],
)
def test_inference_layouts(write, name, text):
    assert examples("nli", write(name, text)) == INFERENCES


def test_rows_without_a_gold_label_are_counted(write, caplog):
    caplog.set_level(logging.INFO, "comix_pl")
    pair = {"annotator_labels": ["neutral"], "sentence1": '"Chai garam hai', "sentence2": "NA"}
    rows = [json.dumps(pair | {"gold_label": label}) for label in ("-", "neutral")]
    assert examples("nli", write("a.jsonl", "\n".join(rows))) == INFERENCES
    assert "a.jsonl:1: the label '-' marks a missing one" in caplog.text


@pytest.mark.parametrize("text", ["a\tb\n", "a\tb\tc\td\te\n"])
def test_other_widths_need_columns(write, text):
    with pytest.raises(ComixError, match=r"(?s)a\.tsv: .*--columns"):
        examples("nli", write("a.tsv", text))


@pytest.mark.parametrize(
    ("repeats", "last", "is_footer"),
    [(1, "Total,2", True), (10, "Exported today,by admin", True), (2, "naya,z", False)],
)
def test_a_footer_that_fills_its_cells(write, caplog, repeats, last, is_footer):
    path = write("a.csv", "text,label\n" + "a,x\nb,y\n" * repeats + last)
    assert len(examples("sentiment", path)) == 2 * repeats + (not is_footer)
    assert ("taken for a footer" in caplog.text) == is_footer


def test_pandas_own_json(write):
    columns = {"text": {"0": LABELLED[0].text, "1": "NA"}, "label": {"0": "positive", "1": "none"}}
    assert examples("sentiment", write("a.json", json.dumps(columns))) == LABELLED
