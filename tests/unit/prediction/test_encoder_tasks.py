"""Windows, spans, the CRF and ensembles."""

import itertools
from random import Random

import numpy
import pytest
import torch
from tiny import batch_of, loss_of, sample_text

from comix_pl.errors import ComixError
from comix_pl.examples import Answer, Labelled, Question, Tokens
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.prediction.model import HeadConfig
from comix_pl.prediction.tasks.answering import Answerer
from comix_pl.prediction.tasks.classification import NLI, Sentiment
from comix_pl.prediction.tasks.tagging import Tagger
from comix_pl.prediction.windows import slide, stitch

WORDS = " ".join(sample_text()[:30]).split()
CLASSES = HeadConfig("SequenceClassification", ("a", "b", "c"))
TAGS = HeadConfig("TokenClassification", ("B-X", "I-X", "O"), crf=True)


@pytest.fixture
def headed(load):
    def headed(task, shape, kind="bert", channel=None, limit=24):
        model = load(kind, channel)
        torch.manual_seed(0)
        model.set_heads({task.name: shape}, task.name)
        model.net.config.max_source_tokens = limit
        return model

    return headed


@pytest.mark.parametrize("seed", range(10))
def test_windows_fit_both_channels_and_stitch_to_one_row_a_word(load, seed):
    tokenizer, random = load("roberta", "open").tokenizer, Random(seed)
    words = tokenizer.words(random.choices([*WORDS, "xq" * 40], k=random.randrange(1, 120)))
    limit, lead = random.randrange(16, 40), tokenizer.words(["kya"] * random.randrange(3))
    windows = slide(tokenizer, words, limit, random.choice([0, 0.25, 0.5]), lead)
    assert all(tokenizer.source_length(window.words) <= limit for window in windows)
    places = stitch(windows, [torch.arange(window.start, window.end) for window in windows])
    assert places.tolist() == list(range(len(words)))


@pytest.mark.parametrize("channel", [None, "open"])
def test_words_past_the_length_limit_are_trained_on_and_labelled(headed, channel):
    tagger = Tagger(headed(Tagger, TAGS, channel=channel))
    texts = [" ".join(WORDS), "", "😀 नमस्ते", "ok " + "xq" * 200]
    assert list(map(len, tagger.predict(texts))) == [len(WORDS), 0, 2, 2]
    example = Tokens(tuple(WORDS), ("O",) * (len(WORDS) - 1) + ("B-X",))
    assert tagger.windows(example)[-1].target[-1] == "B-X"
    assert tagger.score([["O"] * len(WORDS)], [example])["f1_entity"] == 0


def test_the_crf_loss_and_path_agree_with_counting_every_path(headed):
    tagger = Tagger(headed(Tagger, TAGS))
    example = Tokens(("Riya", "kharidunga", "kal"), ("B-X", "I-X", "O"))
    crf = tagger.model.heads["ner"].crf
    torch.nn.init.normal_(crf.transitions)
    logits = torch.from_numpy(*tagger.logits([example.tokens]))
    scores = {
        (a, b, c): logits[0, a]
        + logits[1, b]
        + logits[2, c]
        + crf.transitions[a, b]
        + crf.transitions[b, c]
        + crf.start_transitions[a]
        + crf.end_transitions[c]
        for a, b, c in itertools.product(range(3), repeat=3)
    }
    loss = loss_of(
        batch_of(tagger, [example]), tagger.model, WholeVocabulary(tagger.model.net)
    ).loss
    torch.testing.assert_close(
        3 * loss, torch.stack(list(scores.values())).logsumexp(0) - scores[0, 1, 2]
    )
    assert tagger.predict([example.text]) == [[TAGS.labels[n] for n in max(scores, key=scores.get)]]


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_an_answer_in_a_late_window_is_learned_and_found_verbatim(headed, kind):
    context = " ".join(WORDS[:50]) + " (Zed  Qux), " + " ".join(WORDS[50:60])
    example = Question("q", "kaun?", context, (Answer("Zed  Qux", context.index("Zed")),))
    task = Answerer(headed(Answerer, HeadConfig("QuestionAnswering"), kind, limit=40))
    golds = [window.target for window in task.windows(example)]
    assert not golds[0]
    assert any(golds)
    batch, optimizer = batch_of(task, [example]), torch.optim.Adam(task.model.parameters(), 3e-3)
    for _ in range(30):
        optimizer.zero_grad()
        loss_of(batch, task.model, WholeVocabulary(task.model.net)).loss.backward()
        optimizer.step()
    assert task.predict([("kaun?", context)]) == ["Zed  Qux"]


@pytest.mark.parametrize(("abstains", "answer"), [(False, "do teen"), (True, "")])
def test_only_a_model_trained_on_unanswerable_questions_abstains(headed, abstains, answer):
    task = Answerer(headed(Answerer, HeadConfig("QuestionAnswering", abstains=abstains)))
    logits = numpy.array([[-9.0, 0], [-1, -5], [-3, -1]])  # the best end is before the best start
    assert task.decide(("kya?", "ek do teen"), logits) == answer


def test_a_long_premise_gives_way_to_the_hypothesis_and_that_is_said(headed, caplog):
    task = NLI(headed(NLI, CLASSES))
    text = " ".join(WORDS), "kal aana"
    [window] = task.read(text)
    assert window.words[-2:] == task.tokenizer.words(["kal", "aana"])
    assert task.tokenizer.source_length(window.words) <= 24
    assert task.predict([text])[0] in CLASSES.labels
    assert "1 inputs are longer than 24 pieces" in caplog.text
    with pytest.raises(ComixError, match=r"\(premise, hypothesis\) pairs"):
        task.predict(["ab"])


@pytest.mark.parametrize("channel", [None, "open"])
def test_a_padded_batch_gives_the_logits_of_single_texts(headed, channel):
    task, texts = Sentiment(headed(Sentiment, CLASSES, "xlmr", channel, 64)), sample_text()[:9]
    torch.testing.assert_close(task.logits(texts), task.logits(texts, batch_size=1))


def test_another_sets_spelling_of_the_labels_is_understood(headed):
    task = Sentiment(
        headed(Sentiment, HeadConfig("SequenceClassification", ("negative", "positive")))
    )
    assert task.score(["positive"], [Labelled("x", "pos")])["accuracy"] == 100


def test_an_ensemble_averages_logits_across_tokenizers(headed):
    first, second = headed(Sentiment, CLASSES), headed(Sentiment, CLASSES, "roberta", "open")
    for model, bias in ((first, [90.0, 0, 60]), (second, [0, 90.0, 60])):
        classifier = model.heads["sentiment"].net.classifier
        getattr(classifier, "out_proj", classifier).bias.data = torch.tensor(bias)
    answers = [Sentiment(*ms).predict(["kal aana"]) for ms in ([first], [second], [first, second])]
    assert answers == [["a"], ["b"], ["c"]]
    with pytest.raises(ComixError, match="one set of labels"):
        Sentiment(first, headed(Sentiment, HeadConfig("SequenceClassification", ("x", "y"))))


def test_an_ensemble_of_taggers_averages_before_it_decodes(headed):
    first, second = headed(Tagger, TAGS), headed(Tagger, TAGS, "albert")
    for model, bias in ((first, [90.0, 0, 60]), (second, [0, 90.0, 60])):
        model.heads["ner"].net.classifier.bias.data = torch.tensor(bias)
    assert Tagger(first, second).predict(["a b c"]) == [["O", "O", "O"]]
    second.heads["ner"].crf.transitions.data[2, 2] = -999
    assert Tagger(first, second).predict(["a b c"])[0][1] != "O"
