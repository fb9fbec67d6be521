"""Weakly supervised generation (CoMix, section 3.2): the model builds its own mixed targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor

from comix_pl.examples import Parallel
from comix_pl.models.codec import Codec
from comix_pl.models.guidance import Guidance
from comix_pl.models.seq2seq import Seq2Seq
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.tasks.guides import Bilingual
from comix_pl.tasks.seq2seq import pad
from comix_pl.text.pairs import Pair

CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})
_PAST_END = -1


@dataclass
class Switches:
    """Sentences with words drawn to switch. A sentence's words are numbered matrix first.

    Attributes:
        pieces: [batch, words, pieces + 1], each word's ids followed by `_PAST_END`.
        candidates: [batch, words, words], the English words that may replace each matrix word.
        steps: The most decoder steps that can pass before every switch is decided.
    """

    examples: list[Parallel]
    text: Bilingual
    pieces: Tensor
    candidates: Tensor
    steps: int


@dataclass(frozen=True)
class Mixed:
    """A built target: its words, and which of them are English replacements."""

    words: tuple[str, ...]
    switched: tuple[bool, ...]


def draw_switches(
    codec: Codec,
    examples: Sequence[Parallel],
    pair: Pair,
    tau: float,
    content_only: bool,
    random: Random,
) -> Switches:
    """Switch each matrix word with probability tau x p(POS), and list what may replace it."""
    drawn = [
        [random.random() < tau * pair.mixing_rates.get(tag, 0) for tag in example.matrix.tags]
        for example in examples
    ]
    sentences = [codec.words(e.matrix.words + e.english.words) for e in examples]
    count = max(map(len, sentences))
    width = max(len(word.pieces) for words in sentences for word in words) + 1
    pieces = torch.full((len(examples), count, width), _PAST_END)
    candidates = torch.zeros(len(examples), count, count, dtype=torch.bool)
    steps = 0
    for row, (example, words) in enumerate(zip(examples, sentences, strict=True)):
        block = pad([word.pieces for word in words], _PAST_END)
        pieces[row, : block.size(0), : block.size(1)] = block
        longest = 0
        for position, tag in enumerate(example.matrix.tags):
            tags = set(pair.group_of(tag) if drawn[row][position] else ())
            tags = tags & CONTENT_TAGS if content_only else tags
            english = enumerate(example.english.tags, len(example.matrix.tags))
            options = [number for number, other in english if other in tags]
            candidates[row, position, options] = True
            longest += max(len(words[number].pieces) for number in [position, *options])
            steps = max(steps, longest + 1 if options else 0)
    text = Bilingual.of(codec, examples, drawn, mask=False)
    return Switches(list(examples), text, pieces, candidates, steps)


@torch.no_grad()
def build_targets(
    model: Seq2Seq,
    batch: Switches,
    guidance: Guidance | None,
    vocabulary: Vocabulary,
    use_once: bool = False,
) -> list[Mixed]:
    """Decode greedily, held to the matrix sentence except where a word switches (Eq. 3)."""
    source = batch.text.source
    walk = _Walk(batch, use_once)
    was_training = model.training
    model.eval()
    try:
        memory = model.encode(source.ids, source.present, guidance)
        ids = source.ids.new_tensor(model.codec.frame.target_prefix).repeat(len(source.ids), 1)
        cache = None
        for _ in range(batch.steps):
            output = model.decode(ids, memory, source.present, cache=cache)
            scores = vocabulary.logits(output.last_hidden_state[:, -1]).float().log_softmax(-1)
            ids, cache = walk.step(scores, vocabulary)[:, None], output.cache
            ids = ids.where(ids != _PAST_END, model.codec.frame.pad)
            if walk.decided():
                break
    finally:
        model.train(was_training)
    return [_mixed(*pair) for pair in zip(batch.examples, walk.chosen.tolist(), strict=True)]


def _mixed(example: Parallel, chosen: list[int]) -> Mixed:
    words, count = example.matrix.words + example.english.words, len(example.matrix.words)
    return Mixed(tuple(words[n] for n in chosen[:count]), tuple(n >= count for n in chosen[:count]))


class _Walk:
    """Follows every sentence of a batch through its candidates, one piece a step.

    Candidates compete on the first piece in which they differ, and the winner's other pieces are
    then forced. Its length therefore plays no part: summed log-probabilities would favour short
    words, and averaged ones long words, whose later pieces are easy.
    """

    def __init__(self, batch: Switches, use_once: bool) -> None:
        self.batch, self.use_once = batch, use_once
        size, words, _ = batch.pieces.shape
        self.rows = torch.arange(size, device=batch.pieces.device)
        self.numbers = torch.arange(words, device=batch.pieces.device)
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
        complete = self.alive & (upcoming == _PAST_END)
        # "play" gives way to "player" only if the model would sooner go on than do anything else.
        ends = complete.any(1) & (ranks.amax(1) < math.log(0.5))
        self._end_word(ends, complete.int().argmax(1))

        upcoming, ranks = self._upcoming(scores, vocabulary)
        piece = upcoming.where(self.alive, _PAST_END)[self.rows, ranks.argmax(1)]
        self.alive &= upcoming == piece[:, None]
        self.depth += self.alive.any(1)
        return piece

    def _upcoming(self, scores: Tensor, vocabulary: Vocabulary) -> tuple[Tensor, Tensor]:
        """Each word's next piece, and its score if the word is still in the running."""
        upcoming = self.batch.pieces[self.rows, :, self.depth]
        ranks = scores.gather(1, vocabulary.columns(upcoming.clamp(min=0)).clamp(min=0))
        return upcoming, ranks.where(self.alive & (upcoming != _PAST_END), -torch.inf)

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
