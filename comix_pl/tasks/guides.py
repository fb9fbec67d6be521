"""The guide f of DKGA: which English tokens a matrix token may look at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, Self

import torch
from torch import Tensor, nn

from comix_pl.errors import choose
from comix_pl.examples import Parallel
from comix_pl.models.codec import Codec, Word
from comix_pl.models.guidance import Guidance, Mode
from comix_pl.tasks.batches import Source, pad
from comix_pl.text.pairs import Pair
from comix_pl.text.pos import UPOS

Kind = Literal["hard", "soft", "none"]
Transitions = Mapping[str, Mapping[str, float]]
TAG_IDS = {tag: number for number, tag in enumerate(UPOS)}

# The share of translated words that keep their POS group, as CoMix measured it (section 7).
SAME_GROUP = 0.886


class Role(IntEnum):
    OTHER = 0
    MATRIX = 1
    GUIDED = 2
    ENGLISH = 3


@dataclass
class Bilingual:
    """Matrix sentence, separator, English sentence, with each piece's tag and role."""

    source: Source
    tags: Tensor
    roles: Tensor

    @classmethod
    def of(
        cls,
        codec: Codec,
        examples: Sequence[Parallel],
        guided: Sequence[Sequence[bool]],
        hide: Callable[[Word], Word] | None = None,
    ) -> Self:
        """`guided` marks matrix words, which `hide` masks. Pieces inherit their word's tag."""
        sentences, tags, roles = [], [], []
        for example, chosen in zip(examples, guided, strict=True):
            matrix = [
                hide(word) if hide and is_chosen else word
                for word, is_chosen in zip(codec.words(example.matrix.words), chosen, strict=True)
            ]
            english = codec.words(example.english.words)
            words = [*matrix, codec.separator, *english]
            word_tags = [TAG_IDS[tag] for tag in (*example.matrix.tags, "X", *example.english.tags)]
            word_roles = [Role.GUIDED if is_chosen else Role.MATRIX for is_chosen in chosen]
            word_roles += [Role.OTHER] + [Role.ENGLISH] * len(english)
            sentences.append(words)
            tags.append(codec.spread(words, word_tags, 0))
            roles.append(codec.spread(words, word_roles, Role.OTHER))
        source = Source.of(codec, sentences)
        is_text = source.ids < codec.text_size  # the phonetic channel is never guided
        return cls(source, pad(tags, 0), pad(roles, Role.OTHER).where(is_text, Role.OTHER))


def both_sides(codec: Codec, example: Parallel) -> list[Word]:
    matrix, english = codec.words(example.matrix.words), codec.words(example.english.words)
    return [*matrix, codec.separator, *english]


class Guide(nn.Module):
    """Looks f_ij up in a table of matrix tag by English tag."""

    table: Tensor

    def __init__(
        self, pair: Pair, kind: Kind, mode: Mode, transitions: Transitions | None = None
    ) -> None:
        super().__init__()
        self.kind, self.mode = kind, mode
        if kind == "soft":
            weights = transitions or default_transitions(pair)
        else:
            weights = {tag: dict.fromkeys(pair.group_of(tag), 1.0) for tag in UPOS}
        table = torch.zeros(len(UPOS), len(UPOS))
        for matrix, row in weights.items():
            for english, weight in row.items():
                cell = choose("POS tag", matrix, TAG_IDS), choose("POS tag", english, TAG_IDS)
                table[cell] = weight if pair.group_of(matrix) else 0
        self.register_buffer("table", table.log(), persistent=False)

    def forward(self, text: Bilingual) -> Guidance | None:
        if self.kind == "none":
            return None
        rows = text.roles == Role.GUIDED
        if self.mode == "mask":  # Eq. 2 restricts every matrix token
            rows |= text.roles == Role.MATRIX
        allowed = rows[:, :, None] & (text.roles == Role.ENGLISH)[:, None]
        guide = self.table[text.tags[:, :, None], text.tags[:, None]]
        return Guidance(guide.where(allowed, -torch.inf), self.mode)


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
