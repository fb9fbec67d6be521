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
        if not is_causal(config := model.net.config):
            raise ComixError(
                f"prompt needs a decoder-only BACKBONE, not a {config.model_type} model"
            )
        if not model.predicts_words:
            raise ComixError("prompt needs the language model's output layer, which this one lacks")
        own = FinetuneOptions(beams=options.beams, predictor="transformer", copy_literals=False)
        super().__init__(model, pair, own)

    def setup(self, stage: str) -> None:
        super().setup(stage)
        task, instruction = self.data.task, TASKS[self.data.task_name].instruction(self.pair)
        shots = [(task.input_of(example), task.reference(example)) for example in self.data.shots]
        if isinstance(self.model, Encoder):
            answers = self._answer_with_labels(self.model)
            listed = (
                own if own == label else f"{own} for {label}" for label, own in answers.items()
            )
            instruction += f" Answer with one of: {', '.join(listed)}."
            shots = [(text, answers[label]) for text, label in shots]
        self.model.instruct(instruction, shots)
        if (length := self.model.tokenizer.source_length([])) > self.model.positions // 2:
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
        choices: list[Sequence[str]] = [labels, ascii_letters.swapcase()[: len(labels)]]
        for answers in choices:
            firsts = [model.tokenizer.word(answer).ids[0] for answer in answers]
            if len(set(firsts)) == len(labels):
                head.output_layer.weight.copy_(model.net.get_output_embeddings().weight[firsts])
                return dict(zip(labels, answers, strict=True))
        raise ComixError(f"a prompt cannot tell these {len(labels)} labels apart by one token")
