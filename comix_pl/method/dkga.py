"""DKGA: domain knowledge guided attention (CoMix, section 3.1).

People who mix languages mostly replace a word with one of the same part of speech (POS). DKGA
teaches a model that habit from parallel text, and adds no parameters. The encoder reads a matrix
sentence with some words masked, a separator, and the English translation:

    mein aour <mask> karidunga  </s>  I will buy more clothes
                 |                    ^                  ^
                 +--------------------+------------------+    "kapde" is a noun

**The guide** f says which English tokens j a masked token i may look at (Eq. 2; `Guide`):

    f_ij = 0      if the tags of i and j are in the same POS group
           -inf   otherwise

To the letter, Eq. 2 restricts every matrix token so, and lets an English token see only itself. We
do that in the mode `mask` alone. A soft guide has f_ij = log P(tag of j | tag of i) (section 7).

**Guided attention** adds the guide to the attention scores (Eq. 1; `GuidedAttention`):

    a_ij = softmax_j(q_i . k_j / sqrt(d) + f_ij)

Eq. 1 has f inside the division by sqrt(d). That makes no difference to 0 and -inf, but it would
flatten a soft guide. The paper uses these weights in two ways. In Eq. 1 they are the layer's
self-attention. In Fig. 15, a masked token first becomes sum_j a_ij x_j, with a averaged over the
heads, and ordinary self-attention runs on the result.

**The loss** is that of restoring the matrix sentence y from this input x (`dkga_loss`):

    an encoder-decoder writes all of it:     L = -mean_t log p(y_t | y_<t, x)
    an encoder fills in the masked pieces:   L = -mean_i log p(y_i | x)

`stages/dkga/module.py` trains with it, with label smoothing. `losses.py` has the arithmetic.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from random import Random
from typing import Literal, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from comix_pl.errors import choose
from comix_pl.examples import UPOS, Parallel
from comix_pl.method.losses import (
    WHOLE,
    Batch,
    DecoderTarget,
    LossOutput,
    MaskedTarget,
    decoder_loss,
    masked_word_loss,
)
from comix_pl.models.encoder import Encoder
from comix_pl.models.generator import Generator
from comix_pl.models.guidance import AttentionInputs
from comix_pl.models.model import Model
from comix_pl.models.source import Source, moved, pad
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.text.mixing.alignment import Alignment
from comix_pl.text.pairs import Pair
from comix_pl.types import JsonObject

GuideKind = Literal["hard", "soft", "learned", "align", "none"]
Mode = Literal["two_step", "embeddings", "added", "mask"]
Transitions = Mapping[str, Mapping[str, float]]  # a weight by matrix tag, and then by English tag
TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}
# The share of translated words that keep their POS group, as CoMix measured it (section 7).
SAME_GROUP = 0.886
# What a word of the same group weighs beside an aligned one, so that no word is left unguided.
UNALIGNED = 0.01


def dkga_loss(
    model: Model, batch: Batch, vocabulary: Vocabulary, smoothing: float = 0.0
) -> LossOutput:
    """The loss of restoring a masked sentence, under the batch's guidance if it has any.

    Args:
        model: An encoder-decoder, or an encoder.
        batch: The masked sentences, with a target as `masked_matrix` makes it.
        vocabulary: The tokens that the softmax is over.
        smoothing: The share of each label that is spread over all tokens.
    """
    if isinstance(model, Generator):
        return decoder_loss(model, batch, vocabulary, smoothing)
    assert isinstance(model, Encoder)
    return masked_word_loss(model, batch, vocabulary, smoothing)


@dataclass
class GuidedAttention:
    """Eq. 1, for one batch. An encoder calls it as its `Guidance`.

    Attributes:
        guide: [batch, length, length], f_ij. A row that is -inf throughout is not guided.
        mode: Where it acts.
            `two_step` mixes English into guided tokens in every layer, as in Fig. 15.
            `embeddings` mixes once, before positions are added.
            `added` does so too, and keeps the token's own embedding beside the mix.
            `mask` restricts self-attention itself, as in Eq. 1.
    """

    guide: Tensor
    mode: Mode

    def weights(self, queries: Tensor, keys: Tensor) -> Tensor:
        """a_ij, [batch, length, length], averaged over the heads. Unguided rows mean nothing.

        `queries` and `keys` are [batch, heads, length, head width].
        """
        guide, is_guided = self._cut_to(keys.size(2))
        scores = queries @ keys.transpose(-1, -2) / math.sqrt(keys.size(-1))
        return (scores + guide.where(is_guided, 0)[:, None]).softmax(-1).mean(1)

    def steer(self, inputs: AttentionInputs, scaling: float | None = None) -> AttentionInputs:
        """Guide one layer's self-attention, whose own factor for its scores is `scaling`.

        In `two_step`, a guided x_i becomes sum_j a_ij x_j. The layer's projections are affine and
        each row of a sums to one, so mixing its queries, keys and values is mixing its input.
        """
        queries, keys, values, mask = inputs
        length, width = keys.shape[2:]
        if self.mode == "mask":
            return inputs._replace(mask=self.additive_mask(length))

        scaled = queries if scaling is None else queries * (scaling * math.sqrt(width))
        weights = self.weights(scaled, keys)
        _, is_guided = self._cut_to(length)

        def mix(states: Tensor) -> Tensor:
            mixed = torch.einsum("bij,bhjd->bhid", weights, states)
            return torch.where(is_guided[:, None], mixed, states)

        return AttentionInputs(mix(queries), mix(keys), mix(values), mask)

    @property
    def acts_on_embeddings(self) -> bool:
        return self.mode in ("embeddings", "added")

    def embed(self, embeddings: Tensor) -> Tensor:
        """Give sum_j a_ij x_j to each guided word embedding, of [batch, length, width].

        A layer's input has its position in it, so after `two_step` a decoder takes the mix for the
        English word in its own place, and skips the slot. A word embedding has no position.
        """
        _, is_guided = self._cut_to(embeddings.size(1))
        one_head = embeddings[:, None]
        mixed = self.weights(one_head, one_head) @ embeddings
        if self.mode == "added":
            mixed = mixed + embeddings
        return torch.where(is_guided, mixed, embeddings)

    def additive_mask(self, length: int) -> Tensor:
        """[batch, 1, length, length]. A row with no key sees only itself."""
        guide, is_guided = self._cut_to(length)
        only_itself = torch.eye(length, device=guide.device).log()
        mask = guide.where(is_guided, only_itself)
        return mask.clamp(min=torch.finfo(guide.dtype).min)[:, None]

    def _cut_to(self, length: int) -> tuple[Tensor, Tensor]:
        """The guide for the text channel's tokens, and [batch, length, 1]: which are guided."""
        guide = self.guide[:, :length, :length]
        return guide, guide.isfinite().any(-1, keepdim=True)


class Guide(nn.Module):
    """Eq. 2 and its variants: makes f for a batch, from a table of matrix tag by English tag.

    Args:
        pair: The languages, with their POS groups.
        kind: `hard` is Eq. 2. `soft` has log-probabilities of tags, which `learned` counts from
            word alignment. `align` adds each two words' alignment. `none` is the control.
        mode: Where the guide acts; see `GuidedAttention`.
        transitions: For `soft`, P(English tag | matrix tag) in place of `default_transitions`.
    """

    table: Tensor  # [tags, tags], f by the tags of i and j

    def __init__(
        self, pair: Pair, kind: GuideKind, mode: Mode, transitions: Transitions | None = None
    ) -> None:
        super().__init__()
        self.pair = pair
        self.kind = kind
        self.mode = mode
        if kind == "soft":
            weights = transitions or default_transitions(pair)
        else:
            weights = {tag: dict.fromkeys(pair.group_of(tag), 1.0) for tag in UPOS}
        self.register_buffer("table", self._log_table(weights), persistent=False)

    @property
    def learns(self) -> bool:
        """Whether `learn` must be called first."""
        return self.kind in ("learned", "align")

    def learn(self, alignment: Alignment) -> None:
        self._alignment = alignment
        if self.kind == "learned":
            self.table.copy_(self._log_table(alignment.transitions))

    def forward(self, text: "Bilingual") -> GuidedAttention | None:
        if self.kind == "none":
            return None
        is_guided = text.roles == Role.GUIDED  # [batch, length]
        if self.mode == "mask":  # Eq. 2 restricts every matrix token
            is_guided |= text.roles == Role.MATRIX
        is_english = text.roles == Role.ENGLISH
        may_look = is_guided[:, :, None] & is_english[:, None]  # [batch, length, length]
        guide = self.table[text.tags[:, :, None], text.tags[:, None]]
        if self.kind == "align":
            guide = (self._alignment_strengths(text) + UNALIGNED * guide.exp()).log()
        return GuidedAttention(guide.where(may_look, -torch.inf), self.mode)

    def _log_table(self, weights: Transitions) -> Tensor:
        """A matrix tag that is in no POS group is never guided."""
        table = torch.zeros(len(UPOS), len(UPOS))
        for matrix_tag, by_english_tag in weights.items():
            for english_tag, weight in by_english_tag.items():
                row = choose("POS tag", matrix_tag, TAG_IDS)
                column = choose("POS tag", english_tag, TAG_IDS)
                table[row, column] = weight if self.pair.group_of(matrix_tag) else 0
        return table.log()

    def _alignment_strengths(self, text: "Bilingual") -> Tensor:
        """[batch, length, length], from each piece's word to each other piece's."""
        examples, places = text.examples, text.places
        most_words = max(max(len(pair.matrix.words), len(pair.english.words)) for pair in examples)
        by_word = torch.zeros(len(examples), most_words, most_words)
        for row, example in enumerate(examples):
            strengths = torch.tensor(self._alignment(example))  # [matrix words, English words]
            by_word[row, : strengths.size(0), : strengths.size(1)] = strengths
        rows = torch.arange(len(examples), device=places.device)[:, None, None]
        return by_word.to(places.device)[rows, places[:, :, None], places[:, None]]


def default_transitions(pair: Pair) -> Transitions:
    """P(English tag | matrix tag): `SAME_GROUP` shared evenly in the group, the rest outside it."""
    grouped_tags = [tag for group in pair.groups for tag in group]
    transitions: dict[str, dict[str, float]] = {}
    for group in pair.groups:
        others = [tag for tag in grouped_tags if tag not in group]
        row = {tag: SAME_GROUP / len(group) for tag in group}
        row |= {tag: (1 - SAME_GROUP) / len(others) for tag in others}
        transitions |= dict.fromkeys(group, row)
    return transitions


class Role(IntEnum):
    """What a piece of a `Bilingual` is."""

    OTHER = 0
    MATRIX = 1
    GUIDED = 2
    ENGLISH = 3


@dataclass
class Bilingual:
    """DKGA's input: matrix sentence, separator, English sentence.

    Attributes:
        tags: [batch, length], each piece's POS tag, which is its word's.
        roles: [batch, length], each piece's `Role`.
        places: [batch, length], the place of each piece's word in its own sentence.
    """

    examples: Sequence[Parallel]
    source: Source
    tags: Tensor
    roles: Tensor
    places: Tensor

    @classmethod
    def of(
        cls,
        tokenizer: WordTokenizer,
        examples: Sequence[Parallel],
        guided: Sequence[Sequence[bool]],
        hide: Callable[[Word], Word] | None = None,
    ) -> Self:
        """Encode sentence pairs.

        Args:
            tokenizer: The model's.
            examples: The sentence pairs.
            guided: For each pair, a flag for each matrix word.
            hide: What stands in the input for a guided word. By default, the word itself.
        """
        sentences, tags, roles, places = [], [], [], []
        for example, flags in zip(examples, guided, strict=True):
            matrix = tokenizer.words(example.matrix.words)
            if hide:
                matrix = hide_words(matrix, flags, hide)
            english = tokenizer.words(example.english.words)
            words = [*matrix, tokenizer.separator, *english]
            word_tags = [TAG_IDS[tag] for tag in (*example.matrix.tags, "X", *example.english.tags)]
            word_roles = [Role.GUIDED if flag else Role.MATRIX for flag in flags]
            word_roles += [Role.OTHER] + [Role.ENGLISH] * len(english)
            word_places = [*range(len(matrix)), 0, *range(len(english))]
            sentences.append(words)
            tags.append(tokenizer.spread(words, word_tags, 0))
            roles.append(tokenizer.spread(words, word_roles, Role.OTHER))
            places.append(tokenizer.spread(words, word_places, 0))
        source = Source.of(tokenizer, sentences)
        is_text = source.ids < tokenizer.text_size  # the phonetic channel is never guided
        text_roles = pad(roles, Role.OTHER).where(is_text, Role.OTHER)
        return cls(examples, source, pad(tags, 0), text_roles, pad(places, 0))


def both_sides(tokenizer: WordTokenizer, example: Parallel) -> list[Word]:
    """The words of a `Bilingual`'s row, with none masked."""
    matrix = tokenizer.words(example.matrix.words)
    english = tokenizer.words(example.english.words)
    return [*matrix, tokenizer.separator, *english]


def hide_words(
    words: Sequence[Word], flags: Sequence[bool], hide: Callable[[Word], Word]
) -> list[Word]:
    """The words, with `hide(word)` in place of each one that is flagged."""
    return [hide(word) if flag else word for word, flag in zip(words, flags, strict=True)]


def draw_masks(words: int, rate: float, random: Random) -> list[bool]:
    """Mask each word with probability `rate`, and one at random if that left none masked."""
    masks = [random.random() < rate for _ in range(words)]
    if rate and not any(masks):
        masks[random.randrange(words)] = True
    return masks


def dkga_batch(
    tokenizer: WordTokenizer,
    examples: Sequence[Parallel],
    rate: float,
    random: Random,
    share: slice = WHOLE,
) -> tuple[Bilingual, DecoderTarget | MaskedTarget]:
    """Mask matrix words at random, and return what `masked_matrix` makes of that.

    Args:
        tokenizer: The model's.
        examples: All sentence pairs of the batch.
        rate: The chance that a matrix word is masked.
        random: The source of the noise.
        share: The pairs that this process trains on.
    """
    masks = [draw_masks(len(example.matrix.words), rate, random) for example in examples]
    return masked_matrix(tokenizer, examples[share], masks[share])


def masked_matrix(
    tokenizer: WordTokenizer, examples: Sequence[Parallel], masks: Sequence[Sequence[bool]]
) -> tuple[Bilingual, DecoderTarget | MaskedTarget]:
    """Parallel text with these matrix words masked and guided, and the target that restores it."""
    text = Bilingual.of(tokenizer, examples, masks, tokenizer.masked)
    if tokenizer.generative:
        matrix_sentences = [tokenizer.words(example.matrix.words) for example in examples]
        return text, DecoderTarget.of(tokenizer, matrix_sentences)
    sentences = [both_sides(tokenizer, example) for example in examples]
    padded_masks = [
        [*flags, *[False] * (len(words) - len(flags))]
        for words, flags in zip(sentences, masks, strict=True)
    ]
    return text, MaskedTarget.of(tokenizer, sentences, padded_masks)


@dataclass
class _RecordedAttention(GuidedAttention):
    """Keeps each layer's a_ij."""

    layers: list[Tensor] = field(default_factory=list)

    def weights(self, queries: Tensor, keys: Tensor) -> Tensor:
        self.layers.append(super().weights(queries, keys))
        return self.layers[-1]


@torch.no_grad()
def attention_map(model: Model, guide: Guide, example: Parallel) -> JsonObject:
    """Where each matrix word looks when it alone is masked, as in Fig. 15.

    Returns:
        The `matrix` and `english` words, and the `weights` from each of the first to each of the
        second, averaged over pieces and layers. Nothing for the control, or the mode `mask`.
    """
    count = len(example.matrix.words)
    masks = [[place == masked for place in range(count)] for masked in range(count)]
    text = Bilingual.of(model.tokenizer, [example] * count, masks, model.tokenizer.masked)
    text = moved(text, model.net.device)
    guidance = guide(text)
    if not guidance or guidance.mode == "mask":
        return {}
    recorded = _RecordedAttention(guidance.guide, guidance.mode)
    model.states(text.source.encoded_by(model, recorded))

    to_pieces = torch.stack(recorded.layers).float().mean(0)  # [count, length, length]
    length = to_pieces.size(1)
    english_places = text.places.where(text.roles == Role.ENGLISH, 0)[:, :length]
    piece_to_word = functional.one_hot(english_places, len(example.english.words)).float()
    to_words = to_pieces @ piece_to_word  # [count, length, English words]
    is_guided = guidance.guide[:, :length].isfinite().any(-1)  # [count, length]
    totals = (to_words * is_guided[..., None]).sum(1)
    means = totals / is_guided.sum(1, keepdim=True).clamp(min=1)
    return {
        "matrix": list(example.matrix.words),
        "english": list(example.english.words),
        "weights": [[round(weight, 3) for weight in row] for row in means.tolist()],
    }
