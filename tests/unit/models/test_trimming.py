"""The smaller vocabulary of an int8 export."""

from random import Random

import pytest
from tiny import sample_text

from comix_pl.deploy.trimming import Trimmed
from comix_pl.text.pairs import load_pair
from comix_pl.text.preparation import encoder_steps

FOREIGN = ["да", "é", "ét", "д", "а", "😀😀"]
LONG = ["chahiye", "ngratula", "verschieden", "Verschieden", "pagkain"]


@pytest.fixture(params=["bert", "xlmr"])
def model(request, load):
    """An encoder whose last pieces are `FOREIGN` and `LONG`."""
    model = load(request.param)
    pipeline = model.tokenizer.subwords.backend_tokenizer
    kind = type(pipeline.model)
    if request.param == "bert":
        pieces = [*sorted(pipeline.get_vocab(), key=pipeline.token_to_id), *FOREIGN, "##а"]
        pieces += [piece for piece in LONG if piece not in pieces]
        pipeline.model = kind({piece: n for n, piece in enumerate(pieces)}, unk_token="[UNK]")
    else:
        pieces = [*sorted(pipeline.get_vocab(), key=pipeline.token_to_id), *FOREIGN]
        pieces += [piece for piece in LONG if piece not in pieces]
        pipeline.model = kind([(piece, -1.0) for piece in pieces], 3)
    model.tokenizer.preparation = encoder_steps("hi")
    return model


@pytest.mark.parametrize(
    ("pair", "data", "dropped"),
    [("hi-en", "Ok", {"да", "ét"}), ("hi-en", "нет", {"ét"}), ("es-en", "Ok", {"да"})],
)
def test_only_the_longer_pieces_of_unused_scripts_go(model, pair, data, dropped):
    trimmed = Trimmed.of(model, load_pair(pair), [data])
    assert set(FOREIGN) - trimmed.pipeline.get_vocab().keys() == dropped


@pytest.mark.parametrize(
    ("pair", "data", "dropped"),
    [
        ("hi-en", "Ok", {"verschieden", "pagkain"}),
        ("hi-en", "Pagkain!", {"verschieden"}),
        ("ta-en", "Ok", set()),
    ],
)
def test_a_long_piece_goes_if_no_known_word_has_it(model, pair, data, dropped):
    trimmed = Trimmed.of(model, load_pair(pair), [data])
    assert set(LONG) - trimmed.pipeline.get_vocab().keys() == dropped


def test_latin_text_reaches_the_same_rows_and_other_scripts_still_encode(model, pair):
    pipeline = model.tokenizer.subwords.backend_tokenizer
    texts = Random(0).sample(sample_text(), 100)
    trimmed = Trimmed.of(model, pair, [text for text in texts if text.isascii()])
    for text in [*texts, "😀😀 é"]:
        rows = [trimmed.rows[number] for number in trimmed.pipeline.encode(text).ids]
        assert rows == pipeline.encode(text).ids
    assert [piece.strip("#") for piece in trimmed.pipeline.encode("да").tokens[-3:-1]] == ["д", "а"]


def test_a_model_that_reads_the_native_script_keeps_it(model, pair):
    model.tokenizer.preparation = ()
    assert Trimmed.of(model, pair, ["Ok"]) is None
