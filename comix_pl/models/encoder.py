"""An encoder with its masked-language-model head, and a head for each task that it trains on."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, get_args

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel

from comix_pl.errors import ComixError
from comix_pl.models import phonetic_channel
from comix_pl.models.family import PREFIX, family_of
from comix_pl.models.guidance import Guidance
from comix_pl.models.heads import Head, head_settings, stored_head
from comix_pl.models.internals import quick_products
from comix_pl.models.model import Model, read_weights, require_weights
from comix_pl.models.source import Source
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.prediction.model import Floats, HeadConfig, HeadKind, Sentences
from comix_pl.prediction.tokenizer import WordTokenizer

log = logging.getLogger(__name__)

# A task model's folder keeps the MLM head here, for the stages that may follow.
MLM_HEAD = "mlm_head.safetensors"


class Encoder(Model):
    """`heads` are by task, and the one named `main` is saved. All share `net`'s base model."""

    def __init__(self, net: PreTrainedModel, tokenizer: WordTokenizer) -> None:
        super().__init__(net, tokenizer)
        self.heads: Any = nn.ModuleDict()
        self.main: str | None = None

    @staticmethod
    def kind(config: PreTrainedConfig) -> str:
        """The end of the name of the Auto class that opens `net`."""
        return "MaskedLM"

    @property
    def base(self) -> PreTrainedModel:
        return self.net.base_model

    @property
    def phonetic(self) -> phonetic_channel.FusedChannel | None:
        return getattr(self.base, "phonetic", None)

    def encode(
        self,
        ids: Tensor,
        attention_mask: Tensor,
        guidance: Guidance | None = None,
        **extras: Tensor,
    ) -> Any:
        return phonetic_channel.encode(
            self.family, self.base, ids, attention_mask, guidance, **extras
        )

    def states(self, encoded: Any) -> Tensor:
        return encoded

    def attach(self, task: str, limit: int) -> None:
        super().attach(task, limit)
        self.main = task

    def head_config(self, task: str) -> HeadConfig:
        return self.heads[task].head_config

    def transitions(self, task: str) -> Floats | None:
        if not (crf := self.heads[task].crf):
            return None
        ends = torch.stack([crf.start_transitions, crf.end_transitions])
        return torch.cat([crf.transitions, ends]).numpy(force=True)

    @torch.no_grad()
    def logits(self, task: str, sentences: Sentences) -> list[Floats]:
        device = self.net.device
        source = Source.of(self.tokenizer, sentences).to(device)
        # In fp32, as a loaded model would run.
        with torch.autocast(device.type, enabled=False), quick_products(device):
            return list(self.heads[task](source.encoded_by(self)).numpy(force=True))

    def word_logits(self, encoded: Any, where: Tensor, vocabulary: Vocabulary) -> Tensor:
        """[tokens, columns], from the MLM head at the mask `where`."""
        self._start_head()
        return vocabulary.logits(self.family.transform(self.net, encoded[where]))

    def _start_head(self) -> None:
        if not self.predicts_words:
            log.warning("the backbone has no MLM head, so a fresh one starts from nothing")
            self.predicts_words = True

    def set_heads(self, head_configs: Mapping[str, HeadConfig], main: str) -> None:
        """Replace the head that the model came with. It carries over if its labels all stay."""
        old = self.heads[self.main] if self.main else None
        if self.base is not self.net and any(
            own.kind == "SequenceClassification" for own in head_configs.values()
        ):
            self._find_pooler()
        self.heads = nn.ModuleDict(
            {
                task: Head.new(self.family, head_config, self.net)
                for task, head_config in head_configs.items()
            }
        )
        self.main, self.blend = main, None
        if old is None:
            return
        for task, head_config in head_configs.items():
            if head_config.extends(old.head_config):
                self.heads[task].carry_over(old)
                log.info("%s: the earlier head carries over", task)
            else:
                had, needs = (
                    ", ".join(s.labels) or "answer spans" for s in (old.head_config, head_config)
                )
                log.info("%s: a new head starts, for %s; the last was for %s", task, needs, had)

    def _find_pooler(self) -> None:
        """A masked language model opens without the pretrained pooler that its files may have."""
        config = self.net.config
        may_pool = not self.family or self.family.pools
        if may_pool and getattr(self.base, "pooler", True) is None and config.name_or_path:
            with torch.random.fork_rng(devices=[]):
                net, missing = read_weights(
                    "SequenceClassification", config.name_or_path, config, False
                )
            if net.base_model.pooler and not any("pooler" in key for key in missing):
                self.base.pooler = net.base_model.pooler.to(self.net.device)

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        if decoder:
            raise ComixError("--backbone.decoder_layers is set, but the model has no decoder")
        layers = self.family.layers(self.base)
        if encoder and encoder < len(layers):
            kept = self._evenly(layers, encoder)
            if not self.family.repeats:
                self.base.set_submodule(self.family.stack, kept)
            self.net.config.num_hidden_layers = encoder

    @classmethod
    def open(cls, name: str | Path, config: PreTrainedConfig, tokenizer: WordTokenizer) -> Self:
        guided = bool(family_of(config, False))
        net, missing = read_weights(cls.kind(config), name, config, guided)
        model = cls(net, tokenizer)
        inside = "" if net.base_model is net else f"{net.base_model_prefix}."
        unread = [key for key in missing if key.startswith(inside) and "pooler" not in key]
        if missing and Path(name, MLM_HEAD).is_file():
            net.load_state_dict(load_file(Path(name, MLM_HEAD)), strict=False)
        elif missing or not cls.kind(config):
            model.predicts_words = False
        for kind in get_args(HeadKind):
            if any(listed.endswith(kind) for listed in config.architectures or ()):
                model.main = getattr(config, "comix_task", kind)
                task_net, lacking = read_weights(kind, name, config, guided)
                require_weights(name, lacking)
                if unread:  # as Llama's answerer has its base under another name
                    model.base.load_state_dict(task_net.base_model.state_dict(), strict=False)
                    unread = []
                model.heads[model.main] = Head(
                    model.family, stored_head(kind, config), task_net, model.base
                )
        require_weights(name, unread)
        return model.eval()

    def _save_weights(self, folder: Path) -> None:
        head = self.heads[self.main] if self.main else None
        (head.net if head else self.net).save_pretrained(folder)
        settings = self.net.config.to_dict()
        if head:
            settings |= head_settings(head.head_config) | {"comix_task": self.main}
            if self.predicts_words and self.kind(self.net.config) == "MaskedLM":
                save_file(self._mlm_head(), folder / MLM_HEAD)

        extended = bool(self.phonetic or settings.get("crf"))
        model_type = PREFIX * extended + settings.pop("model_type").removeprefix(PREFIX)
        stock = type(head.net if head else self.net).__name__.removeprefix("Comix")
        settings["architectures"] = ["Comix" * extended + stock]
        transformers.AutoConfig.for_model(model_type, **settings).save_pretrained(folder)

    def _mlm_head(self) -> dict[str, Tensor]:
        shared = set(self.base.parameters())
        return {
            name: weight.detach()
            for name, weight in self.net.named_parameters()
            if weight not in shared
        }
