from pathlib import Path

import pytest

from comix_pl.corpora.sources import find_sources
from comix_pl.errors import ComixError


@pytest.mark.parametrize(
    "expected",
    [
        {"train": ["train.conll"], "dev": ["dev.en.conllu"], "ner.final": ["ner.final.features"]},
        {"train": ["train.en.conllu", "train.hi.conllu"], "test": ["test.src", "test.hi"]},
        {"val": ["Val_text.txt", "Val_labels.txt"], "other_text": ["other_text.txt"]},
    ],
)
def test_a_folder(write, expected):
    write("set/README.txt", "")
    sources = {name: [write(f"set/{f}", "") for f in files] for name, files in expected.items()}
    assert find_sources(Path("set")) == sources


def test_texts_find_their_labels(write):
    source = [write("set/val_text.txt", ""), write("set/val_labels.txt", "")]
    write("set/mapping.txt", "")
    assert find_sources(source[0]) == find_sources(Path("set")) == {"val": source}
    write("set/val.tsv", "")
    with pytest.raises(ComixError, match="are both val"):
        find_sources(Path("set"))
