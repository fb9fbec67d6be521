import json
import logging

import pytest

from comix_pl.corpora.classes import read_inferences, read_labelled
from comix_pl.corpora.sources import Reading
from comix_pl.errors import ComixError
from comix_pl.examples import Inference, Labelled

LABELLED = [Labelled('"Wah kya , baat', "positive"), Labelled("NA", "null")]
TSV = '"Wah kya , baat\tpositive\nNA\tnull\n'
TWEETS = 'meta\t7\tPositive\n"Wah\tHin\nkya\tHin\n\tO\n,\tO\nbaat\tHin\n\nmeta\t3\tnull\nNA\tEng'
UNLABELLED = TWEETS.replace("\tPositive", "").replace("\tnull", "")
INFERENCES = [Inference('"Chai garam hai', "NA", "neutral")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", TSV),
        ("a.txt", TSV.replace("\n", "\t\n")),
        ("a.tsv", "\ufeffSurvey\r\n\r\nSentence\tLABEL\r\n" + TSV.replace("\n", " \r\n\t\r\n")),
        ("a.tsv", 'id\tcategory\ttext\n1\tPositive \t "Wah kya , baat\n2\tNULL\tNA'),
        ("a.csv", 'Tweet;Sentiment\n"""Wah kya , baat";positive\nNA;null\n'),
        ("a.jsonl", "\n\n".join(json.dumps(vars(row)) for row in LABELLED)),
        ("a.json", "\n".join(json.dumps(vars(row)) for row in LABELLED)),
        ("a.json", json.dumps([vars(row) for row in LABELLED], indent=1)),
        ("a.conll", TWEETS),
        ("a.txt", "\ufeff\n" + TWEETS.replace("\n", "\r\n")),
    ],
)
def test_labelled_files_as_people_save_them(write, name, text):
    assert read_labelled([write(name, text)], Reading()) == LABELLED


@pytest.mark.parametrize(
    ("header", "columns"), [("post\tmood\n", ["Post", "mood"]), ("text\tlabel\n", ["1", "2"])]
)
def test_a_header_is_not_a_row_however_columns_are_given(write, header, columns):
    assert read_labelled([write("a.tsv", header + TSV)], Reading(columns)) == LABELLED


def test_an_unknown_header_gets_a_warning(write, caplog):
    read_labelled([write("a.tsv", "post\tmood\n" + TSV * 5)], Reading())
    assert "a.tsv:1: no other row has the label 'mood'" in caplog.text


def test_json_numbers_and_booleans_become_text(write):
    path = write("a.json", '[{"text": 12, "label": 0}, {"text": "ok", "label": true}]')
    assert read_labelled([path], Reading()) == [Labelled("12", "0"), Labelled("ok", "true")]


def test_meta_is_a_spanish_word_too(write):
    path = write("a.conll", "meta\t1\tneutral\nmeta\tlang2\nfinal\tlang2\n")
    assert read_labelled([path], Reading()) == [Labelled("meta final", "neutral")]


def test_sentimix_test_labels_go_by_id(write, caplog):
    caplog.set_level(logging.INFO, "comix_pl")
    source = [write("a.txt", UNLABELLED), write("b.txt", "Uid,Sentiment\n3,null\n7,positive\n")]
    assert read_labelled(source, Reading()) == LABELLED
    assert "1 blank tokens" in caplog.text
    write("b.txt", "Uid,Sentiment\n7,positive\n")
    with pytest.raises(ComixError, match=r"a\.txt:8: b\.txt has no label for tweet 3"):
        read_labelled(source, Reading())


def test_line_aligned_texts_and_labels(write):
    source = [write("a_text.txt", ' "Wah kya , baat \n\nNA'), write("b", "Positive\n\nnull\n")]
    assert read_labelled(source, Reading()) == LABELLED


def test_sst_trees(write):
    trees = "(4 (2 So) (3 (2 -LRB-) (3 fun) (2 -RRB-)))\n(2 (2 1\\/2))\n\n(1 (0 Dull) (2 .))\n"
    assert read_labelled([write("train.txt", trees)], Reading()) == [
        Labelled("So ( fun )", "positive"),
        Labelled("1/2", "neutral"),
        Labelled("Dull .", "negative"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "a\tx\nb\t \n", "a.tsv:2: the label is empty"),
        ("a.tsv", "a\tx\n\ty\n", "a.tsv:2: the text is empty"),
        ("a.tsv", "text\tlabel\n", "a.tsv: no examples"),
        ("a.tsv", "1\ta\tx\n", "--columns"),
        ("a.csv", "id,body\n1,a\n", "--columns"),
        ("a.jsonl", '{"text": "a", "label": null}', "a.jsonl:1: expected text"),
        ("a.json", "[" * 100_000, "nested 100 deep"),
        ("a.txt", UNLABELLED, "a.txt:1: the label is empty"),
        ("a.txt", "meta\t1\tx\nword\n", "a.txt:2: expected a token"),
        ("a.txt", "(2 (2 a))\n(2 (2 b)\n", "a.txt:2: expected one whole tree"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_labelled_files(write, name, text, message):
    with pytest.raises(ComixError, match=message):
        read_labelled([write(name, text)], Reading())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", '"Chai garam hai\tNA\tneutral\r\n'),
        ("a.tsv", 'Premise\tHypothesis\tLabel\n"Chai garam hai \t NA\tNeutral\n'),
        ("a.tsv", 'Tea is hot\tNo idea\t"Chai garam hai\tNA\tneutral\n'),
        ("a.txt", 'gold_label\tsentence1\tsentence2\tlabel1\nneutral\t"Chai garam hai\tNA\n'),
    ],
)
def test_inference_layouts(write, name, text):
    assert read_inferences([write(name, text)], Reading()) == INFERENCES


def test_rows_without_a_gold_label_are_counted(write, caplog):
    caplog.set_level(logging.INFO, "comix_pl")
    pair = {"annotator_labels": ["neutral"], "sentence1": '"Chai garam hai', "sentence2": "NA"}
    rows = [json.dumps(pair | {"gold_label": label}) for label in ("-", "neutral")]
    assert read_inferences([write("a.jsonl", "\n".join(rows))], Reading()) == INFERENCES
    assert "1 rows without a gold label" in caplog.text


@pytest.mark.parametrize("text", ["a\tb\n", "a\tb\tc\td\te\n"])
def test_other_widths_need_columns(write, text):
    with pytest.raises(ComixError, match=r"a\.tsv:1: .*--columns"):
        read_inferences([write("a.tsv", text)], Reading())
