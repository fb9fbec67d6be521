"""Translate a file with a beam of 4: our search, against `generate` on batches in file order."""

from collections.abc import Sequence
from typing import cast

import torch

from benchmarks.speed.trial import EXAMPLES, now
from comix_pl.models.generator import Generator
from comix_pl.models.opening import open_model
from comix_pl.runs import Run
from comix_pl.tasks.generation.translation import Translator


def translate(name: str, texts: Sequence[str]) -> dict[str, float]:
    """`name` is a fine-tuned folder; or a backbone, which will more or less copy its input."""
    model = (
        cast(Generator, open_model(name, True, ("en", "hi")))
        .to("cuda" if torch.cuda.is_available() else "cpu")
        .eval()
    )
    if not Run.find(name):
        model.set_decoding(no_repeat_ngram_size=4)
    task = Translator(model, limit=model.positions)
    task.predict(texts[:1], beams=4)  # reads the weights in

    began = now()
    ours = task.predict(texts, beams=4, batch_size=EXAMPLES)
    between, stock = now(), list[str]()
    for start in range(0, len(texts), EXAMPLES):
        encoded = task.encode(texts[start : start + EXAMPLES])
        inputs = {key: ids.to(model.net.device) for key, ids in encoded.items()}
        most = min(task.longest_output(inputs["input_ids"].size(1)) + 1, model.positions)
        outputs = model.net.generate(**inputs, num_beams=4, max_length=most)
        stock += map(model.tokenizer.decode, outputs.tolist())
    same = sum(first == second for first, second in zip(ours, stock, strict=True))
    return {"vs_stock": (now() - between) / (between - began), "same": same, "lines": len(texts)}
