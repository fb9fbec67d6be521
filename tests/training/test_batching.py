import numpy
import pytest

from comix_pl.training.batching import epoch, schedule
from comix_stages.dkga.datamodule import DKGAData


@pytest.fixture(params=range(3))
def lengths(request):
    random = numpy.random.default_rng(request.param)
    source = random.lognormal(2.5, 0.6, 3000).clip(2, 150)
    return numpy.stack([source, source * random.uniform(1, 2, 3000)], 1).astype(int)


def test_an_epoch_has_each_example_once_within_budget_and_little_padding(lengths):
    batches = epoch(lengths, 600, numpy.random.default_rng(0))
    assert sorted(numpy.concatenate(batches)) == list(range(len(lengths)))
    padded = [len(batch) * lengths[batch].max(0).sum() for batch in batches]
    assert max(padded) <= 600
    assert lengths.sum() / sum(padded) > 0.88


def test_a_schedule_meets_its_token_budget_and_follows_the_seed(lengths):
    def run(seed):
        return [batch.tolist() for batch in schedule(lengths, 200_000, 600, seed, multiple_of=3)]

    assert run(1) == run(1) != run(2)
    assert len(run(1)) % 3 == 0
    assert 200_000 <= sum(lengths[batch].sum() for batch in run(1)) < 200_000 + 3 * 600


def test_pretraining_leaves_out_evaluation_sentences_and_counts_long_ones(
    load, inputs, write, caplog
):
    rows = [f"w{n} x\tक {n}\tX X\tX X" for n in range(40)] + [
        "long " * 99 + "\tख\t" + "X " * 99 + "\tX"
    ]
    inputs.parallel = [str(write("p.tsv", "\n".join(["en\thi\ten_pos\thi_pos", *rows])))]
    for name, text in {"train": "a\tb", "dev": "W1, x!\tc", "test": "d\tk 2"}.items():
        write(f"task/{name}.tsv", text.replace("k 2", inputs.preparations[0].romanizer()("क 2")))
    inputs.data = "task"
    data = DKGAData(inputs=inputs, codec=load().codec, seed=1, max_length=50)
    data.plan()
    train, validation = (
        {part[n].english.words[0] for n in range(len(part))}
        for part in (data.train, data.validation)
    )
    assert train | validation == {f"w{n}" for n in range(40)} - {"w1", "w2"}
    assert not train & validation
    assert "1 of 38 training examples exceed" in caplog.text
