import numpy
import pytest

from comix_pl.data.batching import BatchLimit, epoch
from comix_pl.method.intermediate import bilingual_batches, task_shares
from comix_stages.dkga import DKGADataOptions
from comix_stages.dkga.datamodule import DKGAData


@pytest.fixture(params=range(3))
def lengths(request):
    random = numpy.random.default_rng(request.param)
    source = random.lognormal(2.5, 0.6, 3000).clip(2, 150)
    return numpy.stack([source, source * random.uniform(1, 2, 3000)], 1).astype(int)


def test_an_epoch_has_each_example_once_within_budget_and_little_padding(lengths):
    batches = epoch(lengths, BatchLimit(600), numpy.random.default_rng(0))
    assert sorted(numpy.concatenate(batches)) == list(range(len(lengths)))
    padded = [len(batch) * lengths[batch].max(0).sum() for batch in batches]
    assert max(padded) <= 600
    assert lengths.sum() / sum(padded) > 0.88


def test_a_plan_meets_its_token_budget_and_follows_the_seed(load, inputs):
    def planned(seed, **options):
        data = DKGAData(inputs, load(), seed, DKGADataOptions(tokens=60_000, **options))
        data.plan()
        return data.batches

    first, again, other = ([b.numbers.tolist() for b in planned(seed)] for seed in (1, 1, 2))
    assert first == again != other
    batches = planned(1, batch_tokens=600, validations=3)
    assert len(batches) % 3 == 0
    assert 60_000 <= sum(batch.tokens for batch in batches) < 60_000 + 3 * 600
    once = planned(1, most_epochs=1, validations=1)
    assert sorted(n for batch in once for n in batch.numbers) == list(
        range(len(once[0].data.train))
    )


@pytest.mark.parametrize("room", [BatchLimit(600), BatchLimit(600, examples=8)])
@pytest.mark.parametrize("first", [200, 1500, 2900])
def test_halves_are_even_in_every_batch_and_reach_every_example(lengths, first, room):
    stream, seen = bilingual_batches(lengths * [1, 0], first, room, seed=1), set()
    for _ in range(800):
        batch = next(stream)
        assert 2 * (batch < first).sum() == len(batch)
        assert room.holds(len(batch), lengths[batch, 0].max())
        seen.update(batch.tolist())
    assert len(seen) == len(lengths)


def test_examples_proportional_mixing_by_hand():
    sizes = {"nli": 900, "qa": 100}
    assert task_shares(sizes, None, 1) == pytest.approx({"nli": 0.9, "qa": 0.1})
    assert task_shares(sizes, 400, 1) == pytest.approx({"nli": 0.8, "qa": 0.2})
    assert task_shares(sizes, None, 2) == pytest.approx({"nli": 0.75, "qa": 0.25})
    assert task_shares(sizes, 400, 2) == pytest.approx({"nli": 2 / 3, "qa": 1 / 3})


def test_pretraining_leaves_out_evaluation_sentences_and_counts_long_ones(
    load, inputs, write, caplog
):
    rows = [f"w{n} x\tक {n}\tX X\tX X" for n in range(40)] + [
        "long " * 99 + "\tख\t" + "X " * 99 + "\tX"
    ]
    inputs.parallel = [str(write("p.tsv", "\n".join(["en\thi\ten_pos\thi_pos", *rows])))]
    for name, text in {"train": "a\tb", "dev": "W1, x!\tc", "test": "d\tk 2"}.items():
        write(f"task/{name}.tsv", text.replace("k 2", inputs.romanizer("क 2")))
    inputs.data = "task"
    data = DKGAData(inputs, load(), 1, DKGADataOptions(max_length=50))
    data.plan()
    train, validation = (
        {part[n].english.words[0] for n in range(len(part))}
        for part in (data.train, data.validation)
    )
    assert train | validation == {f"w{n}" for n in range(40)} - {"w1", "w2"}
    assert not train & validation
    assert "1 of 38 training examples exceed" in caplog.text
