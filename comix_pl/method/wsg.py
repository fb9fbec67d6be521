"""WSG: weakly supervised generation (CoMix, section 3.2).

There is little code-mixed text to train on, so the model makes its targets itself. It reads a
matrix sentence x and its English translation, and copies x but for the words that are drawn to
switch. For each of those it picks a word of the translation:

    mein aour kapde karidunga  </s>  I will buy more clothes
                |                    ^                  ^
                +--------------------+------------------+    the candidates for a noun
    mein aour clothes karidunga                              the target

**The draw** says whether word i switches (Eq. 3; `draw_switches`). tau sets how much is mixed, and
p is the mixing rate of a part of speech (POS):

    M_i ~ Bernoulli(tau * p(POS of x_i))

**The candidates** V_i are the English words in the POS group of x_i (`Switches`).

**The target** y is built from left to right, with no gradient or dropout (Eq. 3; `build_targets`):

    y_i = argmax_{v in V_i} log P(v | y_<i, input) + prior_iv    if M_i = 1 and V_i is not empty
          x_i                                                    otherwise

The prior is 0 in the paper. An `AlignedMixer` takes it, and the candidates, from word alignment.
A word may have several pieces, and their number must not decide its rank. So a decoder compares
candidates at the first piece in which they differ (`_CandidateWalk`). An encoder has no y_<i: it
reads one mask in place of x_i, and compares their first pieces there (`_choose_at_masks`).

**The loss** is `dkga_loss`, with y as the sentence to restore (`training_pair`):

    an encoder-decoder writes all of it:            L = -mean_t log p(y_t | y_<t, input)
    an encoder fills in the replacements' pieces:   L = -mean_i log p(y_i | input)

`stages/wsg/module.py` trains with it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Self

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
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.text.mixing.mixers import Mixed, Mixer

PAST_END = -1  # stands for a piece after a word's last
# The devices on which decoding stops once every switch is decided. A GPU runs to the most steps
# that may be needed, since asking whether it is done would stall it.
EARLY_STOP_DEVICES = {"cpu"}
# "play" gives way to "player" only if the model would sooner go on than do anything else.
_LEAST_SCORE_TO_GO_ON = math.log(0.5)


@dataclass
class Switches:
    """A batch of sentence pairs, with the candidates of each matrix word that is drawn to switch.

    A pair's words are numbered through: first the matrix sentence's, and then the English one's.

    Attributes:
        text: The model's input, in which the words that switch are the guided ones.
        candidate_ids: [batch, words, pieces + 1], each word's ids followed by `PAST_END`.
        candidates: [batch, words, words], whether word j is in V_i.
        priors: [batch, words, words], what is added to the model's log-probability for each.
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
        """Encode sentence pairs, and list their candidates.

        Args:
            tokenizer: The model's.
            examples: The sentence pairs.
            mixer: Says which English words may replace each matrix word, and with what prior.
            drawn: For each pair, M_i for each matrix word.
        """
        sentences = [tokenizer.words(pair.matrix.words + pair.english.words) for pair in examples]
        candidate_ids = _ids_by_word(sentences)
        most_words = candidate_ids.size(1)
        candidates = torch.zeros(len(examples), most_words, most_words, dtype=torch.bool)
        priors = torch.zeros(candidates.shape)
        steps = 0
        for row, (example, words) in enumerate(zip(examples, sentences, strict=True)):
            first_english = len(drawn[row])
            most_pieces = 0  # that the target can have up to here
            for place, offer in enumerate(mixer.offers(example)):
                offered = offer.priors if drawn[row][place] else {}
                options = [first_english + english_place for english_place in offered]
                most_pieces += max(len(words[number].ids) for number in [place, *options])
                if options:
                    candidates[row, place, options] = True
                    priors[row, place, options] = torch.tensor(list(offered.values()))
                    steps = max(steps, most_pieces + 1)

        if tokenizer.generative:
            text = Bilingual.of(tokenizer, examples, drawn)
        else:  # one guided mask for each word that has something to switch to
            has_candidates = candidates.any(-1).tolist()
            blanks = [flags[: len(drawn[row])] for row, flags in enumerate(has_candidates)]
            text = Bilingual.of(tokenizer, examples, blanks, hide=lambda _: tokenizer.blank)
        return cls(list(examples), mixer, text, candidate_ids, candidates, priors, steps)


def _ids_by_word(sentences: Sequence[Sequence[Word]]) -> Tensor:
    """[batch, words, pieces + 1], padded with `PAST_END`, of which every word has at least one."""
    most_words = max(map(len, sentences))
    most_pieces = max(len(word.ids) for words in sentences for word in words)
    ids = torch.full((len(sentences), most_words, most_pieces + 1), PAST_END)
    for row, words in enumerate(sentences):
        sentence_ids = pad([word.ids for word in words], PAST_END)
        ids[row, : sentence_ids.size(0), : sentence_ids.size(1)] = sentence_ids
    return ids


def draw_switches(
    tokenizer: WordTokenizer,
    examples: Sequence[Parallel],
    mixer: Mixer,
    tau: float,
    random: Random,
    share: slice = WHOLE,
) -> Switches:
    """Draw M_i for each matrix word, and list what may replace the words that switch.

    Args:
        tokenizer: The model's.
        examples: All sentence pairs of the batch.
        mixer: Has p(POS), and offers the candidates.
        tau: The factor on p(POS).
        random: The source of the draws.
        share: The pairs that this process trains on.
    """
    drawn = []
    for example in examples:
        uniform_draws = [random.random() for _ in example.matrix.words]
        drawn.append(mixer.drawn(example, tau, uniform_draws))
    return Switches.of(tokenizer, examples[share], mixer, drawn[share])


def build_targets(
    model: Model,
    batch: Switches,
    guidance: Guidance | None,
    vocabulary: Vocabulary,
    use_once: bool = False,
) -> list[Mixed]:
    """Write each matrix sentence with the replacements that the model ranks first.

    The arguments are those of `choose_replacements`.
    """
    chosen = choose_replacements(model, batch, guidance, vocabulary, use_once)
    return list(map(batch.mixer.write, batch.examples, chosen))


@torch.no_grad()
def choose_replacements(
    model: Model, batch: Switches, guidance: Guidance | None, vocabulary: Vocabulary, use_once: bool
) -> list[dict[int, int]]:
    """Eq. 3: let the model pick a candidate for each word that switches. Dropout is off meanwhile.

    Args:
        model: One that `ranks_words`.
        batch: The sentence pairs, with their candidates.
        guidance: DKGA's, for `batch.text`.
        vocabulary: The tokens that the softmax is over.
        use_once: Whether an English word may replace at most one word of a sentence.

    Returns:
        For each pair, the English word's place by the place of the matrix word that it replaces.
    """
    was_training = model.training
    model.eval()
    try:
        if model.tokenizer.generative:
            assert isinstance(model, Seq2Seq)
            chosen = _choose_by_decoding(model, batch, guidance, vocabulary, use_once)
        else:
            assert isinstance(model, Encoder)
            chosen = _choose_at_masks(model, batch, guidance, vocabulary, use_once)
    finally:
        model.train(was_training)

    replacements = []
    for example, numbers in zip(batch.examples, chosen.tolist(), strict=True):
        first_english = len(example.matrix.words)
        replacements.append(
            {
                place: number - first_english
                for place, number in enumerate(numbers[:first_english])
                if number >= first_english
            }
        )
    return replacements


def training_pair(
    tokenizer: WordTokenizer, batch: Switches, targets: Sequence[Mixed]
) -> tuple[Bilingual, DecoderTarget | MaskedTarget]:
    """The input and the target to train on, given the sentences that `build_targets` wrote.

    An encoder gets a new input, with as many masks as each replacement has pieces.
    """
    if tokenizer.generative:
        sentences = [tokenizer.words(mixed.words) for mixed in targets]
        return batch.text, DecoderTarget.of(tokenizer, sentences)
    examples = [
        replace(example, matrix=mixed)
        for example, mixed in zip(batch.examples, targets, strict=True)
    ]
    return masked_matrix(tokenizer, examples, [mixed.switched for mixed in targets])


def ranks_words(model: Model) -> bool:
    """Whether the model can choose among candidates: it predicts words, and takes guidance."""
    return model.predicts_words and not model.lacks("guidance")


def _choose_at_masks(
    model: Encoder,
    batch: Switches,
    guidance: Guidance | None,
    vocabulary: Vocabulary,
    use_once: bool,
) -> Tensor:
    """Rank candidates by the MLM head's score for their first piece, so length plays no part.

    Returns:
        [batch, words], the number of the word that stands in each place.
    """
    is_mask = batch.text.roles == Role.GUIDED  # [batch, length]
    states = batch.text.source.encoded_by(model, guidance, wanted=is_mask)
    logits = model.word_logits(states, is_mask, vocabulary)  # [masks, columns]

    is_switching = batch.candidates.any(-1)  # [batch, words], true once for each mask
    row_of_mask = is_switching.nonzero()[:, 0]  # [masks]
    first_pieces = _columns(batch.candidate_ids[..., 0], vocabulary)  # [batch, words]
    scores = batch.priors.clone()  # [batch, words, words]
    scores[is_switching] += logits.float().gather(1, first_pieces[row_of_mask])

    numbers = torch.arange(scores.size(1), device=scores.device)
    chosen = numbers.repeat(len(scores), 1)
    is_unused = torch.ones_like(is_switching)
    for place in is_switching.any(0).nonzero()[:, 0].tolist():
        options = batch.candidates[:, place] & is_unused  # [batch, words]
        best = scores[:, place].where(options, -torch.inf).argmax(1)
        chosen[:, place] = best.where(options.any(1), place)
        if use_once:
            is_unused &= numbers != chosen[:, place, None]
    return chosen


def _choose_by_decoding(
    model: Seq2Seq,
    batch: Switches,
    guidance: Guidance | None,
    vocabulary: Vocabulary,
    use_once: bool,
) -> Tensor:
    """Decode greedily, held to the matrix sentence except where a word switches.

    Returns:
        [batch, words], the number of the word that stands in each place.
    """
    source = batch.text.source
    special_tokens = model.tokenizer.special_tokens
    walk = _CandidateWalk(batch, use_once)
    memory = model.encode(source.ids, source.attention_mask, guidance)
    ids = source.ids.new_tensor(special_tokens.target_prefix).repeat(len(source.ids), 1)
    cache = None
    for _ in range(batch.steps):
        output = model.decode(ids, memory, source.attention_mask, cache=cache)
        cache = output.cache
        logits = vocabulary.logits(output.last_hidden_state[:, -1])  # [batch, columns]
        pieces = walk.step(logits.float().log_softmax(-1), vocabulary)  # [batch]
        ids = pieces.where(pieces != PAST_END, special_tokens.pad)[:, None]
        if ids.device.type in EARLY_STOP_DEVICES and walk.is_done():
            break
    return walk.chosen


class _CandidateWalk:
    """Follows every sentence of a batch through its candidates, one piece a step.

    Candidates compete on the first piece in which they differ, and the winner's other pieces are
    then forced. Its length therefore plays no part: summed log-probabilities would favour short
    words, and averaged ones long words, whose later pieces are easy.

    Attributes:
        chosen: [batch, words], the number of the word that stands in each place.
        last_switch: [batch], the last place that has candidates, or -1.
        place: [batch], the place of the word that is being written.
        written: [batch], how many of its pieces are out.
        is_running: [batch, words], the options for that place that begin with those pieces.
        is_unused: [batch, words], the words that may still be chosen.
    """

    def __init__(self, batch: Switches, use_once: bool) -> None:
        self.batch = batch
        self.use_once = use_once
        size, words, _ = batch.candidate_ids.shape
        self.rows = torch.arange(size, device=batch.candidate_ids.device)
        self.numbers = torch.arange(words, device=batch.candidate_ids.device)
        self.chosen = self.numbers.repeat(size, 1)
        self.last_switch = self.numbers.where(batch.candidates.any(-1), -1).amax(1)
        self.place = torch.zeros_like(self.rows)
        self.written = torch.zeros_like(self.rows)
        self.is_unused = torch.ones_like(self.chosen, dtype=torch.bool)
        self.is_running = self._options()

    def is_done(self) -> bool:
        return bool((self.place > self.last_switch).all())

    def step(self, log_probabilities: Tensor, vocabulary: Vocabulary) -> Tensor:
        """Given the decoder's output, [batch, columns], return each sentence's next piece, [batch].

        A sentence whose switches are all decided gets `PAST_END`.
        """
        # End the word if an option is complete, and no longer option is likely enough.
        next_pieces, scores = self._next_pieces(log_probabilities, vocabulary)
        is_complete = self.is_running & (next_pieces == PAST_END)
        word_ends = is_complete.any(1) & (scores.amax(1) < _LEAST_SCORE_TO_GO_ON)
        winners = self._priors().where(is_complete, -torch.inf).argmax(1)
        self._end_word(word_ends, winners)

        # Write the best option's next piece, and drop the options that go on differently.
        next_pieces, scores = self._next_pieces(log_probabilities, vocabulary)
        best = (scores + self._priors()).argmax(1)
        pieces = next_pieces.where(self.is_running, PAST_END)[self.rows, best]
        self.is_running &= next_pieces == pieces[:, None]
        self.written += self.is_running.any(1)
        return pieces

    def _priors(self) -> Tensor:
        """[batch, words], each word's prior for the present place."""
        return self.batch.priors[self.rows, self.place]

    def _next_pieces(
        self, log_probabilities: Tensor, vocabulary: Vocabulary
    ) -> tuple[Tensor, Tensor]:
        """Each word's next piece, and its score or -inf if it is out. Both are [batch, words]."""
        pieces = self.batch.candidate_ids[self.rows, :, self.written]
        scores = log_probabilities.gather(1, _columns(pieces, vocabulary))
        can_go_on = self.is_running & (pieces != PAST_END)
        return pieces, scores.where(can_go_on, -torch.inf)

    def _end_word(self, word_ends: Tensor, winners: Tensor) -> None:
        """Where a word ends, keep its winner and go to the next place. Both tensors are [batch]."""
        ends_here = word_ends[:, None] & (self.numbers == self.place[:, None])
        self.chosen = torch.where(ends_here, winners[:, None], self.chosen)
        if self.use_once:
            has_won = word_ends[:, None] & (self.numbers == winners[:, None])
            self.is_unused &= ~has_won
        self.place += word_ends
        self.written.masked_fill_(word_ends, 0)
        self.is_running = torch.where(word_ends[:, None], self._options(), self.is_running)

    def _options(self) -> Tensor:
        """[batch, words], the present place's unused candidates, or else the matrix word itself.

        There are no options after a sentence's last switch.
        """
        candidates = self.batch.candidates[self.rows, self.place] & self.is_unused
        matrix_word = self.numbers == self.place[:, None]
        options = candidates.where(candidates.any(1, keepdim=True), matrix_word)
        return options & (self.place <= self.last_switch)[:, None]


def _columns(ids: Tensor, vocabulary: Vocabulary) -> Tensor:
    """Where `ids` stand among the logits. `PAST_END`, or an id with no column, gets a dummy."""
    return vocabulary.columns(ids.clamp(min=0)).clamp(min=0)
