"""Weakly supervised generation (CoMix, section 3.2): the model builds its own mixed targets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from comix_pl.models.encoder import Encoder
from comix_pl.models.guidance import Guidance
from comix_pl.models.model import Model
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.objectives.batches import Targets
from comix_pl.objectives.denoising import masked_matrix
from comix_pl.objectives.guides import Bilingual, Role
from comix_pl.objectives.switches import Switches
from comix_pl.objectives.targets import Target
from comix_pl.objectives.walk import choose_by_decoding
from comix_pl.prediction.tokenizer import WordTokenizer
from comix_pl.text.mixing.mixers import Mixed


def ranks_words(model: Model) -> bool:
    return model.predicts_words and not model.lacks("guidance")


def build_targets(
    model: Any,
    batch: Switches,
    guidance: Guidance | None,
    vocabulary: Vocabulary,
    use_once: bool = False,
) -> list[Mixed]:
    """Each matrix sentence with the replacements that the model ranks first."""
    chosen = choose_replacements(model, batch, guidance, vocabulary, use_once)
    return list(map(batch.mixer.write, batch.examples, chosen))


@torch.no_grad()
def choose_replacements(
    model: Any, batch: Switches, guidance: Guidance | None, vocabulary: Vocabulary, use_once: bool
) -> list[dict[int, int]]:
    """For each sentence, the English word's place by the matrix word's. There is no dropout."""
    choose = choose_by_decoding if model.tokenizer.generative else _choose_at_masks
    was_training = model.training
    model.eval()
    try:
        chosen = choose(model, batch, guidance, vocabulary, use_once)
    finally:
        model.train(was_training)
    counts = (len(example.matrix.words) for example in batch.examples)
    return [
        {place: number - count for place, number in enumerate(row[:count]) if number >= count}
        for row, count in zip(chosen.tolist(), counts, strict=True)
    ]


def training_pair(
    tokenizer: WordTokenizer, batch: Switches, targets: Sequence[Mixed]
) -> tuple[Bilingual, Targets]:
    """What to train on. An encoder gets as many masks as each replacement has pieces."""
    if tokenizer.generative:
        return batch.text, Target.of(tokenizer, [tokenizer.words(mixed.words) for mixed in targets])
    examples = [
        replace(example, matrix=mixed)
        for example, mixed in zip(batch.examples, targets, strict=True)
    ]
    return masked_matrix(tokenizer, examples, [mixed.switched for mixed in targets])


def _choose_at_masks(
    model: Encoder,
    batch: Switches,
    guidance: Guidance | None,
    vocabulary: Vocabulary,
    use_once: bool,
) -> Tensor:
    """Rank candidates by the MLM head's score for their first piece, so length plays no part."""
    source = batch.text.source
    masks = batch.text.roles == Role.GUIDED
    logits = model.word_logits(source.encoded_by(model, guidance, masks), masks, vocabulary)
    switching = batch.candidates.any(-1)
    firsts = vocabulary.columns(batch.candidate_ids[..., 0].clamp(min=0)).clamp(min=0)
    ranks = batch.priors.clone()
    ranks[switching] += logits.float().gather(1, firsts[switching.nonzero()[:, 0]])

    numbers = torch.arange(ranks.size(1), device=ranks.device)
    chosen, unused = numbers.repeat(len(ranks), 1), torch.ones_like(switching)
    for position in switching.any(0).nonzero()[:, 0].tolist():
        options = batch.candidates[:, position] & unused
        best = ranks[:, position].where(options, -torch.inf).argmax(1)
        chosen[:, position] = best.where(options.any(1), position)
        if use_once:
            unused &= numbers != chosen[:, position, None]
    return chosen
