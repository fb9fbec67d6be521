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

_MASK_RATE = 0.4


@torch.no_grad()
def _logits(
    model: Seq2Seq, text: Bilingual, guidance: GuidedAttention | None
) -> tuple[Tensor, Tensor]:
    """Decode the matrix sentences, with the right pieces before each piece.

    Returns:
        The logits, [examples, pieces, vocabulary], and the right pieces, [examples, pieces].
    """
    tokenizer = model.tokenizer
    sentences = [tokenizer.words(example.matrix.words) for example in text.examples]
    target = DecoderTarget.of(tokenizer, sentences)
    memory = text.source.encoded_by(model, guidance)
    states = model.decode(target.inputs, memory, text.source.attention_mask).last_hidden_state
    start = len(tokenizer.special_tokens.target_prefix) - 1
    return WholeVocabulary(model.net).logits(states[:, start:]), target.labels[:, start:]


def slots(model: Seq2Seq, examples: Sequence[Parallel], mode: Mode | None) -> dict[str, float]:
    """The shares of the slots where the English noun is written, and where the slot is skipped."""
    tokenizer = model.tokenizer
    matrix_nouns = [example.matrix.tags.index("NOUN") for example in examples]
    english_nouns = torch.tensor([example.english.tags.index("NOUN") for example in examples])
    masks = []
    slot_starts = []
    slot_ends = []
    for example, noun in zip(examples, matrix_nouns, strict=True):
        words = example.matrix.words
        masks.append([place == noun for place in range(len(words))])
        slot_starts.append(len(ids_of(tokenizer.words(words[:noun]))))
        slot_ends.append(len(ids_of(tokenizer.words(words[: noun + 1]))))

    text = Bilingual.of(tokenizer, examples, masks, lambda _: tokenizer.blank)
    is_noun = (text.roles == Role.ENGLISH) & (text.places == english_nouns[:, None])
    is_first_piece = is_noun & (is_noun.cumsum(1) == 1)
    guide = ((text.roles == Role.GUIDED)[:, :, None] & is_first_piece[:, None]).float().log()
    logits, labels = _logits(model, text, GuidedAttention(guide, mode) if mode else None)

    rows = torch.arange(len(examples))
    written = logits[rows, slot_starts].argmax(-1)
    outcomes = {
        "writes it": written == text.source.ids[is_first_piece],
        "skips": written == labels[rows, slot_ends],
    }
    return {name: 100 * float(happened.float().mean()) for name, happened in outcomes.items()}


def masked_loss(model: Seq2Seq, examples: Sequence[Parallel], guide: Guide) -> float:
    """The cross-entropy at the masked words, which are the same for every guide."""
    random = Random(0)
    masks = [draw_masks(len(example.matrix.words), _MASK_RATE, random) for example in examples]
    text = Bilingual.of(model.tokenizer, examples, masks, model.tokenizer.masked)
    logits, labels = _logits(model, text, guide(text))
    start = len(model.tokenizer.special_tokens.source_prefix)
    rows, places = (text.roles[:, start:] == Role.GUIDED).nonzero().T
    return float(functional.cross_entropy(logits[rows, places], labels[rows, places]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbone", default="facebook/bart-base")
    parser.add_argument("--pairs", type=int, default=48)
    options = figures.parse(parser)
    pair = load_pair("hi-en")
    inputs = Inputs(pair, flags.store(options), data="sample", parallel=["sample"])
    corpus = PreparedCorpus.open(inputs.preparations[0].run())
    pairs = [corpus[number] for number in range(len(corpus))]
    with_nouns = [
        example
        for example in pairs
        if "NOUN" in example.matrix.tags and "NOUN" in example.english.tags
    ]
    examples = with_nouns[: options.pairs]
    model = cast(Seq2Seq, open_model(options.backbone, writes=True, languages=pair.languages))
    alignment = MixingResources(inputs, pairs, dictionary=None).alignment

    unguided = masked_loss(model, examples, Guide(pair, "none", "two_step"))
    rows = {"none": slots(model, examples, None) | {"hard": unguided, "align": unguided}}
    for mode in get_args(Mode):
        if mode == "mask":
            continue
        rows[mode] = slots(model, examples, mode)
        for guide in Guide(pair, "hard", mode), Guide(pair, "align", mode):
            guide.learn(alignment)
            rows[mode][guide.kind] = masked_loss(model, examples, guide)
    figures.publish(options, rows, digits=2)


if __name__ == "__main__":
    main()
