"""What a guide does to an encoder-decoder before any training, on the sample's parallel text.

One noun of each matrix sentence is masked, and guided to one English noun. At that slot, does the
decoder write the English word, or skip to the next word? And with the real guides, what is the
loss on the masked words?

Usage: python -m benchmarks.guidance [--backbone NAME] [--pairs 48]
"""

import argparse
from collections.abc import Sequence
from random import Random
from typing import cast, get_args

import torch
from torch import Tensor
from torch.nn import functional

from benchmarks import figures
from comix_pl.cli import flags
from comix_pl.data.annotate.corpus import PreparedCorpus
from comix_pl.data.inputs import Inputs
from comix_pl.data.mixing_resources import MixingResources
from comix_pl.examples import Parallel
from comix_pl.method.dkga import Bilingual, Guide, GuidedAttention, Mode, Role, draw_masks
from comix_pl.method.losses import DecoderTarget
from comix_pl.models.opening import open_model
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.vocabulary import WholeVocabulary
from comix_pl.prediction.tokenizer import ids_of
from comix_pl.text.pairs import load_pair


@torch.no_grad()
def _logits(
    model: Seq2Seq, text: Bilingual, guidance: GuidedAttention | None
) -> tuple[Tensor, Tensor]:
    """For each piece of the matrix sentences, given the right ones before it; and those pieces."""
    tokenizer = model.tokenizer
    target = DecoderTarget.of(tokenizer, [tokenizer.words(e.matrix.words) for e in text.examples])
    memory = text.source.encoded_by(model, guidance)
    states = model.decode(target.inputs, memory, text.source.attention_mask).last_hidden_state
    given = len(tokenizer.special_tokens.target_prefix) - 1
    return WholeVocabulary(model.net).logits(states[:, given:]), target.labels[:, given:]


def slots(model: Seq2Seq, examples: Sequence[Parallel], mode: Mode | None) -> dict[str, float]:
    """The shares of the slots where the English noun is written, and where the slot is skipped."""
    tokenizer, rows = model.tokenizer, torch.arange(len(examples))
    nouns = [(e.matrix.tags.index("NOUN"), e.english.tags.index("NOUN")) for e in examples]
    masks = [
        [n == own for n in range(len(e.matrix.words))]
        for e, (own, _) in zip(examples, nouns, strict=True)
    ]
    text = Bilingual.of(tokenizer, examples, masks, lambda _: tokenizer.blank)
    is_noun = (text.roles == Role.ENGLISH) & (text.places == torch.tensor(nouns)[:, 1:])
    first = is_noun & (is_noun.cumsum(1) == 1)
    guide = ((text.roles == Role.GUIDED)[:, :, None] & first[:, None]).float().log()
    logits, labels = _logits(model, text, GuidedAttention(guide, mode) if mode else None)
    before, after = (
        [
            len(ids_of(tokenizer.words(e.matrix.words[: n + more])))
            for e, (n, _) in zip(examples, nouns, strict=True)
        ]
        for more in (0, 1)
    )
    written = logits[rows, before].argmax(-1)
    found = {
        "writes it": written == text.source.ids[first],
        "skips": written == labels[rows, after],
    }
    return {name: 100 * float(own.float().mean()) for name, own in found.items()}


def masked_loss(model: Seq2Seq, examples: Sequence[Parallel], guide: Guide) -> float:
    random = Random(0)
    masks = [draw_masks(len(example.matrix.words), 0.4, random) for example in examples]
    text = Bilingual.of(model.tokenizer, examples, masks, model.tokenizer.masked)
    logits, labels = _logits(model, text, guide(text))
    start = len(model.tokenizer.special_tokens.source_prefix)
    rows, places = (text.roles[:, start:] == Role.GUIDED).nonzero().T
    return float(functional.cross_entropy(logits[rows, places], labels[rows, places]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbone", default="facebook/bart-base")
    parser.add_argument("--pairs", type=int, default=48)
    options, pair = figures.parse(parser), load_pair("hi-en")
    inputs = Inputs(pair, flags.store(options), "sample", ["sample"])
    corpus = PreparedCorpus.open(inputs.preparations[0].run())
    every = [corpus[number] for number in range(len(corpus))]
    examples = [e for e in every if "NOUN" in e.matrix.tags and "NOUN" in e.english.tags]
    examples, model = (
        examples[: options.pairs],
        cast(Seq2Seq, open_model(options.backbone, True, pair.languages)),
    )
    alignment = MixingResources(inputs, every, None, None).alignment
    unguided = masked_loss(model, examples, Guide(pair, "none", "two_step"))
    rows = {"none": slots(model, examples, None) | dict.fromkeys(["hard", "align"], unguided)}
    for mode in (mode for mode in get_args(Mode) if mode != "mask"):
        rows[mode] = slots(model, examples, mode)
        for guide in Guide(pair, "hard", mode), Guide(pair, "align", mode):
            guide.learn(alignment)
            rows[mode][guide.kind] = masked_loss(model, examples, guide)
    figures.publish(options, rows, digits=2)


if __name__ == "__main__":
    main()
