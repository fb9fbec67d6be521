"""A tag for every word: entities, languages or any other labelling."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from comix_pl.examples import Tokens
from comix_pl.metrics import Score
from comix_pl.metrics.entities import tag_scores
from comix_pl.models.encoder import Encoder
from comix_pl.models.heads import HeadConfig
from comix_pl.models.linear.model import LinearModel
from comix_pl.models.vocabulary import Vocabulary
from comix_pl.objectives.batches import IGNORE, Batch, LossOutput, Source, pad
from comix_pl.objectives.windows import Window, slide, stitch
from comix_pl.tasks.labelling import chains
from comix_pl.tasks.labelling.base import Labelling, Scales
from comix_pl.tasks.task import Outcome
from comix_pl.text.punctuation import Punctuation

# A text, which is split at spaces, or its tokens.
Sentence = str | Sequence[str]
_OVERLAP = 0.25


def tokens_of(text: Sentence) -> Sequence[str]:
    return text.split() if isinstance(text, str) else text


@dataclass
class Tags:
    """Both tensors are [batch, words], so that the CRF runs over words and meets no gaps.

    Attributes:
        firsts: Where each word's first piece is in the source.
    """

    task: str
    firsts: Tensor
    labels: Tensor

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
        return LossOutput(loss, int((self.labels != IGNORE).sum()))


class Tagger(Labelling[Tokens, Sentence, list[str]]):
    name = "ner"
    fields = ("text",)
    takes_tokens = True
    if_long = "are read in overlapping windows"

    def head_config(self, examples: Sequence[Tokens]) -> HeadConfig:
        tags = {tag for example in examples for tag in example.tags}
        return HeadConfig("TokenClassification", tuple(sorted(tags)), crf=True)

    def read(self, text: Sentence) -> list[Window]:
        return slide(self.tokenizer, self.tokenizer.words(tokens_of(text)), self.limit, _OVERLAP)

    def windows(self, example: Tokens) -> list[Window]:
        return [replace(w, target=example.tags[w.start : w.end]) for w in self.read(example.tokens)]

    def batch(self, windows: Sequence[Window]) -> Batch:
        sentences = [window.words for window in windows]
        firsts = pad([self.tokenizer.starts(words)[:-1] for words in sentences], 0)
        labels = pad([list(map(self.labels.index, window.target)) for window in windows], IGNORE)
        tags = Tags(self.name, firsts, labels)
        return Batch(Source.of(self.tokenizer, sentences), tags, task=self.name)

    def gather(self, windows: Sequence[Window], logits: Sequence[Tensor]) -> Tensor:
        pairs = zip(windows, logits, strict=True)
        return stitch(windows, [rows[self.tokenizer.starts(w.words)[:-1]] for w, rows in pairs])

    def _linear_models(
        self, train: Sequence[Tokens], labels: Sequence[str]
    ) -> Iterable[LinearModel]:
        from comix_pl.models.linear.fitting import taggers

        return taggers(train, labels)

    def fit_linear(self, train: Sequence[Tokens], validation: Sequence[Tokens]) -> None:
        super().fit_linear(train, validation)
        punctuation = Punctuation.learn(token for example in train for token in example.tokens)
        self.model.blend = replace(self.model.blend, punctuation=punctuation)

    def _linear_logits(self, linear: LinearModel, texts: Sequence[Sentence]) -> list[Tensor]:
        return list(map(torch.from_numpy, linear.word_logits(list(map(tokens_of, texts)))))

    def _transitions(self) -> Tensor:
        """[labels + 2, labels, scales], blended as the evidence is. No CRF counts as zeros."""
        count = len(self.labels)
        table = torch.zeros(count + 2, count, 2 * len(self.members), dtype=torch.double)
        for number, member in enumerate(self.members):
            if member.has_transformer and member.head.crf:
                table[..., 2 * number] = chains.packed(member.head.crf)
            if member.blend:
                table[:count, :, 2 * number + 1] = torch.tensor(member.blend.linear.transitions)
        return table

    def _loss(
        self, examples: Sequence[Tokens], evidence: Sequence[Tensor]
    ) -> Callable[[Scales], float]:
        transitions, labels, batches = self._transitions(), self.labels, []
        for numbers, table, mask in chains.batches(evidence):
            tags = pad([list(map(labels.index, examples[n].tags)) for n in numbers], 0)
            batches.append((table.double(), tags, mask))

        def loss(scales: Scales) -> float:
            by = transitions.new_tensor(scales)
            return -sum(
                chains.log_likelihood(t @ by, tags, m, transitions @ by) for t, tags, m in batches
            )

        return loss

    def outcomes(
        self, texts: Sequence[Sentence], evidence: Sequence[Tensor], scales: Scales
    ) -> list[Outcome]:
        by, labels = torch.tensor(scales, dtype=torch.double), self.labels
        decoded = chains.decode([own.double() @ by for own in evidence], self._transitions() @ by)
        return [
            Outcome([labels[number] for number in path], chance if path else None, rows.numpy())
            for path, chance, rows in decoded
        ]

    @staticmethod
    def input_of(example: Tokens) -> Sentence:
        return example.tokens

    @staticmethod
    def reference(example: Tokens) -> list[str]:
        return list(example.tags)

    def score(self, outputs: Sequence[list[str]], examples: Sequence[Tokens]) -> dict[str, Score]:
        return tag_scores(outputs, [example.tags for example in examples])


class PartsOfSpeech(Tagger):
    name = "pos"


class WordLanguages(Tagger):
    name = "lid"
