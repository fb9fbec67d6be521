"""How a decoder chooses among WSG's candidates, given the target so far (Eq. 3 of CoMix)."""

import math

import torch
from torch import Tensor

from comix_pl.models.guidance import Guidance
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.objectives.switches import PAST_END, Switches

# A GPU runs to the most steps that may be needed, since asking whether it is done would stall it.
FREE_TO_ASK = {"cpu"}


def choose_by_decoding(
    model: Seq2Seq,
    batch: Switches,
    guidance: Guidance | None,
    vocabulary: Vocabulary,
    use_once: bool,
) -> Tensor:
    """Decode greedily, held to the matrix sentence except where a word switches."""
    source, walk = batch.text.source, _Walk(batch, use_once)
    memory = model.encode(source.ids, source.attention_mask, guidance)
    ids = source.ids.new_tensor(model.tokenizer.special_tokens.target_prefix).repeat(
        len(source.ids), 1
    )
    cache = None
    for _ in range(batch.steps):
        output = model.decode(ids, memory, source.attention_mask, cache=cache)
        scores = vocabulary.logits(output.last_hidden_state[:, -1]).float().log_softmax(-1)
        ids, cache = walk.step(scores, vocabulary)[:, None], output.cache
        ids = ids.where(ids != PAST_END, model.tokenizer.special_tokens.pad)
        if ids.device.type in FREE_TO_ASK and walk.decided():
            break
    return walk.chosen


class _Walk:
    """Follows every sentence of a batch through its candidates, one piece a step.

    Candidates compete on the first piece in which they differ, and the winner's other pieces are
    then forced. Its length therefore plays no part: summed log-probabilities would favour short
    words, and averaged ones long words, whose later pieces are easy.
    """

    def __init__(self, batch: Switches, use_once: bool) -> None:
        self.batch, self.use_once = batch, use_once
        size, words, _ = batch.candidate_ids.shape
        self.rows = torch.arange(size, device=batch.candidate_ids.device)
        self.numbers = torch.arange(words, device=batch.candidate_ids.device)
        self.chosen = self.numbers.repeat(size, 1)
        self.last_switch = self.numbers.where(batch.candidates.any(-1), -1).amax(1)
        self.position = torch.zeros_like(self.rows)  # the matrix word being written
        self.depth = torch.zeros_like(self.rows)  # how many of its pieces are out
        self.unused = torch.ones_like(self.chosen, dtype=torch.bool)
        self.alive = self._options()

    def decided(self) -> bool:
        return bool((self.position > self.last_switch).all())

    def step(self, scores: Tensor, vocabulary: Vocabulary) -> Tensor:
        """Given log-probabilities, [batch, columns], return each sentence's next piece."""
        upcoming, ranks = self._upcoming(scores, vocabulary)
        complete = self.alive & (upcoming == PAST_END)
        # "play" gives way to "player" only if the model would sooner go on than do anything else.
        ends = complete.any(1) & (ranks.amax(1) < math.log(0.5))
        self._end_word(ends, self._priors.where(complete, -torch.inf).argmax(1))

        upcoming, ranks = self._upcoming(scores, vocabulary)
        piece = upcoming.where(self.alive, PAST_END)[self.rows, (ranks + self._priors).argmax(1)]
        self.alive &= upcoming == piece[:, None]
        self.depth += self.alive.any(1)
        return piece

    @property
    def _priors(self) -> Tensor:
        return self.batch.priors[self.rows, self.position]

    def _upcoming(self, scores: Tensor, vocabulary: Vocabulary) -> tuple[Tensor, Tensor]:
        """Each word's next piece, and its score if the word is still in the running."""
        upcoming = self.batch.candidate_ids[self.rows, :, self.depth]
        ranks = scores.gather(1, vocabulary.columns(upcoming.clamp(min=0)).clamp(min=0))
        return upcoming, ranks.where(self.alive & (upcoming != PAST_END), -torch.inf)

    def _end_word(self, ends: Tensor, winner: Tensor) -> None:
        here = ends[:, None] & (self.numbers == self.position[:, None])
        self.chosen = torch.where(here, winner[:, None], self.chosen)
        if self.use_once:
            self.unused &= ~(ends[:, None] & (self.numbers == winner[:, None]))
        self.position += ends
        self.depth *= ~ends
        self.alive = torch.where(ends[:, None], self._options(), self.alive)

    def _options(self) -> Tensor:
        """The candidates here, else the matrix word itself; nothing after the last switch."""
        options = self.batch.candidates[self.rows, self.position] & self.unused
        itself = self.numbers == self.position[:, None]
        options = options.where(options.any(1, keepdim=True), itself)
        return options & (self.position <= self.last_switch)[:, None]
