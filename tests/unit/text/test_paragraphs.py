"""No sentence, line break, placeholder or tag is lost, whatever the model does."""

import json
import re
from random import Random
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from reading import CASES

from comix_pl.text.literals import lost_literals
from comix_pl.text.meaning import Meaning
from comix_pl.text.pairs import load_pair
from comix_pl.text.paragraphs import split_text, translate_texts

HINDI = {"the": "", "is": "hai", "your": "aapka", "do": "karo", "not": "mat", "we": "hum"}
HINDI |= {"where": "kahan", "to": "ko", "liked": "pasand", "my": "meri", "tomorrow": "kal"}


def forgetful(sentences):
    """As small models are: it stops after one sentence, and copies only words and short numbers."""
    outputs = []
    for sentence in sentences:
        words = re.findall(r"(?<![\w{%<@/])(?:[A-Za-z]+|\d\d?)(?![\w}>])", sentence.split(". ")[0])
        outputs.append(" ".join(filter(None, (HINDI.get(w.lower(), w) for w in words))) + " ji.")
    return outputs


def translate_all(texts, *ranks):
    """Each of `ranks` is a function that gives one candidate for each sentence."""
    model = SimpleNamespace(
        candidates=lambda asked: list(zip(*(rank(asked) for rank in ranks), strict=True)),
        likeliest=lambda _, outputs: outputs[0],
    )
    return translate_texts(texts, model, Meaning(load_pair("hi-en")))


def translated(text, model=forgetful):
    return translate_all([text], model)[0]


def lines(name):
    return (CASES / name).read_text("utf-8").splitlines()


def test_a_paragraph_keeps_its_sentences_in_order():
    assert translated(lines("paragraph.txt")[0]).text == (
        "bank hai closed today ji. meri sister missed her train ji. "
        "hum will meet at hotel ji. karo mat forget charger ji."
    )


def test_line_breaks_and_margins_stay():
    text = json.loads(lines("line-breaks.jsonl")[0])["english"]
    assert translated(text).text == "gate hai open ji.\nCall driver now ji."
    assert translated("Steps:\r\n\r\n  - Go.\n2. Pay.\n").text == (
        "Steps ji.\r\n\r\n  - Go ji.\n2. Pay ji.\n"
    )


def test_placeholders_and_other_scripts_come_through_in_their_places():
    results = translate_all(lines("placeholders.txt") + lines("other-script.txt"), forgetful)
    assert [result.text for result in results] == [
        "Hello {{first_name}} aapka cab hai here ji.",
        "hum sent code ko {phone} ji.",
        "%s pasand aapka photo ji.",
        "Please call सीमा kal ji.",
        "मेरी ट्रेन लेट है।",
    ]
    assert not any(result.placed or result.untranslated for result in results)


def test_tags_go_around_the_words_that_they_were_around():
    texts = [*lines("markup.txt"), '<b>Stop now.</b> <a href="x.y?z=1. B">Pay</a> to Ravi.']
    assert [translated(text).text for text in texts] == [
        "<p>kahan hai lift ji.</p>",
        "Please <b>karo mat</b> open door ji.",
        '<b>Stop now ji.</b> <a href="x.y?z=1. B">Pay</a> ko Ravi ji.',
    ]


def test_markdown_keeps_its_links_and_its_code():
    assert translated("Open [your bill](https://a.in/x) now.").text == (
        "Open [aapka bill](https://a.in/x) now ji."
    )
    assert translated("Do.\n```\nopen the file\n```").text == "karo ji.\n```\nopen the file\n```"


def test_text_with_no_words_never_reaches_the_model():
    def refusing(sentences):
        assert not sentences
        return []

    texts = [*lines("no-words.txt"), "{{a}} <br> 😀", ""]
    assert [result.text for result in translate_all(texts, refusing)] == texts


def test_a_sound_output_is_left_and_stand_ins_may_move():
    asked = []

    def backwards(texts):
        asked.extend(texts)
        mixed = (text.replace("now", "abhi").split() for text in texts)
        return [" ".join(word for word in reversed(words) if len(word) < 6) for words in mixed]

    results = translate_all(["pay 5 now", "send OD12345 to @riya_9 now"], backwards)
    assert [result.text for result in results] == ["abhi 5 pay", "abhi @riya_9 to OD12345 send"]
    assert asked[2:] == ["send 21 to John now"]


def test_what_the_model_never_writes_is_put_in_and_flagged():
    def wordy(texts):
        return [" ".join(re.findall("[a-z]{3,}", text)).upper() + " HAI" for text in texts]

    result = translated("2 shirts came after 3 days", wordy)
    assert (result.text, result.placed) == ("2 SHIRTS CAME AFTER 3 DAYS HAI", ["2", "3"])
    miscopied = translated("pay 4,999 now", lambda texts: ["abhi 499 do"] * len(texts))
    assert (miscopied.text, miscopied.placed) == ("abhi 4,999 do", ["4,999"])


def test_english_that_comes_back_is_tried_again_or_else_flagged():
    def shy_of_john(texts):
        return [text if "John" in text else forgetful([text])[0] for text in texts]

    text = "Hello {{name}}, your cab is here."
    retried, echoed = translated(text, shy_of_john), translated(text, list)
    assert (retried.text, retried.untranslated) == (
        "Hello {{name}} aapka cab hai here ji.",
        False,
    )
    assert (echoed.text, echoed.untranslated) == (text, True)
    assert translated("The bank is shut.", lambda texts: ["bank is shut"] * len(texts)).untranslated


def test_a_runner_up_takes_the_place_of_an_echo():
    texts = ["Please do not open the door.", "Tell {{name}} where the cab is."]
    results = translate_all(texts, list, list, forgetful)
    assert [(result.text, result.untranslated) for result in results] == [
        ("Please karo mat open door ji.", False),
        ("Tell {{name}} kahan cab hai ji.", False),
    ]


@pytest.mark.parametrize("length", [1, 30, 60, 300])
def test_no_sentence_ends_inside_a_long_tag(length):
    link = f"<a href=https://a.example/{'x' * length}>Call now</a>"
    pieces = split_text(f"Is it late? {link}")
    assert [piece for piece, is_sentence in pieces if is_sentence] == ["Is it late?", link]


def test_the_sentences_of_a_paragraph_do_not_run_together():
    def unmarked(sentences):
        return [output.removesuffix(".") for output in forgetful(sentences)]

    assert translated("Go. Where is it?", unmarked).text == "Go ji. kahan hai it ji?"
    assert translated("Where is it?", unmarked).text == "kahan hai it ji"


@pytest.mark.parametrize("seed", range(3))
def test_whatever_a_model_writes_nothing_is_lost_and_tags_are_well_formed(seed):
    random = Random(seed)
    parts = ["ok", "go home", "4,999", "OD12", "😀", "@riya", "www.a.example", "5", "{x}", "%s"]
    parts += ["सीमा", ".", "?", ",", "\n", "John", "21"]

    def text(tags=()):
        words = random.choices(parts, k=random.randint(0, 9))
        for tag in tags:
            first, last = sorted(random.choices(range(len(words) + 1), k=2))
            words[first:last] = [f"<{tag}>{' '.join(words[first:last])}</{tag}>"]
        return " ".join(words)

    def erratic(sentences):
        return [random.choice([text().replace("\n", ""), sentence]) for sentence in sentences]

    texts = [text(random.sample("biu", random.randint(0, 2))) for _ in range(500)]
    for source, result in zip(texts, translate_all(texts, erratic), strict=True):
        assert "".join(piece for piece, _ in split_text(source)) == source
        assert not lost_literals(source, result.text), result.text
        assert result.text.count("\n") == source.count("\n")
        ElementTree.fromstring(f"<root>{result.text}</root>")


def test_plural_forms_are_translated_apart_or_else_flagged():
    assert translated("your file | your files").text == "aapka file ji. | aapka files ji."
    choices = "{n, plural, one {# file} other {# files}}"
    assert translated(choices).flags == {"untranslated": True}
