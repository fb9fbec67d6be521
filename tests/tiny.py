"""Tiny backbones of each kind, with tokenizers trained on the sample. Nothing is downloaded."""

import io
import json
import re
import string
import warnings
from collections import Counter
from importlib.resources import files

import sentencepiece
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from comix_pl.examples import Parallel, Tagged
from comix_pl.method.dkga import dkga_loss
from comix_pl.method.losses import HeadTarget, head_loss
from comix_pl.prediction.tasks.translation import Translator
from comix_pl.training.task_data import task_batch

KINDS = ("bart", "mbart", "mbart50", "indicbart", "m2m_100", "nllb", "marian", "t5", "mt5")
ENCODERS = {
    "bert": "Bert",
    "distilbert": "DistilBert",
    "roberta": "Roberta",
    "xlmr": "XLMRoberta",
    "albert": "Albert",
}
# Backbones of no known family, by model type, with the kind whose tokenizer they borrow.
STOCK_ENCODERS = {"electra": "bert", "modernbert": "roberta", "deberta-v2": "bert", "mpnet": "xlmr"}
DECODERS = {"llama": "chat", "gpt2": "gpt2"}
STOCK = STOCK_ENCODERS | DECODERS | {"pegasus": "t5", "fnet": "bert"}
CHAT = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
T5 = ("t5", "mt5")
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
    if kind in ("bart", "roberta", "chat", "gpt2"):
        bpe = ByteLevelBPETokenizer(add_prefix_space=True)
        specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        bpe.train_from_iterator(sample_text(), 900, special_tokens=specials, show_progress=False)
        bpe.save_model(str(folder))
        if kind in ("bart", "roberta"):
            return getattr(transformers, f"{kind.title()}Tokenizer").from_pretrained(folder)
        tokenizer = transformers.GPT2Tokenizer.from_pretrained(folder)
        if kind == "chat":
            tokenizer.add_tokens(["<|im_start|>", "<|im_end|>"], special_tokens=True)
            tokenizer.chat_template = CHAT
        return tokenizer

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
        **({"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1} if kind in T5 else {}),
        model_type="bpe" if kind == "nllb" else "unigram",
    )
    file = folder / ("spiece.model" if indic or kind in T5 else "sentencepiece.bpe.model")
    file.write_bytes(proto.getvalue())
    if kind in ("m2m_100", "marian"):
        return _with_vocabulary_file(kind, file)
    if kind in T5:
        return transformers.T5Tokenizer.from_pretrained(folder, extra_ids=10)
    if indic:  # as published: an ALBERT tokenizer whose defaults lower-case and strip accents
        tokenizer = transformers.AlbertTokenizer.from_pretrained(folder)
        tokenizer.add_tokens(INDIC_TOKENS, special_tokens=True)
        return tokenizer
    if kind == "nllb":
        tokenizer = transformers.NllbTokenizer.from_pretrained(folder)
        tokenizer.add_tokens(["eng_Latn", "hin_Deva"], special_tokens=True)
        return tokenizer
    name = {"mbart": "MBart", "mbart50": "MBart50", "xlmr": "XLMRoberta"}[kind]
    return getattr(transformers, f"{name}Tokenizer").from_pretrained(folder)


def _with_vocabulary_file(kind, file):
    model = sentencepiece.SentencePieceProcessor(str(file))
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *map(model.id_to_piece, range(3, len(model)))]
    pieces += [">>hin<<", ">>eng<<"] * (kind == "marian")
    (listed := file.with_name("vocab.json")).write_text(
        json.dumps({p: n for n, p in enumerate(pieces)})
    )
    if kind == "m2m_100":
        tokenizer = transformers.M2M100Tokenizer(str(listed), str(file))
        tokenizer.add_tokens(list(tokenizer.lang_token_to_id), special_tokens=True)
        return tokenizer
    with warnings.catch_warnings(action="ignore"):
        return transformers.MarianTokenizer(str(file), str(file), str(listed))


def _other(kind, tokenizer):
    """T5, mT5, or a model of no known family."""
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id}
    sizes |= {"eos_token_id": tokenizer.eos_token_id, "bos_token_id": tokenizer.bos_token_id}
    t5 = {
        "d_ff": 64,
        "d_kv": 16,
        "num_layers": 2,
        "num_decoder_layers": 2,
        "decoder_start_token_id": 0,
    }
    own = {
        "t5": t5,
        "mt5": t5,
        "modernbert": {
            "local_attention": 8,
            "classifier_pooling": "mean",
            "cls_token_id": 0,
            "sep_token_id": 2,
        },
        "electra": {"embedding_size": 16},
        "pegasus": {"decoder_layers": 2, "decoder_attention_heads": 2, "decoder_start_token_id": 0}
        | {"encoder_ffn_dim": 64, "decoder_ffn_dim": 64, "init_std": 0.1},
    }.get(kind, {})
    own |= {} if kind in (*T5, "pegasus") else {"intermediate_size": 64, "initializer_range": 0.1}
    config = transformers.AutoConfig.for_model(kind, **sizes | own)
    head = (
        "Seq2SeqLM" if config.is_encoder_decoder else "CausalLM" if kind in DECODERS else "MaskedLM"
    )
    torch.manual_seed(0)
    net = getattr(transformers, f"AutoModelFor{head}").from_config(config)
    if kind == "mt5":  # as published, like Flan-T5: with an output layer of its own
        net.lm_head.weight = torch.nn.Parameter(0.1 * torch.randn_like(net.lm_head.weight))
    return net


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
    tokenizer = _tokenizer(STOCK.get(kind, kind), folder)
    if kind in ENCODERS or kind in STOCK or kind in T5:
        (_encoder if kind in ENCODERS else _other)(kind, tokenizer).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder
    name = {"bart": "Bart", "m2m_100": "M2M100", "nllb": "M2M100", "marian": "Marian"}.get(
        kind, "MBart"
    )
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    config = getattr(transformers, f"{name}Config")(
        **{
            "vocab_size": len(tokenizer) + (8 if kind == "m2m_100" else 0),
            "d_model": 32,
            "max_position_embeddings": 512,
            "scale_embedding": kind in ("mbart", "nllb", "marian"),
            "pad_token_id": tokenizer.pad_token_id,
            "init_std": 0.1,
        }
        | {f"{side}_{key}": size for side in ("encoder", "decoder") for key, size in sizes.items()}
        | shape
    )
    torch.manual_seed(0)
    if kind == "marian":
        config.decoder_start_token_id = tokenizer.pad_token_id
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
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
    return task_batch(task, [window for example in examples for window in task.windows(example)])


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


def loss_of(batch, model, vocabulary, smoothing=0.0):
    """The loss that goes with the batch's kind of target."""
    if isinstance(batch.target, HeadTarget):
        return head_loss(model, batch, smoothing)
    return dkga_loss(model, batch, vocabulary, smoothing)
