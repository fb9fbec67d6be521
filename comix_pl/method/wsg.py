"""Draw the matrix words that WSG switches, and list the English words that may replace them.

Weakly supervised generation (CoMix, section 3.2): the model builds its own mixed targets.

How a decoder chooses among WSG's candidates, given the target so far (Eq. 3 of CoMix).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Self

import torch
from torch import Tensor

from comix_pl.examples import Parallel
from comix_pl.method.dkga import Bilingual, Role, masked_matrix
from comix_pl.method.losses import WHOLE, DecoderTarget, MaskedTarget
from comix_pl.models.encoder import Encoder
from comix_pl.models.guidance import Guidance
from comix_pl.models.model import Model
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.source import pad
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.tokenizer import WordTokenizer
from comix_pl.text.mixing.mixers import Mixed, Mixer

PAST_END = -1


@dataclass
class Switches:
    """Sentences with words drawn to switch. A sentence's words are numbered matrix first.

    Attributes:
        candidate_ids: [batch, words, length + 1], each word's ids followed by `PAST_END`.
        candidates: [batch, words, words], the English words that may replace each matrix word.
        priors: Likewise, what is added to the model's log-probability for each.
        steps: The most decoder steps that can pass before every switch is decided.
    """

    examples: list[Parallel]
    mixer: Mixer
    text: Bilingual
    candidate_ids: Tensor
    candidates: Tensor
    priors: Tensor
    steps: int

    @classmethod
    def of(
        cls,
        tokenizer: WordTokenizer,
        examples: Sequence[Parallel],
        mixer: Mixer,
        drawn: Sequence[Sequence[bool]],
    ) -> Self:
        sentences = [tokenizer.words(e.matrix.words + e.english.words) for e in examples]
        count = max(map(len, sentences))
        width = max(len(word.ids) for words in sentences for word in words) + 1
        ids = torch.full((len(examples), count, width), PAST_END)
        candidates = torch.zeros(len(examples), count, count, dtype=torch.bool)
        priors, steps = torch.zeros(candidates.shape), 0
        for row, (example, words) in enumerate(zip(examples, sentences, strict=True)):
            block = pad([word.ids for word in words], PAST_END)
            ids[row, : block.size(0), : block.size(1)] = block
            longest = 0
            for position, offer in enumerate(mixer.offers(example)):
                options = [len(drawn[row]) + n for n in offer.priors if drawn[row][position]]
                longest += max(len(words[number].ids) for number in [position, *options])
                if options:
                    candidates[row, position, options] = True
                    priors[row, position, options] = torch.tensor([*offer.priors.values()])
                    steps = max(steps, longest + 1)
        if tokenizer.generative:
            text = Bilingual.of(tokenizer, examples, drawn)
        else:  # one guided mask for each word that has something to switch to
            open_to = candidates.any(-1).tolist()
            blanks = [row[: len(flags)] for row, flags in zip(open_to, drawn, strict=True)]
            text = Bilingual.of(tokenizer, examples, blanks, lambda _: tokenizer.blank)
        return cls(list(examples), mixer, text, ids, candidates, priors, steps)


def draw_switches(
    tokenizer: WordTokenizer,
    examples: Sequence[Parallel],
    mixer: Mixer,
    tau: float,
    random: Random,
    share: slice = WHOLE,
) -> Switches:
    """Switch each matrix word with probability tau x p(POS), and list what may replace it."""
    drawn = [mixer.drawn(e, tau, [random.random() for _ in e.matrix.words]) for e in examples]
    return Switches.of(tokenizer, examples[share], mixer, drawn[share])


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
) -> tuple[Bilingual, DecoderTarget | MaskedTarget]:
    """What to train on. An encoder gets as many masks as each replacement has pieces."""
    if tokenizer.generative:
        return batch.text, DecoderTarget.of(
            tokenizer, [tokenizer.words(mixed.words) for mixed in targets]
        )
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
