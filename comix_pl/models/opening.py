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
from comix_pl.models.family import family_of, is_causal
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

_LEAST_USED = 0.9  # of the embedding rows by the tokenizer; some models have a few to spare
_USUAL_POSITIONS = 512  # for a model with relative positions, which states no limit


def open_model(
    name: str | Path,
    writes: bool,
    languages: Languages,
    preparation: Sequence[str] = TEXT_PREPARATION,
) -> Model:
    """A model that `writes` text in the second of the `languages`, or else one that labels it."""
    with _opening(name):
        config = _config(name)
        tokenizer = _tokenizer(name, config, writes, languages)
        tokenizer.preparation = preparation
        model = _model_class(config, writes).open(name, config, tokenizer)
    _check_weights(name, model)
    model.languages = languages
    if run := Run.find(str(name)):
        model.task, model.blend = run.task, Blend.find(Path(name))
    return model


def load_model(folder: Path, device: str | None = None) -> Model:
    """The model that any stage left, ready for inference."""
    run = Run.load(folder)
    if device in ("cuda", "mps") and device != usual_device():
        raise ComixError(f"the device is {device}, but torch finds no GPU of that kind")
    writes = TASKS[run.task or run.inputs["task"]].writes
    languages = run.language_pair.languages
    model = open_model(folder, writes, languages, run.text_preparation)
    return model.to(device or usual_device()).eval()


def open_tokenizer(name: str | Path, writes: bool, languages: Languages) -> WordTokenizer:
    """Only the tokenizers, without the weights."""
    with _opening(name):
        return _tokenizer(name, _config(name), writes, languages)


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


def _config(name: str | Path) -> PreTrainedConfig:
    if Path(name, RECORD).is_file():
        require_whole(Path(name))
        if (run := Run.load(Path(name))).is_export:
            raise ComixError(f"{name} is an export, which only predicts; name its original")
        if not run.has_transformer:
            raise ComixError(f"{name} has a linear model, and no transformer to start from")
    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if not getattr(config, "share_encoder_decoder_embeddings", True) or hasattr(config, "langs"):
        raise ComixError(f"{name} has a vocabulary for each language, and we need one for both")
    return config


def _tokenizer(
    name: str | Path, config: PreTrainedConfig, writes: bool, languages: Languages
) -> WordTokenizer:
    _model_class(config, writes)  # which refuses with a better reason than the tokenizer would
    family, text_config = family_of(config, writes), config.get_text_config()
    options = family.tokenizer_options if family else {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*sacremoses")  # Marian's tokenizer never calls it
        subwords = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
    _check_vocabulary(name, subwords, text_config.vocab_size)
    positions = getattr(text_config, "max_position_embeddings", None) or _USUAL_POSITIONS
    if family:
        special_tokens = family.special_tokens(subwords, languages)
        positions -= family.unused_positions
    else:
        is_seq2seq = writes and config.is_encoder_decoder
        special_tokens = (
            seq2seq_tokens(subwords, config) if is_seq2seq else encoder_tokens(subwords, languages)
        )
        positions = min(max(positions, 0) or _USUAL_POSITIONS, subwords.model_max_length)
    phonetic = None
    if scheme := getattr(config, "phonetic_scheme", None):
        phonetic = PhoneticTokenizer((Path(name) / PhoneticTokenizer.FILE).read_bytes(), scheme)
    tokenizer = WordTokenizer(subwords, special_tokens, text_config.vocab_size, positions, phonetic)
    if is_causal(config):
        tokenizer.positions //= 1 + writes  # the source and the target share them
        subwords.pad_token_id = text_config.pad_token_id = special_tokens.pad
        if not hasattr(config, "comix_prompt"):
            write_prompt(config, tokenizer, "")
        tokenizer.special_tokens = prompt_tokens(config, tokenizer, writes)
    return tokenizer


def _check_vocabulary(name: str | Path, subwords: PreTrainedTokenizerBase, rows: int) -> None:
    if (pieces := len(subwords)) <= len(subwords.get_added_vocab()) + 1:  # as made without files
        raise ComixError(f"{name} lacks its tokenizer's files")
    if not Path(name, RECORD).is_file() and not _LEAST_USED * rows <= pieces <= rows:
        raise ComixError(
            f"{name} has the tokenizer of another model: that has {pieces:,} pieces, and the "
            f"weights are for {rows:,}. Save the model's own tokenizer beside them"
        )


def _check_weights(name: str | Path, model: nn.Module) -> None:
    """Zeros, as a broken copy leaves, show even in a folder that has no checksums."""
    for path, part in model.named_modules():
        if isinstance(part, nn.Linear) and "fusion" not in path and not part.weight.any():
            raise ComixError(f"{name} is damaged: the weights of {path} are all zero")


@contextmanager
def _opening(name: str | Path) -> Iterator[None]:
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
