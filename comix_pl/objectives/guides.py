"""The guide f of DKGA: which English tokens a matrix token may look at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, Self

import torch
from torch import Tensor, nn

from comix_pl.errors import choose
from comix_pl.examples import UPOS, Parallel
from comix_pl.models.guidance import Guidance, Mode
from comix_pl.models.source import Source, pad
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.text.mixing.alignment import Alignment
from comix_pl.text.pairs import Pair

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
