import math
from random import Random

import pytest
import torch
from tiny import ENCODERS, PAPER_EXAMPLE, parallel

from comix_pl.method.dkga import Bilingual, Guide, Role, default_transitions, dkga_batch, draw_masks
from comix_pl.models.source import IGNORE
from comix_pl.prediction.tokenizer import ids_of

SHORT = parallel("nahi/PART kal/NOUN", "no/PART go/VERB")


def word_of_each_piece(tokenizer, example):
    def spread(words):
        return [word for word in words for _ in tokenizer.word(word).ids]

    return ["<s>", *spread(example.matrix.words), "|", *spread(example.english.words), "</s>"]


def visible(names, scores):
    """By word, the words that its pieces see."""
    seen = {}
    for name, row in zip(names, scores, strict=True):
        words = {other for other, score in zip(names, row, strict=True) if score > -1e9}
        assert seen.setdefault(name, words) == words
    return {name: words for name, words in seen.items() if words}


NOUNS, VERBS = {"I", "clothes"}, {"will", "buy", "more"}
FIGURE_15 = {"mein": NOUNS, "kapde": NOUNS, "aour": VERBS, "karidunga": VERBS}


def test_the_guide_matrix_of_the_papers_example(load, pair):
    tokenizer = load().tokenizer
    text = Bilingual.of(tokenizer, [PAPER_EXAMPLE], [[True] * 4], tokenizer.masked)
    guide = Guide(pair, "hard", "two_step")(text).guide[0]
    assert visible(word_of_each_piece(tokenizer, PAPER_EXAMPLE), guide) == FIGURE_15
    assert set(guide.unique().tolist()) == {0, -math.inf}


def test_only_masked_words_are_guided_with_one_mask_per_piece(load, pair):
    tokenizer = load().tokenizer
    text = Bilingual.of(tokenizer, [PAPER_EXAMPLE], [[False, False, False, True]], tokenizer.masked)
    names = word_of_each_piece(tokenizer, PAPER_EXAMPLE)
    assert visible(names, Guide(pair, "hard", "two_step")(text).guide[0]) == {"karidunga": VERBS}
    assert names.count("karidunga") > 1
    assert (text.source.ids[0] == tokenizer.special_tokens.mask).tolist() == [
        n == "karidunga" for n in names
    ]


def test_mask_mode_is_equation_2(load, pair):
    tokenizer = load().tokenizer
    text = Bilingual.of(tokenizer, [PAPER_EXAMPLE], [[False, False, True, False]], tokenizer.masked)
    names = word_of_each_piece(tokenizer, PAPER_EXAMPLE)
    mask = Guide(pair, "hard", "mask")(text).additive_mask(len(names))[0, 0]
    others = [n for n, name in enumerate(names) if name not in FIGURE_15]
    assert visible(names, mask) == FIGURE_15 | {names[n]: {names[n]} for n in others}
    assert (mask[others] == 0).equal(torch.eye(len(names), dtype=torch.bool)[others])


@pytest.mark.parametrize("kind", ["hard", "soft"])
def test_a_tag_outside_the_groups_is_never_guided(load, pair, kind):
    tokenizer = load().tokenizer
    text = Bilingual.of(tokenizer, [SHORT], [[True, True]], tokenizer.masked)
    seen = visible(
        word_of_each_piece(tokenizer, SHORT), Guide(pair, kind, "two_step")(text).guide[0]
    )
    assert seen == ({"kal": {"go"}} if kind == "soft" else {})


def test_the_soft_guide_holds_log_transition_probabilities(load, pair):
    assert all(sum(row.values()) == pytest.approx(1) for row in default_transitions(pair).values())
    tokenizer = load().tokenizer
    text = Bilingual.of(tokenizer, [PAPER_EXAMPLE], [[True] * 4], tokenizer.masked)
    names = word_of_each_piece(tokenizer, PAPER_EXAMPLE)
    cells = names.index("kapde"), [names.index("clothes"), names.index("buy")]
    default = Guide(pair, "soft", "two_step")(text).guide[0]
    assert default[cells].exp().tolist() == pytest.approx([0.886 / 3, 0.114 / 10])
    custom = Guide(pair, "soft", "two_step", {"NOUN": {"NOUN": 0.75, "VERB": 0.25}})(text).guide[0]
    assert custom[cells].exp().tolist() == pytest.approx([0.75, 0.25])


def test_the_target_is_the_matrix_sentence_and_masks_are_the_guided_pieces(load):
    tokenizer = load().tokenizer
    text, target = dkga_batch(tokenizer, [PAPER_EXAMPLE, SHORT], 0.4, Random(1))
    for labels, example in zip(target.labels, [PAPER_EXAMPLE, SHORT], strict=True):
        expected = [*ids_of(tokenizer.words(example.matrix.words)), tokenizer.special_tokens.end]
        assert labels[labels != IGNORE].tolist() == expected
    assert (text.source.ids == tokenizer.special_tokens.mask).equal(text.roles == Role.GUIDED)


def test_masking_rate():
    random = Random(0)
    assert sum(draw_masks(20_000, 0.4, random)) / 20_000 == pytest.approx(0.4, abs=0.01)
    assert all(any(draw_masks(2, 0.1, random)) for _ in range(50))


@pytest.mark.parametrize("channel", [None, "open"])
@pytest.mark.parametrize("mode", ["two_step", "mask"])
@pytest.mark.parametrize("kind", ["bart", "mbart", *ENCODERS])
def test_a_padded_batch_encodes_as_single_sentences_do(load, pair, kind, mode, channel):
    model, guide = load(kind, channel), Guide(pair, "soft", mode)

    def states(examples):
        text = Bilingual.of(
            model.tokenizer,
            examples,
            [[True] * len(e.matrix.words) for e in examples],
            model.tokenizer.masked,
        )
        encoded = text.source.encoded_by(model, guide(text))
        return getattr(encoded, "last_hidden_state", encoded)[text.source.attention_mask]

    alone = torch.cat([states([SHORT]), states([PAPER_EXAMPLE])])
    torch.testing.assert_close(states([SHORT, PAPER_EXAMPLE]), alone, atol=1e-4, rtol=1e-4)
