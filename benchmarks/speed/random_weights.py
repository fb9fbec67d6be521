"""A backbone of IndicBART's size that needs no download."""

import json
from importlib.resources import files
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer

INDICBART = {"pieces": 64_014, "width": 1024, "layers": 6}


def random_backbone(folder: Path, pieces: int, width: int, layers: int) -> str:
    """Write an untrained BART into `folder`, with `layers` on each side, and return its path.

    Its tokenizer is learned from the sample, and filled up to `pieces` with ones that no text has.
    """
    text = (files("comix_sample") / "translation" / "train.tsv").read_text("utf-8")
    learner = ByteLevelBPETokenizer(add_prefix_space=True)
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    learner.train_from_iterator(
        text.splitlines(), pieces, special_tokens=specials, show_progress=False
    )
    learner.save_model(str(folder))
    vocabulary = learner.get_vocab()
    vocabulary |= {f"unused{number}": number for number in range(len(vocabulary), pieces)}
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    BartTokenizer.from_pretrained(folder).save_pretrained(folder)
    stack = {"layers": layers, "attention_heads": max(width // 64, 1), "ffn_dim": 4 * width}
    sizes = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in stack.items()}
    torch.manual_seed(0)
    config = BartConfig(vocab_size=pieces, d_model=width, **sizes)
    BartForConditionalGeneration(config).save_pretrained(folder)
    return str(folder)
