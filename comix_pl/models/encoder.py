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
    """A model that labels text. `net` is its masked language model (MLM).

    Attributes:
        heads: A `Head` by task. All of them share `net`'s base model.
        main: The task whose head is saved.
    """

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
        """The encoder itself, without any head."""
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
        """What the heads read of `ids`: here their states, [batch, length, width].

        The arguments are those of `phonetic_channel.encode`.
        """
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
        """[labels + 2, labels], the CRF's transitions and then its scores to start and to end."""
        crf = self.heads[task].crf
        if not crf:
            return None
        ends = torch.stack([crf.start_transitions, crf.end_transitions])
        return torch.cat([crf.transitions, ends]).numpy(force=True)

    @torch.no_grad()
    def logits(self, task: str, sentences: Sentences) -> list[Floats]:
        """For each sentence, [labels]; or [length, labels, or start and end], padded."""
        device = self.net.device
        source = Source.of(self.tokenizer, sentences).to(device)
        # In fp32, as a loaded model would run.
        with torch.autocast(device.type, enabled=False), quick_products(device):
            return list(self.heads[task](source.encoded_by(self)).numpy(force=True))

    def word_logits(self, encoded: Any, where: Tensor, vocabulary: Vocabulary) -> Tensor:
        """[tokens, columns], the MLM head's logits for the tokens that `where` flags.

        `encoded` is what `encode` returned, and `where` is [batch, length].
        """
        self._start_mlm_head()
        return vocabulary.logits(self.family.transform(self.net, encoded[where]))

    def _start_mlm_head(self) -> None:
        """Count the MLM head as trained from now on, with a warning if it came untrained."""
        if not self.predicts_words:
            log.warning("the backbone has no MLM head, so a fresh one starts from nothing")
            self.predicts_words = True

    def set_heads(self, head_configs: Mapping[str, HeadConfig], main: str) -> None:
        """Give the model a head for each task, in place of the head that it came with.

        The earlier head's weights carry over to each new head that keeps all of its labels.

        Args:
            head_configs: What each task needs of its head, by the task's name.
            main: The task whose head is saved.
        """
        earlier = self._main_head()
        classifies = any(
            needed.kind == "SequenceClassification" for needed in head_configs.values()
        )
        if classifies and self.base is not self.net:
            self._restore_pooler()
        self.heads = nn.ModuleDict(
            {
                task: Head.new(self.family, head_config, self.net)
                for task, head_config in head_configs.items()
            }
        )
        self.main = main
        self.blend = None
        if earlier is None:
            return
        for task, head_config in head_configs.items():
            if head_config.extends(earlier.head_config):
                self.heads[task].carry_over(earlier)
                log.info("%s: the earlier head carries over", task)
            else:
                log.info(
                    "%s: a new head starts, for %s; the last was for %s",
                    task,
                    _describe_outputs(head_config),
                    _describe_outputs(earlier.head_config),
                )

    def _main_head(self) -> Head | None:
        return self.heads[self.main] if self.main else None

    def _restore_pooler(self) -> None:
        """Read the pretrained pooler, if the files have one. An MLM is opened without it."""
        config = self.net.config
        may_pool = not self.family or self.family.pools
        pooler_is_left_out = hasattr(self.base, "pooler") and self.base.pooler is None
        if not (may_pool and pooler_is_left_out and config.name_or_path):
            return
        with torch.random.fork_rng(devices=[]):
            classifier, missing = read_weights(
                "SequenceClassification", config.name_or_path, config, guided=False
            )
        pooler = classifier.base_model.pooler
        if pooler and not any("pooler" in key for key in missing):
            self.base.pooler = pooler.to(self.net.device)

    def keep_layers(self, encoder: int | None, decoder: int | None) -> None:
        if decoder:
            raise ComixError("--backbone.decoder_layers is set, but the model has no decoder")
        layers = self.family.layers(self.base)
        if encoder and encoder < len(layers):
            kept = self._keep_evenly_spaced(layers, encoder)
            if not self.family.repeats:
                self.base.set_submodule(self.family.stack, kept)
            self.net.config.num_hidden_layers = encoder

    @classmethod
    def open(cls, name: str | Path, config: PreTrainedConfig, tokenizer: WordTokenizer) -> Self:
        """Read the base model, with the MLM head and the task head if the files have them."""
        guided = bool(family_of(config, writes=False))
        net, missing = read_weights(cls.kind(config), name, config, guided)
        model = cls(net, tokenizer)
        base_prefix = "" if net.base_model is net else f"{net.base_model_prefix}."
        missing_in_base = [
            key for key in missing if key.startswith(base_prefix) and "pooler" not in key
        ]

        mlm_head_file = Path(name, MLM_HEAD)
        if missing and mlm_head_file.is_file():
            net.load_state_dict(load_file(mlm_head_file), strict=False)
        elif missing or not cls.kind(config):
            model.predicts_words = False

        class_names = config.architectures or ()
        for kind in get_args(HeadKind):
            if not any(class_name.endswith(kind) for class_name in class_names):
                continue
            model.main = getattr(config, "comix_task", kind)
            task_net, missing_in_task_net = read_weights(kind, name, config, guided)
            require_weights(name, missing_in_task_net)
            if missing_in_base:  # as Llama's answerer has its base under another name
                model.base.load_state_dict(task_net.base_model.state_dict(), strict=False)
                missing_in_base = []
            head_config = stored_head(kind, config)
            model.heads[model.main] = Head(model.family, head_config, task_net, model.base)
        require_weights(name, missing_in_base)
        return model.eval()

    def _save_weights(self, folder: Path) -> None:
        """Save the main task's model with the MLM head beside it, or with no task, the MLM."""
        head = self._main_head()
        saved_net = self.net if self.predicts_words else self.base  # not an untrained MLM head
        if head:
            saved_net = head.net
        saved_net.save_pretrained(folder)
        settings = self.net.config.to_dict()
        if head:
            settings |= head_settings(head.head_config) | {"comix_task": self.main}
            if self.predicts_words and self.kind(self.net.config) == "MaskedLM":
                save_file(self._mlm_head_weights(), folder / MLM_HEAD)

        model_type = settings.pop("model_type").removeprefix(PREFIX)
        class_name = type(saved_net).__name__.removeprefix("Comix")
        if self.phonetic or settings.get("crf"):  # only a class of `extended.py` can open it
            model_type = PREFIX + model_type
            class_name = f"Comix{class_name}"
        settings["architectures"] = [class_name]
        transformers.AutoConfig.for_model(model_type, **settings).save_pretrained(folder)

    def _mlm_head_weights(self) -> dict[str, Tensor]:
        base_weights = set(self.base.parameters())
        return {
            name: weight.detach()
            for name, weight in self.net.named_parameters()
            if weight not in base_weights
        }


def _describe_outputs(head_config: HeadConfig) -> str:
    return ", ".join(head_config.labels) or "answer spans"
