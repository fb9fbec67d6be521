from collections import Counter
from random import Random

import pytest
import torch
from tiny import PAPER_EXAMPLE, loss_of, parallel

from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.method.dkga import Guide, dkga_batch
from comix_pl.method.losses import Batch
from comix_pl.method.wsg import build_targets, draw_switches, training_pair
from comix_pl.models.source import IGNORE
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.prediction.tokenizer import Word, ids_of
from comix_pl.text.mixing.mixers import Mixed, Mixer
from comix_pl.text.pos import CONTENT_TAGS


@pytest.fixture
def examples(inputs):
    corpus = PreparedCorpus.open(inputs.preparations[0].run())
    return [corpus[number] for number in range(40)]


def build(model, examples, pair, tau=1.0, content_only=False, use_once=False, vocabulary=None):
    batch = draw_switches(model.tokenizer, examples, Mixer(pair, content_only), tau, Random(0))
    guidance = Guide(pair, "hard", "two_step")(batch.text)
    return build_targets(model, batch, guidance, vocabulary or WholeVocabulary(model.net), use_once)


@pytest.mark.parametrize("content_only", [False, True])
@pytest.mark.parametrize(
    ("kind", "channel"),
    [("bart", None), ("indicbart", "gated"), ("roberta", None), ("albert", "open")],
)
def test_words_switch_exactly_when_a_compatible_one_exists(
    load, pair, examples, kind, channel, content_only
):
    targets = build(load(kind, channel), examples, pair, content_only=content_only)
    for example, mixed in zip(examples, targets, strict=True):
        matrix, english = example.matrix, example.english
        for old, tag, new, switched in zip(
            matrix.words, matrix.tags, mixed.words, mixed.switched, strict=True
        ):
            compatible = {
                word
                for word, other in zip(english.words, english.tags, strict=True)
                if other in pair.group_of(tag) and (other in CONTENT_TAGS or not content_only)
            }
            assert switched == bool(compatible and tag in {"NOUN", "PROPN", "ADV", "VERB"})
            assert new in (compatible if switched else {old})


def test_nothing_switches_at_tau_0_and_more_does_as_tau_rises(load, pair, examples):
    model = load()
    assert [m.words for m in build(model, examples, pair, 0.0)] == [
        e.matrix.words for e in examples
    ]
    half, full = (sum(sum(m.switched) for m in build(model, examples, pair, t)) for t in (0.5, 1))
    assert 0.35 < half / full < 0.65


@pytest.mark.parametrize("kind", ["bart", "bert"])
def test_use_once(load, pair, examples, kind):
    def overused(use_once):
        return sum(
            bool(
                Counter(w for w, s in zip(m.words, m.switched, strict=True) if s)
                - Counter(e.english.words)
            )
            for e, m in zip(
                examples, build(load(kind), examples, pair, use_once=use_once), strict=True
            )
        )

    assert overused(True) == 0 < overused(False)


@pytest.mark.parametrize("kind", ["bart", "distilbert"])
def test_a_batch_builds_what_single_sentences_do_and_without_dropout(load, pair, examples, kind):
    model = load(kind).train()
    model.set_dropout(0.5, 0.5)
    assert build(model, examples[:8], pair) == [build(model, [e], pair)[0] for e in examples[:8]]
    assert model.training


def test_each_choice_is_ranked_first_given_the_target_before_it(load, pair, examples):
    model = load()
    tokenizer, checked = model.tokenizer, 0
    for example in examples[:12]:
        batch = draw_switches(tokenizer, [example], Mixer(pair), 1.0, Random(0))
        mixed = build_targets(model, batch, None, WholeVocabulary(model.net))[0]
        words = tokenizer.words(example.matrix.words + example.english.words)
        for position in (n for n, switched in enumerate(mixed.switched) if switched):
            before = [
                *tokenizer.special_tokens.target_prefix,
                *ids_of(tokenizer.words(mixed.words[:position])),
            ]
            logits = model.net(batch.text.source.ids, None, torch.tensor([before])).logits[0, -1]
            firsts = [words[n].ids[0] for n in batch.candidates[0, position].nonzero().flatten()]
            assert tokenizer.word(mixed.words[position]).ids[0] == max(
                firsts, key=logits.__getitem__
            )
            checked += 1
    assert checked > 20


def test_an_encoder_ranks_at_one_mask_and_then_learns_with_a_mask_per_piece(load, pair):
    model = load("bert")
    tokenizer, example = model.tokenizer, parallel("ye/DET kapde/NOUN", "zqzq/NOUN phone/NOUN")
    batch = draw_switches(tokenizer, [example], Mixer(pair), 1.0, Random(0))
    ids = batch.text.source.ids
    [logits] = model.net(**batch.text.source.inputs).logits[ids == tokenizer.special_tokens.mask]
    best = max(example.english.words, key=lambda word: logits[tokenizer.word(word).ids[0]])
    assert build_targets(model, batch, None, WholeVocabulary(model.net))[0].words == ("ye", best)

    text, target = training_pair(
        tokenizer, batch, [Mixed(("ye", "zqzq"), ("DET", "NOUN"), (False, True))]
    )
    masks = text.source.ids == tokenizer.special_tokens.mask
    assert masks.sum() > 1
    assert masks.equal(target.labels != IGNORE)
    assert tuple(target.labels[masks].tolist()) == tokenizer.word("zqzq").ids


class FixedOdds:
    """A vocabulary whose probabilities ignore the context."""

    def __init__(self, odds):
        self.odds = torch.full((100,), 1e-6).index_put(
            [torch.tensor(list(odds))], torch.tensor(list(odds.values()))
        )

    def logits(self, states):
        return self.odds.log().expand(len(states), -1)

    def columns(self, ids):
        return ids


@pytest.mark.parametrize(
    ("odds", "winner"),
    [
        ({10: 0.3, 20: 0.6}, "long"),  # although its later pieces are all but impossible
        ({10: 0.1, 20: 0.05, 21: 0.4, 22: 0.4}, "short"),  # although the long word's mean is higher
        ({30: 0.7, 31: 0.2}, "play"),
        ({30: 0.3, 31: 0.6}, "player"),
    ],
)
def test_length_does_not_decide_rank(load, pair, odds, winner):
    model = load()
    pieces = {"x": (9,), "short": (10,), "long": (20, 21, 22), "play": (30,), "player": (30, 31)}
    model.tokenizer.word = lambda word: Word(pieces[word])
    example = parallel("x/NOUN x/PART", "short/NOUN long/NOUN player/NOUN play/NOUN")
    assert build(model, [example], pair, vocabulary=FixedOdds(odds))[0].words == (winner, "x")


def test_the_papers_example_switches_its_noun_and_verb(load, pair):
    assert build(load(), [PAPER_EXAMPLE], pair)[0].switched == (False, False, True, True)


def test_on_a_toy_language_the_right_word_wins_far_above_chance(load, pair):
    """No step sees which words are translations. As in a multilingual backbone, their embeddings
    are alike; DKGA then teaches the decoder to follow the matrix sentence."""
    model, random, size = load(), Random(0), 12
    model.keep_layers(1, 1)
    torch.manual_seed(0)
    model.tokenizer.word = lambda word: Word((10 + int(word[1:]) + size * (word[0] == "e"),))
    table = model.net.get_input_embeddings().weight.requires_grad_(False)
    table[10 : 10 + size] = 0.1 * torch.randn(size, 32)
    table[10 + size : 10 + 2 * size] = table[10 : 10 + size] + 0.05 * torch.randn(size, 32)

    def sentences(count):
        drawn = [random.sample(range(size), 4) for _ in range(count)]
        return [
            parallel(
                " ".join(f"m{n}/NOUN" for n in ns),
                " ".join(f"e{n}/NOUN" for n in random.sample(ns, 4)),
            )
            for ns in drawn
        ]

    def share_right(test=sentences(200)):  # noqa: B008
        built = zip(test, build(model, test, pair, tau=0.5), strict=True)
        pairs = [
            p for e, m in built for p in zip(e.matrix.words, m.words, strict=True) if p[0] != p[1]
        ]
        return sum(old[1:] == new[1:] for old, new in pairs) / len(pairs)

    untrained = share_right()
    guide, vocabulary = Guide(pair, "hard", "two_step"), WholeVocabulary(model.net)
    optimizer = torch.optim.AdamW(model.parameters(), 3e-3)
    for step in range(460):
        if step < 400:
            text, target = dkga_batch(model.tokenizer, sentences(32), 0.4, random)
        else:
            optimizer.param_groups[0]["lr"] = 1e-3
            switches = draw_switches(model.tokenizer, sentences(32), Mixer(pair), 0.5, random)
            built = build_targets(model, switches, guide(switches.text), vocabulary)
            text, target = training_pair(model.tokenizer, switches, built)
        optimizer.zero_grad()
        loss_of(Batch(text.source, target, guide(text)), model, vocabulary).loss.backward()
        optimizer.step()
    assert untrained < 0.35  # chance is one in four
    assert share_right() > 0.7
