"""The guide f of DKGA: which English tokens a matrix token may look at.

Recover a sentence from its masked form: with English beside it (DKGA), or alone.

Where two-step DKGA leads each word of one sentence to look.
"""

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
from comix_pl.method.losses import WHOLE, Batch, Recovery, Target, Targets
from comix_pl.models.guidance import Guidance, Mode
from comix_pl.models.model import Model
from comix_pl.models.source import Source, moved, pad
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.text.mixing.alignment import Alignment
from comix_pl.text.pairs import Pair
from comix_pl.types import JsonObject

GuideKind = Literal["hard", "soft", "learned", "align", "none"]
Transitions = Mapping[str, Mapping[str, float]]
TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}

# The share of translated words that keep their POS group, as CoMix measured it (section 7).
SAME_GROUP = 0.886
# What a word of the same group weighs beside an aligned one, so that no word is left unguided.
UNALIGNED = 0.01


class Role(IntEnum):
    OTHER = 0
    MATRIX = 1
    GUIDED = 2
    ENGLISH = 3


@dataclass
class Bilingual:
    """Matrix sentence, separator, English sentence, with each piece's tag and role.

    Attributes:
        places: Of each piece's word in its own sentence.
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
        """`guided` marks matrix words, which `hide` masks. Pieces inherit their word's tag."""
        sentences, tags, roles, places = [], [], [], []
        for example, chosen in zip(examples, guided, strict=True):
            matrix = [
                hide(word) if hide and is_chosen else word
                for word, is_chosen in zip(
                    tokenizer.words(example.matrix.words), chosen, strict=True
                )
            ]
            english = tokenizer.words(example.english.words)
            words = [*matrix, tokenizer.separator, *english]
            word_tags = [TAG_IDS[tag] for tag in (*example.matrix.tags, "X", *example.english.tags)]
            word_roles = [Role.GUIDED if is_chosen else Role.MATRIX for is_chosen in chosen]
            word_roles += [Role.OTHER] + [Role.ENGLISH] * len(english)
            sentences.append(words)
            tags.append(tokenizer.spread(words, word_tags, 0))
            roles.append(tokenizer.spread(words, word_roles, Role.OTHER))
            places.append(
                tokenizer.spread(words, [*range(len(matrix)), 0, *range(len(english))], 0)
            )
        source = Source.of(tokenizer, sentences)
        is_text = source.ids < tokenizer.text_size  # the phonetic channel is never guided
        kept = pad(roles, Role.OTHER).where(is_text, Role.OTHER)
        return cls(examples, source, pad(tags, 0), kept, pad(places, 0))


def both_sides(tokenizer: WordTokenizer, example: Parallel) -> list[Word]:
    matrix, english = tokenizer.words(example.matrix.words), tokenizer.words(example.english.words)
    return [*matrix, tokenizer.separator, *english]


class Guide(nn.Module):
    """Looks f_ij up in a table of matrix tag by English tag; `align` adds the words' alignment."""

    table: Tensor

    def __init__(
        self, pair: Pair, kind: GuideKind, mode: Mode, transitions: Transitions | None = None
    ) -> None:
        super().__init__()
        self.pair, self.kind, self.mode = pair, kind, mode
        groups = {tag: dict.fromkeys(pair.group_of(tag), 1.0) for tag in UPOS}
        weights = (transitions or default_transitions(pair)) if kind == "soft" else groups
        self.register_buffer("table", self._table(weights), persistent=False)

    @property
    def learns(self) -> bool:
        """Whether `learn` must be called first."""
        return self.kind in ("learned", "align")

    def learn(self, alignment: Alignment) -> None:
        self._alignment = alignment
        if self.kind == "learned":
            self.table.copy_(self._table(alignment.transitions))

    def forward(self, text: Bilingual) -> Guidance | None:
        if self.kind == "none":
            return None
        rows = text.roles == Role.GUIDED
        if self.mode == "mask":  # Eq. 2 restricts every matrix token
            rows |= text.roles == Role.MATRIX
        allowed = rows[:, :, None] & (text.roles == Role.ENGLISH)[:, None]
        guide = self.table[text.tags[:, :, None], text.tags[:, None]]
        if self.kind == "align":
            guide = (self._strengths(text) + UNALIGNED * guide.exp()).log()
        return Guidance(guide.where(allowed, -torch.inf), self.mode)

    def _table(self, weights: Transitions) -> Tensor:
        table = torch.zeros(len(UPOS), len(UPOS))
        for matrix, row in weights.items():
            for english, weight in row.items():
                cell = choose("POS tag", matrix, TAG_IDS), choose("POS tag", english, TAG_IDS)
                table[cell] = weight if self.pair.group_of(matrix) else 0
        return table.log()

    def _strengths(self, text: Bilingual) -> Tensor:
        """[batch, length, length], from each piece's word to each other's."""
        most = max(len(side.words) for e in text.examples for side in (e.matrix, e.english))
        words = torch.zeros(len(text.examples), most, most)
        for row, own in enumerate(map(self._alignment, text.examples)):
            words[row, : len(own), : len(own[0])] = torch.tensor(own)
        rows = torch.arange(len(words), device=text.places.device)[:, None, None]
        return words.to(rows.device)[rows, text.places[:, :, None], text.places[:, None]]


def default_transitions(pair: Pair) -> Transitions:
    """P(English tag | matrix tag): `SAME_GROUP` shared evenly in the group, the rest outside it."""
    grouped = [tag for group in pair.groups for tag in group]
    return {
        tag: {
            other: SAME_GROUP / len(group)
            if other in group
            else (1 - SAME_GROUP) / (len(grouped) - len(group))
            for other in grouped
        }
        for group in pair.groups
        for tag in group
    }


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
) -> tuple[Bilingual, Targets]:
    masks = [draw_masks(len(example.matrix.words), rate, random) for example in examples]
    return masked_matrix(tokenizer, examples[share], masks[share])


def masked_matrix(
    tokenizer: WordTokenizer, examples: Sequence[Parallel], masks: Sequence[Sequence[bool]]
) -> tuple[Bilingual, Targets]:
    """Parallel text with these matrix words masked and guided, and the target that restores it."""
    text = Bilingual.of(tokenizer, examples, masks, tokenizer.masked)
    if tokenizer.generative:
        return text, Target.of(
            tokenizer, [tokenizer.words(example.matrix.words) for example in examples]
        )
    sentences = [both_sides(tokenizer, example) for example in examples]
    flags = [
        [*chosen, *[False] * (len(words) - len(chosen))]
        for words, chosen in zip(sentences, masks, strict=True)
    ]
    return text, Recovery.of(tokenizer, sentences, flags)


def denoising_batch(
    tokenizer: WordTokenizer,
    sentences: Sequence[Sequence[Word]],
    rate: float,
    random: Random,
    share: slice = WHOLE,
) -> Batch:
    masks = [draw_masks(len(words), rate, random) for words in sentences]
    noised = [
        [
            tokenizer.masked(word) if masked else word
            for word, masked in zip(words, flags, strict=True)
        ]
        for words, flags in zip(sentences, masks, strict=True)
    ]
    return Batch(Source.of(tokenizer, noised[share]), Target.of(tokenizer, sentences[share]))


@dataclass
class _Watched(Guidance):
    seen: list[Tensor] = field(default_factory=list)

    def weights(self, queries: Tensor, keys: Tensor) -> Tensor:
        self.seen.append(super().weights(queries, keys))
        return self.seen[-1]


@torch.no_grad()
def attention_map(model: Model, guide: Guide, example: Parallel) -> JsonObject:
    """Each matrix word is masked alone. Its pieces and the blocks are averaged."""
    count = len(example.matrix.words)
    masks = [[n == masked for n in range(count)] for masked in range(count)]
    text = Bilingual.of(model.tokenizer, [example] * count, masks, model.tokenizer.masked)
    text = moved(text, model.net.device)
    if not (guidance := guide(text)) or guidance.mode == "mask":
        return {}
    watched = _Watched(guidance.guide, guidance.mode)
    model.states(text.source.encoded_by(model, watched))
    pieces = torch.stack(watched.seen).float().mean(0)
    length = pieces.size(1)
    guided = guidance.guide[:, :length].isfinite().any(-1)
    places = text.places.where(text.roles == Role.ENGLISH, 0)[:, :length]
    words = pieces @ functional.one_hot(places, len(example.english.words)).float()
    rows = (words * guided[..., None]).sum(1) / guided.sum(1, keepdim=True).clamp(min=1)
    return {
        "matrix": list(example.matrix.words),
        "english": list(example.english.words),
        "weights": [[round(weight, 3) for weight in row] for row in rows.tolist()],
    }
