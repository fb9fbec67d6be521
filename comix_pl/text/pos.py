"""Universal POS tags from Stanza."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import regex

from comix_pl.errors import ComixError

# Treebanks cut "don't" into "do" and "n't". Taggers get that form, and the word its host's tag.
_CLITIC = regex.compile(r"(.+?)(n['’]t|['’](?:s|m|d|re|ve|ll))", regex.IGNORECASE)
CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})


class Tagger:
    """Tags sentences that are already split into words.

    Args:
        language: Stanza's code for the language.
        model: A tagger from `comix tagger`. Without one, Stanza's stock model is downloaded.
    """

    def __init__(self, language: str, model: Path | None = None) -> None:
        self._pipeline = _own_pipeline(language, model) if model else _stock_pipeline(language)

    def __call__(self, sentences: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
        if not sentences:
            return []
        parts = [[_split_clitic(word) for word in words] for words in sentences]
        document = self._pipeline([[part for word in words for part in word] for words in parts])
        tags = []
        for words, sentence in zip(parts, document.sentences, strict=True):
            predicted = iter(sentence.words)
            tags.append(tuple([next(predicted) for _ in word][0].upos for word in words))  # noqa: RUF015
        return tags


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


def _own_pipeline(language: str, model: Path) -> Any:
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
