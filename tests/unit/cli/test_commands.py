"""Every command's help, and the commands that need no model."""

import io
import json
import sys

import pytest
from reading import CASES

from comix_pl import metrics
from comix_pl.cli import COMMANDS, command_parser, main
from comix_pl.cli.help import EXPERT_FLAGS


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: comix {command}" in capsys.readouterr().out


def test_help_groups_the_commands_by_job(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    assert "to use a model:\n  predict " in capsys.readouterr().out


def test_everyday_flags_come_before_those_for_experts():
    everyday, _, expert = command_parser("chain").format_help().partition("for experts:")
    assert "--task" in everyday and "--strategy" in expert and "--strategy" not in everyday
    every_help = "".join(command_parser(name).format_help() for name in COMMANDS)
    assert all(flag in every_help for flag in EXPERT_FLAGS)


def test_a_stages_help_lists_its_constructors_options(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["train", "wsg", "--help"])
    printed = capsys.readouterr().out
    assert all(option in printed for option in ("--data.tau", "--model.lr", "The level of mixing"))


def test_romanize_and_phonetic_go_line_for_line(comix, write, monkeypatch):
    assert (
        comix("romanize", "--lang", "hi", write("a", "कपड़े ok\n\nनहीं।")).out == "kapde ok\n\nnahi.\n"
    )
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO("nahi\u2028kya\n?\nnhi\n".encode()))
    )
    assert comix("phonetic").out == "N80 K30\n\nN80\n"


def test_score(comix, write):
    files = [
        "--hyp",
        write("h", "kya tum nhi aaoge\nhaan\n"),
        "--ref",
        write("r", "kya tum nahi aaoge\nok\n"),
    ]
    scores = json.loads(comix("score", *files, "--json").out)
    assert scores["bleu"] < scores["phobleu"] < 100
    assert "tok:13a" in scores["signatures"]["bleu"]
    lines = comix(
        "score", *files, "--ref", write("r2", "\nhaan\n"), "--sentence-level", "--json"
    ).out
    assert [json.loads(line)["phobleu"] for line in lines.splitlines()] == pytest.approx([100, 100])
    assert "phobleu" in comix("score", *files).out


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("score-ref-two-columns.tsv", "score-hyp.txt"),
        ("score-ref.txt", "score-hyp.jsonl"),
        ("score-ref-trailing-blank.txt", "score-hyp.txt"),
        ("score-nfc.txt", "score-nfd.txt"),
    ],
)
def test_the_same_texts_in_any_form_score_100(comix, reference, hypothesis):
    printed = comix("score", "--ref", CASES / reference, "--hyp", CASES / hypothesis, "--json").out
    scores = json.loads(printed)
    assert all("|norm:nfc|" in signature for signature in scores.pop("signatures").values())
    assert scores == pytest.approx(dict.fromkeys(scores, 100))


@pytest.mark.parametrize("scheme", ["soundex", "hinglish"])
@pytest.mark.parametrize(("first", "second"), [("Rs500", "Rs9000"), ("3ala", "7ala")])
def test_digits_tell_words_apart(scheme, first, second):
    def scores(word):
        return metrics.score([f"yeh {word} ka hai na"], [f"yeh {first} ka hai na"], scheme=scheme)

    for name in ("phobleu", "phochrf", "phorouge1", "phorougeL", "phosim"):
        assert scores(second)[name] < 99 < scores(first.upper())[name]
    assert "soundex+digits" in metrics.phobleu(["a"], ["a"]).signature


def test_a_table_s_references_are_never_its_hypotheses(comix, write):
    def scored(third):
        path = write("a.csv", f"source,reference,{third}\nhow are you,kya haal hai ji,xx yy zz aa")
        return comix("score", "--ref", path, "--columns=reference", "--hyp", path, "--json")

    assert json.loads(scored("output").out)["bleu"] == 0
    assert "--hyp-columns" in scored("run7").err


def test_score_adds_cmi(comix, write):
    text = write("h", "mujhe yeh weather pasand hai\n")
    assert json.loads(
        comix("score", "--hyp", text, "--ref", text, "--cmi", "sample", "--json").out
    )["cmi"] == pytest.approx(20)


def test_unequal_and_missing_files(comix, write):
    assert (
        "h has 2, r has 1"
        in comix("score", "--hyp", write("h", "a\nb\n"), "--ref", write("r", "a\n")).err
    )
    assert "nowhere: No such file" in comix("phonetic", "nowhere").err
