"""Beam search that drops each sentence from the batch as soon as it is done.

It finds what stock `generate` finds. But that one decodes a whole batch until its last sentence
ends, so that a single runaway output costs minutes on a CPU.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import NoRepeatNGramLogitsProcessor

from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.vocabulary import WholeVocabulary


class _Member:
    """One model's memory of the sources, and its cache, with a row per beam."""

    def __init__(self, model: Seq2Seq, ids: Tensor, attention_mask: Tensor) -> None:
        self.model, self.attention_mask = model, attention_mask
        self.memory = model.encode(ids, attention_mask)
        self.cache: Any = None

    def logits(self, fresh: Tensor) -> Tensor:
        output = self.model.decode(fresh, self.memory, self.attention_mask, cache=self.cache)
        self.cache = output.cache
        return WholeVocabulary(self.model.net).logits(output.last_hidden_state[:, -1])

    def follow(self, origins: Tensor, same_sentences: bool) -> None:
        self.cache.self_attention_cache.reorder_cache(origins)
        if not same_sentences:
            self.cache.cross_attention_cache.reorder_cache(origins)
            self.memory = type(self.memory)(**{k: v[origins] for k, v in self.memory.items()})
            self.attention_mask = self.attention_mask[origins]


@torch.no_grad()
def beam_search(
    readers: Sequence[tuple[Seq2Seq, Tensor, Tensor]], limits: Sequence[int], beams: int
) -> list[list[int]]:
    """The best target for each source, which is made to end once it has its limit of tokens.

    A reader is a model with its input ids and their mask. Several readers' logits are averaged.
    """
    model, ids, _ = readers[0]
    frame, settings = model.tokenizer.special_tokens, model.net.generation_config
    penalty = 1.0 if settings.length_penalty is None else settings.length_penalty
    members = [_Member(*reader) for reader in readers]

    finished: list[list[tuple[float, list[int]]]] = [[] for _ in limits]
    active = list(range(len(limits)))  # the sentences still in the batch
    # A row per beam. A sentence has one at first, and `beams` adjacent ones from then on.
    targets = fresh = ids.new_tensor(frame.target_prefix).repeat(len(active), 1)
    scores = torch.zeros(len(active), device=ids.device)
    while active:
        length, width = targets.size(1), len(targets) // len(active)
        steps = torch.stack([member.logits(fresh) for member in members]).mean(0).log_softmax(-1)
        if size := settings.no_repeat_ngram_size:
            steps = NoRepeatNGramLogitsProcessor(size)(targets, steps)
        totals = (steps + scores[:, None]).unflatten(0, (len(active), width))
        for row, sentence in enumerate(active):
            if length >= limits[sentence]:
                totals[row, :, : frame.end] = totals[row, :, frame.end + 1 :] = -torch.inf

        # Twice the beams, so that enough of them go on even if every beam could end here.
        best, places = totals.flatten(1).topk(2 * beams)
        kept, going = [], []
        for row, (sentence, values, cells) in enumerate(
            zip(active, best.tolist(), places.tolist(), strict=True)
        ):
            ended, running = finished[sentence], []
            for rank, (value, cell) in enumerate(zip(values, cells, strict=True)):
                beam, token = divmod(cell, steps.size(1))
                if token != frame.end:
                    running.append((row * width + beam, token, value))
                elif rank < beams:
                    ended.append((value / length**penalty, targets[row * width + beam].tolist()))
            ended[:] = sorted(ended, key=lambda entry: -entry[0])[:beams]
            hopeful = len(ended) < beams or running[0][2] / length**penalty > ended[-1][0]
            if hopeful and length < limits[sentence]:
                kept.append(sentence)
                going += running[:beams]
        if not kept:
            break

        origins, tokens, scores = (
            torch.tensor(c, device=ids.device) for c in zip(*going, strict=True)
        )
        for member in members:
            member.follow(origins, same_sentences=kept == active and width == beams)
        active, fresh = kept, tokens[:, None]
        targets = torch.cat([targets[origins], fresh], 1)
    return [[*ended[0][1], frame.end] for ended in finished]
