"""Write a few-shot prompt into a decoder-only model."""

from collections.abc import Sequence
from string import ascii_letters

import torch

from comix_pl.errors import ComixError
from comix_pl.models.encoder import Encoder
from comix_pl.models.family import is_causal
from comix_pl.models.model import Model
from comix_pl.prediction.tasks.table import TASKS
from comix_pl.text.pairs import Pair

from ..finetune import FinetuneOptions
from ..finetune.module import FinetuneModule
from . import PromptOptions
from .datamodule import PromptData


class PromptModule(FinetuneModule):
    """Put examples in the model's prompt, and score it as fine-tuning would."""

    data: PromptData

    def __init__(self, model: Model, pair: Pair, options: PromptOptions) -> None:
        config = model.net.config
        if not is_causal(config):
            raise ComixError(
                f"prompt needs a decoder-only BACKBONE, not a {config.model_type} model"
            )
        if not model.predicts_words:
            raise ComixError("prompt needs the language model's output layer, which this one lacks")
        finetune_options = FinetuneOptions(
            beams=options.beams, predictor="transformer", copy_literals=False
        )
        super().__init__(model, pair, finetune_options)

    def setup(self, stage: str) -> None:
        super().setup(stage)
        task = self.data.task
        instruction = TASKS[self.data.task_name].instruction(self.pair)
        shots = [(task.input_of(example), task.reference(example)) for example in self.data.shots]
        if isinstance(self.model, Encoder):
            answers = self._answer_with_labels(self.model)
            listed = (
                answer if answer == label else f"{answer} for {label}"
                for label, answer in answers.items()
            )
            instruction += f" Answer with one of: {', '.join(listed)}."
            shots = [(text, answers[label]) for text, label in shots]
        self.model.instruct(instruction, shots)
        length = self.model.tokenizer.source_length([])  # of the prompt with no input
        if length > self.model.positions // 2:
            raise ComixError(
                f"the prompt takes {length} of the {self.model.positions} pieces that the model "
                "reads; lower --prompt.data.shots"
            )

    @torch.no_grad()
    def _answer_with_labels(self, model: Encoder) -> dict[str, str]:
        """Make each label's logit that of its answer's first token, and return the answers.

        They are the labels themselves if those begin differently, and otherwise letters.
        """
        head = model.heads[self.data.task_name]
        labels = head.head_config.labels
        letters = ascii_letters.swapcase()[: len(labels)]  # capitals first
        choices: list[Sequence[str]] = [labels, letters]
        for answers in choices:
            first_ids = [model.tokenizer.word(answer).ids[0] for answer in answers]
            if len(set(first_ids)) == len(labels):
                answer_rows = model.net.get_output_embeddings().weight[first_ids]
                head.output_layer.weight.copy_(answer_rows)
                return dict(zip(labels, answers, strict=True))
        raise ComixError(f"a prompt cannot tell these {len(labels)} labels apart by one token")
