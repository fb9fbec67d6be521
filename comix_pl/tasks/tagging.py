"""A tag for every word: entities, languages or any other labelling."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from comix_pl.examples import Tokens
from comix_pl.metrics import Score
from comix_pl.metrics.entities import tag_scores
from comix_pl.models.encoder import Encoder
from comix_pl.models.heads import HeadConfig
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.objectives.batches import IGNORE, Batch, LossOutput, Source, pad
from comix_pl.objectives.windows import Window, slide, stitch
from comix_pl.tasks.understanding import Understanding

# A text, which is split at spaces, or its tokens.
Sentence = str | Sequence[str]
_OVERLAP = 0.25


@dataclass
class Tags:
    """Both tensors are [batch, words], so that the CRF runs over words and meets no gaps.

    Attributes:
        firsts: Where each word's first piece is in the source.
    """

    task: str
    firsts: Tensor
    labels: Tensor
    count: int

    def reads(self, source: Source) -> Tensor:
        return torch.zeros_like(source.attention_mask).scatter(1, self.firsts, True)

    def compute_loss(
        self,
        model: Encoder,
        states: Tensor,
        source: Source,
        vocabulary: Vocabulary,
        smoothing: float,
    ) -> LossOutput:
        head = model.heads[self.task]
        logits = head(states).take_along_dim(self.firsts[..., None], 1)
        if head.crf:
            loss = -head.crf(logits, self.labels.clamp(min=0), self.labels != IGNORE, "token_mean")
        else:
            loss = functional.cross_entropy(logits.mT, self.labels, label_smoothing=smoothing)
        return LossOutput(loss, self.count)


class Tagger(Understanding[Tokens, Sentence, list[str]]):
    name = "ner"
    fields = ("text",)
    takes_tokens = True
    if_long = "are read in overlapping windows"

    def head_config(self, examples: Sequence[Tokens]) -> HeadConfig:
        tags = {tag for example in examples for tag in example.tags}
        return HeadConfig("TokenClassification", tuple(sorted(tags)), crf=True)

    def read(self, text: Sentence) -> list[Window]:
        tokens = text.split() if isinstance(text, str) else text
        return slide(self.tokenizer, self.tokenizer.words(tokens), self.limit, _OVERLAP)

    def windows(self, example: Tokens) -> list[Window]:
        return [replace(w, target=example.tags[w.start : w.end]) for w in self.read(example.tokens)]

    def batch(self, windows: Sequence[Window]) -> Batch:
        sentences = [window.words for window in windows]
        firsts = pad([self.tokenizer.starts(words)[:-1] for words in sentences], 0)
        labels = pad([list(map(self.labels.index, window.target)) for window in windows], IGNORE)
        tags = Tags(self.name, firsts, labels, sum(map(len, sentences)))
        return Batch(Source.of(self.tokenizer, sentences), tags, task=self.name)

    def gather(self, windows: Sequence[Window], logits: Sequence[Tensor]) -> Tensor:
        pairs = zip(windows, logits, strict=True)
        return stitch(windows, [rows[self.tokenizer.starts(w.words)[:-1]] for w, rows in pairs])

    def decide(self, text: Sentence, logits: Tensor) -> list[str]:
        if self._crf and len(logits):
            [path] = self._crf.decode(logits[None], torch.ones(1, len(logits), dtype=torch.bool))
        else:
            path = logits.argmax(1).tolist()
        return [self.labels[number] for number in path]

    def _predict(
        self, texts: Sequence[Sentence], beams: int | None, batch_size: int
    ) -> list[list[str]]:
        self._crf = self._mean_crf()  # afresh, because training moves it
        return super()._predict(texts, beams, batch_size)

    @torch.no_grad()
    def _mean_crf(self) -> Any:
        """The members' transition scores, averaged as their logits are. No CRF counts as zeros."""
        crfs = [member.head.crf for member in self.members if member.head.crf]
        if not crfs:
            return None
        mean = deepcopy(crfs[0]).cpu().requires_grad_(False)
        for name, weight in mean.named_parameters():
            weight.copy_(sum(getattr(crf, name).cpu() for crf in crfs) / len(self.members))
        return mean

    @staticmethod
    def input_of(example: Tokens) -> Sentence:
        return example.tokens

    @staticmethod
    def reference(example: Tokens) -> list[str]:
        return list(example.tags)

    def score(self, outputs: Sequence[list[str]], examples: Sequence[Tokens]) -> dict[str, Score]:
        return tag_scores(outputs, [example.tags for example in examples])
