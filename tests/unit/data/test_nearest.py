from random import Random

from comix_pl.data.annotate.nearest import nearest


def test_the_best_are_chosen_across_corpora_without_repeats_or_held_out_text():
    corpora = [["rain falls", "Pay the bill", "my bill"], ["pay the bill!", "pay now", "the sun"]]
    readers = [corpus.copy for corpus in corpora]
    assert nearest(readers, ["pay my bill"], 2, {"mybill"}) == [[1], [1]]
    assert nearest(readers, ["pay my bill"], 9, set()) == [[0, 1, 2], [1, 2]]


def test_a_smaller_choice_is_part_of_a_larger_one():
    random = Random(0)
    texts = [" ".join(random.choices("abcdef", k=random.randint(1, 4))) for _ in range(300)]
    choices = [nearest([texts.copy], ["a a b"], count, set())[0] for count in (5, 20, 80)]
    assert list(map(len, choices)) == [5, 20, 80]
    assert set(choices[0]) < set(choices[1]) < set(choices[2])
