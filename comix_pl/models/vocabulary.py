"""Score tokens over the whole vocabulary, or train only the rows that a corpus uses."""

import math
from collections.abc import Collection
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel


class Vocabulary(Protocol):
    def logits(self, states: Tensor) -> Tensor:
        """[..., columns], from a decoder's states or an MLM head's."""

    def columns(self, ids: Tensor) -> Tensor:
        """Where token ids stand among the logits."""


class WholeVocabulary:
    def __init__(self, net: PreTrainedModel) -> None:
        self.net = net

    @property
    def table(self) -> Tensor:
        return self.net.get_output_embeddings().weight

    @property
    def bias(self) -> Tensor | None:
        if hasattr(self.net, "final_logits_bias"):
            return self.net.final_logits_bias[0]
        return self.net.get_output_embeddings().bias

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.table, self.bias)

    def columns(self, ids: Tensor) -> Tensor:
        return ids


class RowsInUse(nn.Module):
    """A trainable copy of some rows of the embeddings, which are frozen meanwhile.

    A corpus touches a fraction of a vocabulary, so this spares most of the output layer, its
    gradient and its optimizer state. The other rows must still lose in the softmax, or the model
    writes them later. So at most `sampled` of them join it, each standing for those skipped, and
    `turn` says which. An output layer that is not tied to the embeddings is trained whole.
    """

    ids: Tensor
    slots: Tensor
    others: Tensor

    def __init__(self, net: PreTrainedModel, ids: Collection[int], sampled: int = 0) -> None:
        super().__init__()
        self.sampled, self.turn = sampled, 0
        self._whole = WholeVocabulary(net)  # which keeps `net` out of this module's own parts
        table = self._table.requires_grad_(False)
        self.register_buffer("ids", torch.tensor(sorted(ids), device=table.device))
        self.register_buffer("slots", self.ids.new_full((len(table),), -1))
        self.slots[self.ids] = torch.arange(len(ids), device=table.device)
        self.register_buffer("others", (self.slots < 0).nonzero()[:, 0], persistent=False)
        self.weight = nn.Parameter(table[self.ids])
        padding = net.get_input_embeddings().padding_idx  # which a lookup never trains
        self._padding = sorted(ids).index(padding) if padding in ids else None
        lookups = [m for m in net.modules() if isinstance(m, nn.Embedding) and m.weight is table]
        self._hooks = [lookup.register_forward_hook(self._look_up) for lookup in lookups]

    def logits(self, states: Tensor) -> Tensor:
        if not self._is_tied:
            return self._whole.logits(states)
        biases = self._whole.bias
        biases = self._table.new_zeros(len(self._table)) if biases is None else biases
        own = functional.linear(states, self.weight, biases[self.ids])
        if not (self.sampled and len(self.others)):
            return own
        stride = math.ceil(len(self.others) / self.sampled)
        ids = self.others[self.turn % stride :: stride]
        bias = biases[ids] + math.log(stride)
        return torch.cat([own, functional.linear(states, self._table[ids], bias)], -1)

    def columns(self, ids: Tensor) -> Tensor:
        return self.slots[ids] if self._is_tied else ids

    @torch.no_grad()
    def write_back(self) -> None:
        """Bring the model's own embeddings up to date, before anything scores with them."""
        self._table[self.ids] = self.weight

    def release(self) -> None:
        """Leave a stock model behind."""
        self.write_back()
        self._table.requires_grad_(True)
        for hook in self._hooks:
            hook.remove()

    @staticmethod
    def merge(state: dict[str, Tensor], prefix: str, net: PreTrainedModel, net_prefix: str) -> None:
        """Make a state dict that has such rows under `prefix` that of a stock model."""
        own = {key: state.pop(prefix + key, None) for key in ("weight", "ids", "slots")}
        table = net.get_input_embeddings().weight
        for name, weight in net.named_parameters(remove_duplicate=False):
            if weight is table and own["weight"] is not None:
                state[net_prefix + name][own["ids"]] = own["weight"]

    @property
    def _table(self) -> Tensor:
        return self._whole.net.get_input_embeddings().weight

    @property
    def _is_tied(self) -> bool:
        return self._whole.table is self._table

    def _look_up(self, lookup: nn.Module, inputs: tuple[Tensor], frozen: Tensor) -> Tensor:
        slots = self.slots[inputs[0]]
        trained = functional.embedding(slots.clamp(min=0), self.weight, self._padding)
        return torch.where(
            slots[..., None] >= 0, trained * getattr(lookup, "embed_scale", 1), frozen
        )
