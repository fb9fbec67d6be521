"""Train as the `transformers` examples do."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers

from benchmarks.speed.trial import EXAMPLES, MAX_LENGTH, Timing, Trial, miniature, now, peak_gb
from comix_pl.devices import usual_device

_TUNING = {"train_sampling_strategy": "group_by_length", "optim": "adamw_torch_fused"}
_RECIPE = {"num_train_epochs": 3, "per_device_train_batch_size": 16, "learning_rate": 5e-5}


class _Clock(transformers.TrainerCallback):
    def __init__(self) -> None:
        self.ends: list[float] = []

    def on_step_end(self, *_: object, **__: object) -> None:
        self.ends.append(now())


def train(trial: Trial, tuned: bool) -> Timing:
    """With the defaults and dynamic padding; `tuned` groups by length and asks for fused AdamW."""
    transformers.logging.set_verbosity_error()
    transformers.set_seed(1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(trial.backbone)
    model, collator, examples = _ingredients(trial, tokenizer)
    translates = trial.work == "translation"
    prefix = "Seq2Seq" if translates else ""
    with TemporaryDirectory() as folder:
        arguments = getattr(transformers, f"{prefix}TrainingArguments")(
            folder,
            per_device_train_batch_size=EXAMPLES,
            max_steps=trial.steps + 1,
            use_cpu=usual_device() == "cpu",
            save_strategy="no",
            **(_TUNING if tuned else {}),
        )
        clock = _Clock()
        trainer = getattr(transformers, f"{prefix}Trainer")(
            model, arguments, collator, examples, callbacks=[clock]
        )
        order = list(trainer._get_train_sampler())
        epoch = [order[end - EXAMPLES : end] for end in range(EXAMPLES, len(order) + 1, EXAMPLES)]

        def lengths(batch: list[int]) -> torch.Tensor:
            sides = ["input_ids", "labels"] if translates else ["input_ids"]
            return torch.tensor([[len(examples[n][side]) for side in sides] for n in batch])

        batches = miniature(epoch, lambda batch: int(lengths(batch).amax(0).sum()), trial.steps)
        trainer._get_train_sampler = lambda *_: [n for batch in batches for n in batch]
        trainer.train()
    tokens = sum(int(lengths(batch).sum()) for batch in batches[1:])
    return Timing(tokens, clock.ends[-1] - clock.ends[0], peak_gb())


def finetune_classifier(backbone: str, rows: list[tuple[str, str]], folder: Path) -> None:
    """Run the tuned Trainer by BERT's usual recipe, and save the model in `folder`."""
    transformers.set_seed(1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone)
    model, collator, examples = _ingredients(Trial("classification", backbone, rows, 0), tokenizer)
    model.config.id2label = dict(enumerate(sorted({label for _, label in rows})))
    arguments = transformers.TrainingArguments(
        str(folder), use_cpu=usual_device() == "cpu", save_strategy="no", **_RECIPE, **_TUNING
    )
    trainer = transformers.Trainer(model, arguments, collator, examples, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()


def classify(folder: Path, texts: list[str]) -> list[str]:
    pipeline = transformers.pipeline("text-classification", str(folder))
    return [answer["label"] for answer in pipeline(texts, batch_size=EXAMPLES)]


def _ingredients(trial: Trial, tokenizer: Any) -> tuple[Any, Any, list[dict[str, Any]]]:
    """The model, the collator and the tokenized examples for the trial's kind of work."""

    def load(kind: str, **options: Any) -> Any:
        auto = getattr(transformers, f"AutoModelFor{kind}")
        return auto.from_pretrained(trial.backbone, dtype=torch.float32, **options)

    cut = {"truncation": True, "max_length": MAX_LENGTH}
    if trial.work == "translation":
        model = load("Seq2SeqLM")
        examples = [dict(tokenizer(text, text_target=other, **cut)) for text, other in trial.rows]
        return model, transformers.DataCollatorForSeq2Seq(tokenizer, model), examples
    examples = [dict(tokenizer(text, **cut)) for text, _ in trial.rows]
    if trial.work == "mlm":
        return load("MaskedLM"), transformers.DataCollatorForLanguageModeling(tokenizer), examples
    labels = sorted({label for _, label in trial.rows})
    for example, (_, label) in zip(examples, trial.rows, strict=True):
        example["labels"] = labels.index(label)
    model = load("SequenceClassification", num_labels=len(labels))
    return model, transformers.DataCollatorWithPadding(tokenizer), examples
