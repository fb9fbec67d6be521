"""Score tokens over the whole vocabulary, or train only the rows that a corpus uses."""

import math
from collections.abc import Collection
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel


class Vocabulary(Protocol):
    """The tokens that a softmax is over. Each has a column among the logits."""

    def logits(self, states: Tensor) -> Tensor:
        """[..., columns], from a decoder's states or an MLM head's, [..., width]."""

    def columns(self, ids: Tensor) -> Tensor:
        """Where token ids stand among the logits."""


class WholeVocabulary:
    """Every token of the model, scored by its output layer. A token's column is its id."""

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
    """A trainable copy of the embedding rows that a corpus uses. The table is frozen meanwhile.

    A corpus touches a fraction of a vocabulary, so this spares most of the output layer, its
    gradient and its optimizer state. The other rows must still lose in the softmax, or the model
    writes them later. So a sample of them joins it, each standing for those skipped. An output
    layer that is not tied to the embeddings is trained whole.

    Args:
        net: The language model. Its embedding lookups read the copy until `release`.
        ids: The tokens in use.
        sampled: The most other rows that join the softmax.

    Attributes:
        weight: [rows in use, width], the copy.
        turn: Which of the samples of other rows is taken. The trainer moves it on.
    """

    ids: Tensor  # [rows in use], in ascending order
    slots: Tensor  # [vocabulary], each token's row in `weight`, or -1
    others: Tensor  # [vocabulary - rows in use], the ids that are not in use

    def __init__(self, net: PreTrainedModel, ids: Collection[int], sampled: int = 0) -> None:
        super().__init__()
        self.sampled = sampled
        self.turn = 0
        self._whole = WholeVocabulary(net)  # which keeps `net` out of this module's parts
        table = self._table
        table.requires_grad_(False)
        sorted_ids = sorted(ids)
        self.register_buffer("ids", torch.tensor(sorted_ids, device=table.device))
        self.register_buffer("slots", self.ids.new_full((len(table),), -1))
        self.slots[self.ids] = torch.arange(len(ids), device=table.device)
        self.register_buffer("others", (self.slots < 0).nonzero()[:, 0], persistent=False)
        self.weight = nn.Parameter(table[self.ids])
        padding_id = net.get_input_embeddings().padding_idx  # which a lookup never trains
        self._padding_slot = sorted_ids.index(padding_id) if padding_id in ids else None
        self._hooks = [
            module.register_forward_hook(self._look_up)
            for module in net.modules()
            if isinstance(module, nn.Embedding) and module.weight is table
        ]

    def logits(self, states: Tensor) -> Tensor:
        """[..., columns]: the rows in use, and then this turn's sample of the others."""
        if not self._is_tied:
            return self._whole.logits(states)
        biases = self._whole.bias
        if biases is None:
            biases = self._table.new_zeros(len(self._table))
        logits_in_use = functional.linear(states, self.weight, biases[self.ids])
        if not self.sampled or len(self.others) == 0:
            return logits_in_use
        stride = math.ceil(len(self.others) / self.sampled)
        sampled_ids = self.others[self.turn % stride :: stride]
        sampled_biases = biases[sampled_ids] + math.log(stride)  # each counts `stride` times
        sampled_logits = functional.linear(states, self._table[sampled_ids], sampled_biases)
        return torch.cat([logits_in_use, sampled_logits], -1)

    def columns(self, ids: Tensor) -> Tensor:
        return self.slots[ids] if self._is_tied else ids

    @torch.no_grad()
    def write_back(self) -> None:
        """Bring the model's embeddings up to date, before anything scores with them."""
        self._table[self.ids] = self.weight

    def release(self) -> None:
        """Write the rows back, unfreeze the table and unhook the lookups: leave a stock model."""
        self.write_back()
        self._table.requires_grad_(True)
        for hook in self._hooks:
            hook.remove()

    @staticmethod
    def merge(state: dict[str, Tensor], prefix: str, net: PreTrainedModel, net_prefix: str) -> None:
        """Turn a state dict into a stock model's, by writing any trained rows into its table.

        Args:
            state: The state dict, which is changed in place.
            prefix: What the keys of a `RowsInUse` begin with in it.
            net: The language model.
            net_prefix: What that model's keys begin with.
        """
        rows = state.pop(f"{prefix}weight", None)
        ids = state.pop(f"{prefix}ids", None)
        state.pop(f"{prefix}slots", None)
        table = net.get_input_embeddings().weight
        for name, weight in net.named_parameters(remove_duplicate=False):
            if weight is table and rows is not None:
                state[net_prefix + name][ids] = rows

    @property
    def _table(self) -> Tensor:
        """[vocabulary, width], the model's input embeddings."""
        return self._whole.net.get_input_embeddings().weight

    @property
    def _is_tied(self) -> bool:
        return self._whole.table is self._table

    def _look_up(self, lookup: nn.Module, inputs: tuple[Tensor], frozen: Tensor) -> Tensor:
        """After a lookup in the frozen table, put in the trained row of each token that has one."""
        slots = self.slots[inputs[0]]
        is_in_use = slots[..., None] >= 0
        trained = functional.embedding(slots.clamp(min=0), self.weight, self._padding_slot)
        scale = getattr(lookup, "embed_scale", 1)
        return torch.where(is_in_use, trained * scale, frozen)
