"""Where two-step DKGA leads each word of one sentence to look."""

from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn import functional

from comix_pl.examples import Parallel
from comix_pl.models.guidance import Guidance
from comix_pl.models.model import Model
from comix_pl.models.source import moved
from comix_pl.objectives.guides import Bilingual, Guide, Role
from comix_pl.types import JsonObject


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
