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
from comix_pl.training.processes import map_across_processes

from . import NEEDS_TAGS, MLMDataOptions

log = logging.getLogger(__name__)

# One sentence in so many is for validation, up to a limit.
_VALIDATION_EVERY = 20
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
        """The text's sentences, and any that an earlier step made."""
        synthetic = [
            Tokens(example.tokens, example.tags)
            for example in self.generated
            if isinstance(example, Synthetic)
        ]
        if synthetic:
            log.info("an earlier step made %d more sentences", len(synthetic))
        return self.text.read(synthetic)

    def parts(self) -> tuple[Part[Window], Part[Window]]:
        """Split the text for training and validation, keeping a sentence's windows together."""
        sentences = self._sentences
        if self.options.masking == "standard":
            by_sentence = [self._all_windows(sentence) for sentence in sentences]
        else:
            switching = map(self._switching_windows, self._with_tags(sentences))
            by_sentence = [windows for windows in switching if windows]
            dropped = len(sentences) - len(by_sentence)
            log.info("%d of %d sentences have no switch and are left out", dropped, len(sentences))
        if len(by_sentence) < 2:
            raise ComixError(
                f"{len(by_sentence)} sentences are too few for {self.options.masking} MLM"
            )

        Random(0).shuffle(by_sentence)
        set_aside = min(max(len(by_sentence) // _VALIDATION_EVERY, 1), _MOST_VALIDATION)
        train = [window for windows in by_sentence[set_aside:] for window in windows]
        validation = [window for windows in by_sentence[:set_aside] for window in windows]
        self._log_mask_rate(train)
        return Part.whole(train), Part.whole(validation)

    def sides(self, example: Window) -> tuple[list[Word], list[Word]]:
        return example.words, []

    def collate(self, examples: list[Window], random: Random, share: slice) -> Batch:
        return mlm_batch(self.tokenizer, examples, self.options.mask_rate, random, share)

    def _all_windows(self, sentence: Tokens) -> list[Window]:
        return slide(self.tokenizer, self.tokenizer.words(sentence.tokens), self.max_length)

    def _switching_windows(self, sentence: Tokens) -> list[Window]:
        """The windows of a sentence that hold a switch.

        A window's target says which of its words may be masked. With no target, any may be.
        """
        is_at_switch = at_switch(sentence.tokens, sentence.tags)
        windows = []
        for window in self._all_windows(sentence):
            flags = is_at_switch[window.start : window.end]
            if any(flags):
                maskable = flags if self.options.masking == "switch" else None
                windows.append(replace(window, target=maskable))
        return windows

    def _with_tags(self, sentences: list[Tokens]) -> list[Tokens]:
        """Have the tagger give language tags to the sentences that lack them."""
        untagged = [sentence.tokens for sentence in sentences if not sentence.tags]
        if not untagged:
            return sentences
        if not self.text.tagger:
            raise ComixError(NEEDS_TAGS)
        tags = iter(map_across_processes(load_task([self.text.tagger]).predict, untagged))
        return [
            sentence if sentence.tags else Tokens(sentence.tokens, tuple(next(tags)))
            for sentence in sentences
        ]

    def _log_mask_rate(self, windows: list[Window]) -> None:
        all_pieces = maskable_pieces = 0
        for window in windows:
            for number, word in enumerate(window.words):
                all_pieces += len(word.ids)
                if not window.target or window.target[number]:
                    maskable_pieces += len(word.ids)
        percent = 100 * self.options.mask_rate
        message = "masking %.1f%% of the allowed tokens, which is %.1f%% of all tokens"
        log.info(message, percent, percent * (maskable_pieces / all_pieces))
