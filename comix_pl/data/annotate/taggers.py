"""Train Stanza's POS tagger from a treebank."""

import json
import logging
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from comix_pl.atomic import atomic
from comix_pl.data.catalogue import catalogue
from comix_pl.data.store import Store
from comix_pl.errors import ComixError
from comix_pl.examples import Tagged
from comix_pl.formats.examples.tokens import read_treebank
from comix_pl.hashing import sha256
from comix_pl.logs import progress
from comix_pl.text.pos import Tagger

log = logging.getLogger(__name__)

STEPS = 1000
_SEED = 1
_SENTENCES_PER_VALIDATED = 20
_MOST_VALIDATED = 400
_VALIDATIONS = 10
# Stanza's network, narrowed so that it trains in minutes on two cores.
_OPTIONS = {
    "hidden_dim": 100,
    "num_layers": 1,
    "char_hidden_dim": 100,
    "char_emb_dim": 32,
    "transformed_dim": 75,
    "deep_biaff_hidden_dim": 100,
    "composite_deep_biaff_hidden_dim": 16,
    "word_cutoff": 2,
    "word_dropout": 0.1,
    "dropout": 0.25,
    "lr": 0.005,
    "batch_size": 32,
    "log_step": 1,
}


def train_tagger(
    language: str,
    train: Sequence[Tagged],
    test: Sequence[Tagged],
    destination: Path,
    steps: int = STEPS,
    seed: int = _SEED,
) -> float | None:
    """Train a tagger and save it.

    Args:
        language: The language's code.
        train: The sentences to learn from. A twentieth of them picks the checkpoint.
        test: The sentences to score on, which are removed from `train`.
        destination: The file to save the tagger in.
        steps: How many updates to train for.
        seed: For shuffling the sentences, and for Stanza.

    Returns:
        The accuracy on `test` in percent, or None if there are no test sentences.
    """
    from stanza.models import tagger

    test_words = {sentence.words for sentence in test}
    sentences = [sentence for sentence in train if sentence.words not in test_words]
    if len(sentences) < 2 or steps < 1:
        raise ComixError("a tagger needs a step, and two training sentences outside the test set")
    log.info(
        "%s tagger: %d test sentences left out of training", language, len(train) - len(sentences)
    )
    random.Random(seed).shuffle(sentences)
    held = min(max(len(sentences) // _SENTENCES_PER_VALIDATED, 1), _MOST_VALIDATED)

    with atomic(destination) as model:
        options = _OPTIONS | {
            "train_file": _write_conllu(sentences[held:], model.with_name("train.conllu")),
            "eval_file": _write_conllu(sentences[:held], model.with_name("validation.conllu")),
            "lang": language,
            "shorthand": f"{language}_comix",
            "save_dir": model.parent,
            "save_name": model.name,
            "max_steps": steps,
            "eval_interval": max(steps // _VALIDATIONS, 1),
            "seed": seed,
        }
        flags = ["--no_pretrain", "--char_bidirectional", "--fix_eval_interval"]
        with _progress_bar(f"{language} tagger", steps):
            tagger.main([*flags, *(f"--{name}={value}" for name, value in options.items())])
    return accuracy(Tagger(language, destination), test) if test else None


def train_catalogue_tagger(
    language: str, store: Store, steps: int = STEPS, seed: int = _SEED
) -> float | None:
    """Train on the catalogue's treebank for the language, and save where preparing looks.

    The arguments and the result are as in `train_tagger`.
    """
    name = _treebank(language)
    parts = store.fetch_set(name, "treebank")
    train = read_treebank(parts["train"][0][0])
    test = read_treebank(parts["test"][0][0]) if "test" in parts else []
    test = test[: catalogue().sets[name].test_sentences]
    model = store.tagger(language)
    test_accuracy = train_tagger(language, train, test, model, steps=steps, seed=seed)
    # The recipe is kept beside the tagger, for `tagger_key`.
    with atomic(model.with_suffix(".json")) as draft:
        draft.write_text(json.dumps({sha256(model): [name, steps, seed]}))
    return test_accuracy


def has_tagger(language: str, store: Store, has_stock: bool) -> bool:
    """Whether a language has a tagger, or one can be had.

    Args:
        language: The language's code.
        store: The data folder. Its mirror has treebanks to train on, but no stock taggers.
        has_stock: Whether Stanza has a stock tagger for the language.
    """
    can_get = f"treebank-{language}" in catalogue().sets if store.mirror else has_stock
    return can_get or store.tagger(language).exists()


def tagger_key(language: str, store: Store) -> object:
    """Identify a language's tagger for hashes, without training or downloading it.

    A tagger from the catalogue's treebank goes by its recipe, which is known before it is trained.
    """
    model = store.tagger(language)
    if not model.exists():
        return [_treebank(language), STEPS, _SEED] if store.mirror else "stock, fast"
    checksum = sha256(model)
    recipe = model.with_suffix(".json")
    if not recipe.exists():
        return checksum
    return json.loads(recipe.read_text()).get(checksum, checksum)


def _treebank(language: str) -> str:
    """The catalogue's name for the language's treebank."""
    name = f"treebank-{language}"
    if name not in catalogue().sets:
        raise ComixError(
            f"the catalogue has no treebank for {language}: train a tagger on yours with "
            f"`comix tagger --lang {language} --train FILE`, or supply tagged parallel text"
        )
    return name


def accuracy(tagger: Tagger, sentences: Sequence[Tagged]) -> float:
    """The percentage of words that the tagger tags as the sentences have them."""
    predictions = tagger([sentence.words for sentence in sentences])
    predicted = [tag for tags in predictions for tag in tags]
    gold = [tag for sentence in sentences for tag in sentence.tags]
    correct = sum(guess == tag for guess, tag in zip(predicted, gold, strict=True))
    return 100 * correct / len(gold)


def _write_conllu(sentences: Sequence[Tagged], path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for sentence in sentences:
            for index, (word, tag) in enumerate(zip(sentence.words, sentence.tags, strict=True), 1):
                head = min(index - 1, 1)  # the scorer insists on a tree
                file.write(f"{index}\t{word}\t_\t{tag}\t_\t_\t{head}\t_\t_\t_\n")
            file.write("\n")
    return path


@contextmanager
def _progress_bar(title: str, steps: int) -> Iterator[None]:
    """Turn Stanza's line per step into a bar, and let only its warnings through."""
    logger = logging.getLogger("stanza")

    def advance(record: logging.LogRecord) -> bool:
        bar.update(record.getMessage().startswith("Finished STEP"))
        return record.levelno >= logging.WARNING

    with progress(desc=title, total=steps, unit="step") as bar:
        logger.setLevel(logging.INFO)
        logger.addFilter(advance)
        try:
            yield
        finally:
            logger.removeFilter(advance)
