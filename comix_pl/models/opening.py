"""Open a folder or a hub model as the right kind of `Model`, and refuse a damaged one."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import transformers
from huggingface_hub.errors import GatedRepoError
from torch import nn
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase

from comix_pl.devices import usual_device
from comix_pl.errors import ComixError
from comix_pl.models.encoder import Encoder
from comix_pl.models.family import Family, family_of, is_causal
from comix_pl.models.model import Model
from comix_pl.models.prompts import prompt_tokens, write_prompt
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.stock import CausalLM, StockEncoder, StockSeq2Seq
from comix_pl.prediction.linear import Blend
from comix_pl.prediction.special_tokens import Languages, encoder_tokens, seq2seq_tokens
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.prediction.tokenizer import PhoneticTokenizer, WordTokenizer
from comix_pl.runs import RECORD, Run, require_whole
from comix_pl.text.preparation import TEXT_PREPARATION

# The least share of the embedding rows that a tokenizer must use. Models may have a few to spare.
_LEAST_USED = 0.9
_USUAL_POSITIONS = 512  # for a model with relative positions, which states no limit


def open_model(
    name: str | Path,
    writes: bool,
    languages: Languages,
    preparation: Sequence[str] = TEXT_PREPARATION,
) -> Model:
    """Open a backbone, or a model that a stage left.

    Args:
        name: A folder, or a name on the hub.
        writes: Whether the model is to write text, or else to label it.
        languages: The language that it reads, and the one that it writes.
        preparation: What is done to each word first, by the names in `text/preparation.py`.
    """
    with _explaining_errors(name):
        config = _read_config(name)
        tokenizer = _read_tokenizer(name, config, writes, languages)
        tokenizer.preparation = preparation
        model = _model_class(config, writes).open(name, config, tokenizer)
    _check_weights(name, model)
    model.languages = languages
    if run := Run.find(str(name)):
        model.task = run.task
        model.blend = Blend.find(Path(name))
    return model


def load_model(folder: Path, device: str | None = None) -> Model:
    """Open the model that a stage left, ready for inference on `device` or the usual one."""
    run = Run.load(folder)
    if device in ("cuda", "mps") and device != usual_device():
        raise ComixError(f"the device is {device}, but torch finds no GPU of that kind")
    writes = TASKS[run.task or run.inputs["task"]].writes
    languages = run.language_pair.languages
    model = open_model(folder, writes, languages, run.text_preparation)
    return model.to(device or usual_device()).eval()


def open_tokenizer(name: str | Path, writes: bool, languages: Languages) -> WordTokenizer:
    """Open only the tokenizers, without the weights. The arguments are those of `open_model`."""
    with _explaining_errors(name):
        return _read_tokenizer(name, _read_config(name), writes, languages)


def _model_class(config: PreTrainedConfig, writes: bool) -> type[Model]:
    if family_of(config, writes):
        return Seq2Seq if writes else Encoder
    if not writes:
        return StockEncoder
    if is_causal(config):
        return CausalLM
    if type(config) in transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING:
        return StockSeq2Seq
    raise ComixError(
        f"{config.name_or_path} is a {config.model_type} model, which writes no text, but "
        "translation and summarization need a decoder. Name another TASK or BACKBONE"
    )


def _read_config(name: str | Path) -> PreTrainedConfig:
    """Read the config, and refuse a folder or an architecture that cannot serve as a `Model`."""
    if Path(name, RECORD).is_file():
        require_whole(Path(name))
        run = Run.load(Path(name))
        if run.is_export:
            raise ComixError(f"{name} is an export, which only predicts; name its original")
        if not run.has_transformer:
            raise ComixError(f"{name} has a linear model, and no transformer to start from")
    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    shares_embeddings = getattr(config, "share_encoder_decoder_embeddings", True)
    if not shares_embeddings or hasattr(config, "langs"):
        raise ComixError(f"{name} has a vocabulary for each language, and we need one for both")
    return config


def _read_tokenizer(
    name: str | Path, config: PreTrainedConfig, writes: bool, languages: Languages
) -> WordTokenizer:
    _model_class(config, writes)  # which refuses with a better reason than the tokenizer would
    family = family_of(config, writes)
    text_config = config.get_text_config()
    options = family.tokenizer_options if family else {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*sacremoses")  # Marian's tokenizer never calls it
        subwords = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
    _check_vocabulary(name, subwords, text_config.vocab_size)

    if family:
        special_tokens = family.special_tokens(subwords, languages)
    elif writes and config.is_encoder_decoder:
        special_tokens = seq2seq_tokens(subwords, config)
    else:
        special_tokens = encoder_tokens(subwords, languages)
    positions = _count_positions(text_config, family, subwords)
    phonetic = None
    if scheme := getattr(config, "phonetic_scheme", None):
        phonetic = PhoneticTokenizer((Path(name) / PhoneticTokenizer.FILE).read_bytes(), scheme)
    tokenizer = WordTokenizer(subwords, special_tokens, text_config.vocab_size, positions, phonetic)

    if is_causal(config):
        if writes:
            tokenizer.positions //= 2  # the source and the target share them
        subwords.pad_token_id = text_config.pad_token_id = special_tokens.pad
        if not hasattr(config, "comix_prompt"):
            write_prompt(config, tokenizer, instruction="")
        tokenizer.special_tokens = prompt_tokens(config, tokenizer, writes)
    return tokenizer


def _count_positions(
    config: PreTrainedConfig, family: Family | None, subwords: PreTrainedTokenizerBase
) -> int:
    """The most tokens that the model can read. With no family, the tokenizer's limit holds too."""
    positions = getattr(config, "max_position_embeddings", None) or _USUAL_POSITIONS
    if family:
        return positions - family.unused_positions
    if positions < 0:  # another way to state no limit
        positions = _USUAL_POSITIONS
    return min(positions, subwords.model_max_length)


def _check_vocabulary(name: str | Path, subwords: PreTrainedTokenizerBase, rows: int) -> None:
    """Refuse a tokenizer that is empty, or that does not fit embeddings of so many rows."""
    pieces = len(subwords)
    if pieces <= len(subwords.get_added_vocab()) + 1:  # as `transformers` makes it without files
        raise ComixError(f"{name} lacks its tokenizer's files")
    is_our_folder = Path(name, RECORD).is_file()
    if not is_our_folder and not _LEAST_USED * rows <= pieces <= rows:
        raise ComixError(
            f"{name} has the tokenizer of another model: that has {pieces:,} pieces, and the "
            f"weights are for {rows:,}. Save the model's own tokenizer beside them"
        )


def _check_weights(name: str | Path, model: nn.Module) -> None:
    """Refuse a linear layer of zeros, as a broken copy leaves. This needs no checksums.

    A gated phonetic channel's fusion matrix starts at zero, and so is let through.
    """
    for path, part in model.named_modules():
        if isinstance(part, nn.Linear) and "fusion" not in path and not part.weight.any():
            raise ComixError(f"{name} is damaged: the weights of {path} are all zero")


@contextmanager
def _explaining_errors(name: str | Path) -> Iterator[None]:
    """A context that turns any failure to open the model into a `ComixError`."""
    try:
        yield
    except ComixError:
        raise
    except Exception as error:  # damaged files can raise nearly anything
        if isinstance(error.__cause__, GatedRepoError):
            raise ComixError(
                f"{name} is gated: accept its terms on its page of the Hugging Face Hub, and log "
                "in with `hf auth login` or set HF_TOKEN"
            ) from error
        raise ComixError(f"cannot open the model {name}: {error}") from error
