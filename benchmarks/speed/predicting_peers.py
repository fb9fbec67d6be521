"""The ways in which a user could predict without comix. Each reads a `transformers` folder."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import ctranslate2
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import quantize_dynamic

from benchmarks.speed.trial import EXAMPLES
from comix_pl.prediction.runtimes.exported import thread_count
from comix_pl.prediction.tasks.generation import Generation
from comix_pl.prediction.tasks.task import AnyTask

Predict = Callable[[Sequence[str]], object]

_CLASSIFY_ONCE = """
import sys, transformers
transformers.pipeline("text-classification", sys.argv[1], device="cpu")(input())
"""
_TRANSLATE_ONCE = """
import sys, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
net = transformers.AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1])
net.generate(**tokenizer(input(), return_tensors="pt"), max_length=64)
"""


def stock(folder: Path, task: AnyTask) -> Predict:
    """`pipeline` or `generate`, in fp32."""
    if isinstance(task, Generation):
        return _generating(folder, task)
    classify = transformers.pipeline("text-classification", str(folder), device="cpu")
    cut = {"truncation": True, "max_length": task.limit}
    return lambda texts: classify(list(texts), batch_size=EXAMPLES, **cut)


def stock_command(folder: Path, task: AnyTask) -> list[str]:
    """A script that answers the line on its standard input, as `stock` does."""
    script = _TRANSLATE_ONCE if isinstance(task, Generation) else _CLASSIFY_ONCE
    return [sys.executable, "-c", script, str(folder)]


def _generating(folder: Path, task: Generation) -> Predict:
    """Call `generate` with the folder's beam and our bound on an output's length."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    net = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)

    def translate(texts: Sequence[str]) -> list[str]:
        outputs = []
        for batch in _batches(texts):
            inputs = tokenizer(batch, padding=True, return_tensors="pt")
            most = min(task.longest_output(inputs["input_ids"].size(1)), task.tokenizer.positions)
            ids = net.generate(**inputs, max_length=most)
            outputs += tokenizer.batch_decode(ids, skip_special_tokens=True)
        return outputs

    return translate


def onnx_int8(folder: Path, task: AnyTask, scratch: Path) -> Predict:
    """The classifier as torch exports it and ONNX Runtime quantizes it, in padded batches."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    net = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    names = ["input_ids", "attention_mask"]
    sample = tokenizer(["a short text", "another"], padding=True, return_tensors="pt")
    axes = {name: {0: "batch", 1: "length"} for name in names}
    graph = scratch / "peer.onnx"
    inputs = tuple(sample[name] for name in names)
    torch.onnx.export(net, inputs, graph, input_names=names, dynamic_axes=axes, dynamo=False)
    quantize_dynamic(graph, graph)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    session = onnxruntime.InferenceSession(graph, options)
    cut = {"truncation": True, "max_length": task.limit}

    def classify(texts: Sequence[str]) -> list[int]:
        labels = []
        for batch in _batches(texts):
            arrays = tokenizer(batch, padding=True, return_tensors="np", **cut)
            [logits] = session.run(None, {name: arrays[name] for name in names})
            labels += logits.argmax(1).tolist()
        return labels

    return classify


def ctranslate_int8(folder: Path, task: Generation, converted: Path) -> Predict:
    """CTranslate2's own batching and search, with the folder's beam, on `converted` weights."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    translator = ctranslate2.Translator(
        str(converted), compute_type="int8", intra_threads=thread_count()
    )
    forced = tokenizer.convert_ids_to_tokens(task.tokenizer.special_tokens.target_prefix[1:])
    decoding = task.model.decoding

    def translate(texts: Sequence[str]) -> list[str]:
        outputs = []
        for batch in _batches(texts):
            sources = list(map(tokenizer.convert_ids_to_tokens, tokenizer(batch).input_ids))
            results = translator.translate_batch(
                sources,
                [forced] * len(batch) if forced else None,
                beam_size=decoding.beams,
                no_repeat_ngram_size=decoding.no_repeat_ngram_size,
                max_decoding_length=task.longest_output(max(map(len, sources))),
            )
            outputs += [tokenizer.convert_tokens_to_string(own.hypotheses[0]) for own in results]
        return outputs

    return translate


def _batches(texts: Sequence[str]) -> list[list[str]]:
    return [list(texts[start : start + EXAMPLES]) for start in range(0, len(texts), EXAMPLES)]
