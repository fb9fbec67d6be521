import json
import pickle
from pathlib import Path
from random import Random

import pytest
from scipy import stats
from tiny import sample_text

from comix_pl.metrics.statistics import correlations


@pytest.mark.parametrize("seed", range(3))
def test_coefficients_equal_scipys(seed):
    random = Random(seed)
    ratings = [random.randint(1, 5) for _ in range(60)]
    scores = [round(rating + random.gauss(0, 2)) for rating in ratings]
    rows = correlations({"flat": [7] * 60, "noisy": scores}, ratings, range(60))
    assert list(rows) == ["noisy", "flat"]
    assert set(rows["flat"].values()) == {0}
    row = rows["noisy"]
    assert row["pearson"] == pytest.approx(stats.pearsonr(scores, ratings).statistic)
    assert row["spearman"] == pytest.approx(stats.spearmanr(scores, ratings).statistic)
    exact = stats.pearsonr(scores, ratings).confidence_interval()
    assert (row["pearson_low"], row["pearson_high"]) == pytest.approx(exact, abs=0.1)
    # Copies of a source's outputs are no further evidence.
    copied = correlations({"noisy": scores * 4}, ratings * 4, [*range(60)] * 4)
    assert copied["noisy"] == pytest.approx(row)


@pytest.fixture
def rated():
    """Sentences that keep more words get a higher rating."""
    texts = [text.replace(";", "") for text in sample_text() if len(text.split()) > 7][:40]
    return [(text, " ".join(text.split()[: 1 + n % 7]), 1 + n % 7) for n, text in enumerate(texts)]


def test_references_in_the_table_or_beside_it(comix, write, rated):
    rows = [f"{rating},0;{hypothesis};{text}" for text, hypothesis, rating in rated]
    write("own.csv", "\n".join(["My ratings", "", "Rating;Output;Reference", *rows]))
    by_metric = json.loads(comix("correlate", "own.csv", "--json", "--plot=plot.png").out)
    assert {"bleu", "phobleu", "phobleu:hinglish", "phosim"} <= by_metric.keys()
    assert "bleu:hinglish" not in by_metric
    assert 0.8 < by_metric["chrf"]["pearson_low"] < by_metric["chrf"]["pearson"] < 1
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")

    write("hinge.csv", "\n".join(["Average rating;Hinglish;English", *rows]))
    Path("refs.pkl").write_bytes(pickle.dumps({f"{text}\n": [text] for text, _, _ in rated}))
    assert (
        json.loads(comix("correlate", "hinge.csv", "--references=refs.pkl", "--json").out)
        == by_metric
    )
    halves = (comix("correlate", "own.csv", f"--half={n}").err for n in (1, 2))
    assert sum(int(log.split(" outputs")[0].split()[-1]) for log in halves) == 40


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hyp\trating\tref\na\tgood\tb", "r.tsv:2: the rating is 'good'"),
        ("hyp\trating\na\t3", "r.tsv:2: no reference"),
        ("hyp\trating\tref\na\t3\ta\nb\t3\tb\nc\t3\tc", "ratings that differ"),
    ],
)
def test_faults(comix, write, text, message):
    result = comix("correlate", write("r.tsv", text))
    assert result.status == 1
    assert message in result.err
