"""Tag words with their Universal parts of speech (POS), using Stanza."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import regex

from comix_pl.errors import ComixError

# Treebanks cut "don't" into "do" and "n't". A tagger reads the two parts, and the whole word
# gets the tag of the first.
_CLITIC = regex.compile(r"(.+?)(n['’]t|['’](?:s|m|d|re|ve|ll))", regex.IGNORECASE)
CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})


class Tagger:
    """Tags sentences that are already split into words.

    Args:
        language: Stanza's code for the language.
        model: A tagger from `comix tagger`. Without one, Stanza's stock model is downloaded.
    """

    def __init__(self, language: str, model: Path | None = None) -> None:
        self._pipeline = _trained_pipeline(language, model) if model else _stock_pipeline(language)

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
        """For each sentence, a tag for each of its words."""
        if not sentences:
            return []
        split_sentences = [[_split_clitic(word) for word in words] for words in sentences]
        document = self._pipeline([list(chain(*words)) for words in split_sentences])
        tagged = []
        for words, sentence in zip(split_sentences, document.sentences, strict=True):
            tags = []
            first_part = 0
            for parts in words:
                tags.append(sentence.words[first_part].upos)
                first_part += len(parts)
            tagged.append(tuple(tags))
        return tagged


def _split_clitic(word: str) -> tuple[str, ...]:
    match = _CLITIC.fullmatch(word)
    return match.groups() if match else (word,)


def _pipeline(language: str, **options: object) -> Any:
    import stanza

    return stanza.Pipeline(
        language,
        processors="tokenize,pos",
        tokenize_pretokenized=True,
        logging_level="ERROR",
        use_gpu=False,  # there is a tagger in every worker, and training needs the memory
        **options,
    )


def _trained_pipeline(language: str, model: Path) -> Any:
    with TemporaryDirectory() as folder:  # Stanza wants an index even when given the model
        (Path(folder) / "resources.json").write_text(json.dumps({language: {}}))
        return _pipeline(language, dir=folder, pos_model_path=str(model), download_method=None)


def _stock_pipeline(language: str) -> Any:
    try:
        # The default package adds character language models, which make tagging far slower.
        return _pipeline(language, package="default_fast", download_method="reuse_resources")
    except (OSError, ValueError) as error:
        raise ComixError(
            f"Stanza's stock tagger for {language!r} is not available ({error}). "
            f"Supply tagged text, or train one: `comix tagger --lang {language} --train FILE` "
            "takes a treebank of yours, and `make tagger` the catalogue's, if it has one"
        ) from error
