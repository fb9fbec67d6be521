import json
from pathlib import Path

import pytest
from openpyxl import Workbook

from comix_pl.data.catalogue import Extract, catalogue
from comix_pl.data.extracts import extract_content
from comix_pl.data.shared_text import SharedText
from comix_pl.data.store import Store
from comix_pl.text.pairs import load_pair


@pytest.fixture
def sample(pair):
    return SharedText(["sample"], pair, Store().shared)


@pytest.mark.parametrize(
    ("texts", "is_english"),
    [
        (["Where is my order?", "I want to cancel the ticket"], True),
        (["Mera order kahan hai?", "Mujhe ticket cancel karna hai"], False),
        (["मेरा order कहाँ है?"], False),
        (["enakku romba pidichirukku", "padam semma mass"], False),
        (["123", "🙂"], False),
    ],
)
def test_rows_are_english_by_the_words_of_the_two_sides(sample, texts, is_english):
    assert sample.is_english(texts) == is_english


def test_code_switching_takes_a_word_s_surest_translation(pair, write):
    rows = ["en\thi", "cold water\tठंडा पानी", "water now\tपानी अभी", "cold day\tठंडा दिन"]
    text = SharedText([str(write("pairs.tsv", "\n".join(rows)))], pair, Store().shared)
    words = text.code_switch("Water, cold zzz " * 20).split()
    assert [set(words[n::3]) for n in range(3)] == [{"pani", "Water,"}, {"thanda", "cold"}, {"zzz"}]


def test_a_translation_that_adds_no_new_neighbours_is_left_out(pair, write):
    rows = ["en\thi", "a x\tek do teen", "b x\tchaar do paanch", "c x\tek do paanch", "d x\tdo ek"]
    text = SharedText([str(write("pairs.tsv", "\n".join(rows)))], pair, Store().shared)
    assert [english for english, _ in text.pairs] == ["a x", "b x", "d x"]


@pytest.mark.parametrize("name", ["hi-en", "ta-en", "ml-en", "kn-en", "te-en", "bn-en", "es-en"])
def test_the_shared_sets_may_be_used_commercially(name):
    sets = [catalogue().sets[set_name] for set_name in load_pair(name).sets.shared]
    assert sets and all(entry.free and entry.kind == "parallel" for entry in sets)


def extracted(recipe):
    content = extract_content(Extract("other.xlsx", recipe=recipe, english="english"), Path)
    return [tuple(json.loads(line).values()) for line in content.splitlines()]


def test_massive_is_joined_by_id_and_its_localized_rows_are_apart(write):
    requests = {"7": "[event_name : party] today", "3": "rain in [place_name : york]"}
    rows = ({"id": n, "utt": f"request {n}", "annot_utt": slots} for n, slots in requests.items())
    write("english", "\n".join(map(json.dumps, rows)))
    workbook = Workbook()
    for row in (("id", "utt"), ("3", "पुणे में बारिश"), ("7", "आज पार्टी")):
        workbook.active.append(row)
    workbook.save("other.xlsx")
    assert extracted("massive") == [("request 7", "आज पार्टी")]
    assert extracted("massive_localized") == [("request 3", "पुणे में बारिश")]


def test_dialogues_give_each_spoken_turn_once(write):
    write(
        "english", "1 <SILENCE>\tHello\n2 cheap\tapi_call x\n3 a_b R_phone 1\n\n1 cheap\ta_b is\n"
    )
    write(
        "other.xlsx", "1 <SILENCE>\tNamaste\n2 sasta\tapi_call x\n3 a_b R 1\n\n1 sasta\ta_b hai\n"
    )
    assert extracted("dialogues") == [
        ("Hello", "Namaste"),
        ("cheap", "sasta"),
        ("a b is", "a b hai"),
    ]
