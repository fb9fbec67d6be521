from random import Random

import pytest
from tiny import sample_text

from comix_pl.metrics import phosim
from comix_pl.metrics.labels import longest_common_subsequence


def test_a_value_worked_out_by_hand():
    # The keys join to tumkljo and tumjo. Of 4 and 2 four-grams none is shared, and 5 letters are.
    assert phosim(["tum kal jao"], ["tum jao"]) == pytest.approx((0 + 200 * 5 / 12) / 2)
    # tumkljo and tumkl share 2 of 4 and 2 four-grams.
    assert phosim(["tum kal jao"], ["tum kal"]) == pytest.approx((200 * 2 / 6 + 200 * 5 / 12) / 2)


def test_spelling_spacing_and_punctuation_are_forgiven():
    assert phosim(["Kya tum nhi aa rahe?", "haan"], ["kia tum nahin aarahe", "haan"]) > 90
    assert phosim(["bat karke jao"], [["kuch aur", "baat kar ke jao!"]]) > 60
    assert phosim(["h"], ["hai"]) == 100
    assert phosim(["", "ghar"], ["ghar", ""]) == 0


def test_repeats_cost_unless_the_reference_has_them():
    assert phosim(["dhire dhire chalo"], ["dheere dheere chalo"]) == 100
    # The letters are the same on both sides.
    assert phosim(["tum kal tum"], ["tumkl tum"]) == pytest.approx(90)
    assert phosim(["kal tum tum"], ["kltum tum"]) == pytest.approx(45)


def test_a_sentence_is_most_like_itself():
    texts = sample_text()[:100]
    assert phosim(texts, texts) == 100
    assert 0 < phosim(texts, Random(0).sample(texts, 100)) < 40


def test_the_subsequence_equals_the_usual_tables():
    random = Random(0)
    for _ in range(200):
        first, second = (random.choices("abc", k=random.randrange(12)) for _ in range(2))
        row = [0] * (len(second) + 1)
        for item in first:
            above = row.copy()
            for n, other in enumerate(second):
                row[n + 1] = above[n] + 1 if item == other else max(row[n], above[n + 1])
        assert longest_common_subsequence(first, second) == row[-1]
