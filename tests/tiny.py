"""Tiny backbones of each kind, with tokenizers trained on the sample. Nothing is downloaded."""

import io
import json
import re
import string
from collections import Counter
from importlib.resources import files

import sentencepiece
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from comix_pl.examples import Parallel, Tagged
from comix_pl.tasks.generation.translation import Translator

KINDS = ("bart", "mbart", "mbart50", "indicbart")
ENCODERS = {
    "bert": "Bert",
    "distilbert": "DistilBert",
    "roberta": "Roberta",
    "xlmr": "XLMRoberta",
    "albert": "Albert",
}
INDIC_TOKENS = ["<s>", "</s>", "<2en>", "<2hi>"]


def sample_text():
    folder = files("comix_sample")
    rows = (folder / "translation" / "train.tsv").read_text(encoding="utf-8").splitlines()
    return [text for row in rows[1:] for text in row.split("\t")]


def _tokenizer(kind, folder):
    if kind in ("bert", "distilbert"):
        words = Counter(word for text in sample_text() for word in re.findall(r"\w+", text))
        letters = [start + letter for letter in string.printable[:94] for start in ("", "##")]
        specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        pieces = dict.fromkeys([*specials, *letters, *dict(words.most_common(700))])
        vocabulary = {piece: number for number, piece in enumerate(pieces)}
        return getattr(transformers, f"{ENCODERS[kind]}Tokenizer")(vocabulary, do_lower_case=False)
    if kind in ("bart", "roberta"):
        bpe = ByteLevelBPETokenizer(add_prefix_space=True)
        specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        bpe.train_from_iterator(sample_text(), 900, special_tokens=specials, show_progress=False)
        bpe.save_model(str(folder))
        return getattr(transformers, f"{kind.title()}Tokenizer").from_pretrained(folder)

    indic = kind in ("indicbart", "albert")
    proto = io.BytesIO()
    albert_ids = {"pad_id": 0, "unk_id": 1, "bos_id": -1, "eos_id": -1}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*sample_text(), "यहाँ मैं"]),
        model_writer=proto,
        vocab_size=700,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
        **(albert_ids | {"control_symbols": ["[CLS]", "[SEP]", "[MASK]"]} if indic else {}),
    )
    (folder / ("spiece.model" if indic else "sentencepiece.bpe.model")).write_bytes(
        proto.getvalue()
    )
    if indic:  # as published: an ALBERT tokenizer whose defaults lower-case and strip accents
        tokenizer = transformers.AlbertTokenizer.from_pretrained(folder)
        tokenizer.add_tokens(INDIC_TOKENS, special_tokens=True)
        return tokenizer
    name = {"mbart": "MBart", "mbart50": "MBart50", "xlmr": "XLMRoberta"}[kind]
    return getattr(transformers, f"{name}Tokenizer").from_pretrained(folder)


def _encoder(kind, tokenizer):
    sizes = {"num_hidden_layers": 2, "num_attention_heads": 2, "hidden_size": 32}
    sizes |= {"hidden_dim" if kind == "distilbert" else "intermediate_size": 64}
    sizes |= {"embedding_size": 16, "num_hidden_layers": 3} if kind == "albert" else {}
    config = getattr(transformers, f"{ENCODERS[kind]}Config")(
        vocab_size=len(tokenizer),
        max_position_embeddings=514 if "Roberta" in ENCODERS[kind] else 512,
        pad_token_id=tokenizer.pad_token_id,
        initializer_range=0.1,
        **sizes,
    )
    torch.manual_seed(0)
    return transformers.AutoModelForMaskedLM.from_config(config)


def make_backbone(kind, folder, **shape):
    tokenizer = _tokenizer(kind, folder)
    if kind in ENCODERS:
        _encoder(kind, tokenizer).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder
    name = "Bart" if kind == "bart" else "MBart"
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    config = getattr(transformers, f"{name}Config")(
        **{
            "vocab_size": len(tokenizer),
            "d_model": 32,
            "max_position_embeddings": 512,
            "scale_embedding": kind == "mbart",
            "pad_token_id": tokenizer.pad_token_id,
            "init_std": 0.1,
        }
        | {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()}
        | shape
    )
    torch.manual_seed(0)
    getattr(transformers, f"{name}ForConditionalGeneration")(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    if kind == "indicbart":
        (folder / "tokenizer.json").unlink()  # it is published as a sentencepiece model
        added = {token: tokenizer.convert_tokens_to_ids(token) for token in INDIC_TOKENS}
        (folder / "added_tokens.json").write_text(json.dumps(added))
        specials = {"additional_special_tokens": INDIC_TOKENS}
        (folder / "special_tokens_map.json").write_text(json.dumps(specials))
    return folder


@torch.no_grad()
def randomize_phonetics(model):
    """Make the channel differ from the text weights that it starts from, and open its gate."""
    torch.manual_seed(0)
    for parameter in model.phonetic.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    if model.phonetic.gate is not None:
        model.phonetic.gate.fill_(0.045)


def batch_of(task, examples):
    return task.batch([window for example in examples for window in task.windows(example)])


def translation_batch(model, pairs):
    return batch_of(Translator(model, limit=64), pairs)


def parallel(matrix, english):
    """An example from two strings of word/TAG."""
    sides = (zip(*(w.split("/") for w in text.split()), strict=True) for text in (matrix, english))
    return Parallel(*(Tagged(*side) for side in sides))


# Figure 15 of CoMix.
PAPER_EXAMPLE = parallel(
    "mein/PRON aour/ADJ kapde/NOUN karidunga/VERB", "I/PRON will/AUX buy/VERB more/ADJ clothes/NOUN"
)
