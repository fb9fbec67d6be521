"""Code-mixed text for masked language modelling, standard or code-switched."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from random import Random

from comix_pl.data.inputs import Inputs
from comix_pl.data.mixed_text import MixedText
from comix_pl.errors import ComixError
from comix_pl.examples import Synthetic, Tokens
from comix_pl.method.losses import Batch
from comix_pl.method.mlm import at_switch, mlm_batch
from comix_pl.models.model import Model
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.tokenizer import Word
from comix_pl.prediction.windows import Window, slide
from comix_pl.text.words import text_keys
from comix_pl.training.datamodule import ExampleData, Part
from comix_pl.training.processes import divided

from . import NEEDS_TAGS, MLMDataOptions

log = logging.getLogger(__name__)

_MOST_VALIDATION = 200


class MLMData(ExampleData[Window]):
    """Real code-mixed text."""

    task_name = "mlm"

    options: MLMDataOptions

    def __init__(self, inputs: Inputs, model: Model, seed: int, options: MLMDataOptions) -> None:
        model.require("masking", "mlm")
        super().__init__(inputs, model, seed, options)

    @cached_property
    def text(self) -> MixedText:
        return self.options.mixed_text(self.inputs)

    @property
    def masks_words(self) -> bool:
        return True

    @property
    def set_names(self) -> list[str]:
        return self.text.names

    def training_keys(self) -> Iterable[str]:
        return (key for sentence in self._sentences for key in text_keys(sentence.text))

    @cached_property
    def _sentences(self) -> list[Tokens]:
        made = [
            Tokens(one.tokens, one.tags) for one in self.generated if isinstance(one, Synthetic)
        ]
        if made:
            log.info("an earlier step made %d more sentences", len(made))
        return self.text.read(made)

    def parts(self) -> tuple[Part[Window], Part[Window]]:
        sentences = self._sentences
        if self.options.masking == "standard":
            windows = [
                slide(self.tokenizer, self.tokenizer.words(s.tokens), self.max_length)
                for s in sentences
            ]
        else:
            windows = list(filter(None, map(self._switching, self._with_tags(sentences))))
            dropped = len(sentences) - len(windows)
            log.info("%d of %d sentences have no switch and are left out", dropped, len(sentences))
        if len(windows) < 2:
            raise ComixError(f"{len(windows)} sentences are too few for {self.options.masking} MLM")
        Random(0).shuffle(windows)
        count = min(max(len(windows) // 20, 1), _MOST_VALIDATION)
        train, validation = (
            [w for own in s for w in own] for s in (windows[count:], windows[:count])
        )
        self._report_rate(train)
        return Part.whole(train), Part.whole(validation)

    def sides(self, example: Window) -> tuple[list[Word], list[Word]]:
        return example.words, []

    def collate(self, examples: list[Window], random: Random, share: slice) -> Batch:
        return mlm_batch(self.tokenizer, examples, self.options.mask_rate, random, share)

    def _switching(self, sentence: Tokens) -> list[Window]:
        """The windows of a sentence that hold a switch, with the words that may be masked."""
        flags = at_switch(sentence.tokens, sentence.tags)
        return [
            replace(
                window,
                target=flags[window.start : window.end]
                if self.options.masking == "switch"
                else None,
            )
            for window in slide(
                self.tokenizer, self.tokenizer.words(sentence.tokens), self.max_length
            )
            if any(flags[window.start : window.end])
        ]

    def _with_tags(self, sentences: list[Tokens]) -> list[Tokens]:
        untagged = [sentence.tokens for sentence in sentences if not sentence.tags]
        if not untagged:
            return sentences
        if not self.text.tagger:
            raise ComixError(NEEDS_TAGS)
        tags = iter(divided(load_task([self.text.tagger]).predict, untagged))
        return [s if s.tags else Tokens(s.tokens, tuple(next(tags))) for s in sentences]

    def _report_rate(self, windows: list[Window]) -> None:
        pieces = [
            (len(word.ids), not window.target or window.target[number])
            for window in windows
            for number, word in enumerate(window.words)
        ]
        share = sum(count for count, allowed in pieces if allowed) / sum(c for c, _ in pieces)
        rates = 100 * self.options.mask_rate, 100 * self.options.mask_rate * share
        log.info("masking %.1f%% of the allowed tokens, which is %.1f%% of all tokens", *rates)
