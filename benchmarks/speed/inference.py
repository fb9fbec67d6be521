"""Predict with an export, beside `transformers` in fp32 on the model that it came from."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import torch
import transformers

import comix_pl
from benchmarks.speed.trial import EXAMPLES
from comix_pl.data.splits import Splits
from comix_pl.data.store import Store
from comix_pl.deploy.export import Evidence, export, main_score
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.tasks.generation import Generation
from comix_pl.prediction.tasks.task import AnyTask
from comix_pl.text.preparation import prepared_text

CLIENTS = 32
_ALONE = 16  # messages that are timed one at a time
_COMIX = sys.executable, "-m", "comix_pl.cli"
Predict = Callable[[Sequence[str]], object]


def measure(folder: Path, splits: Splits, count: int) -> dict[str, float | str]:
    """Export a model, and time it beside the peer on the first `count` distinct test texts.

    The export chooses its form on the validation part.
    """
    original = load_task([folder], "cpu")
    writes = original.tokenizer.generative
    # Prepared beforehand, so that our cleaning does not give the peers longer texts than us.
    steps = () if writes else original.tokenizer.preparation
    distinct = {
        prepared_text(original.input_of(example), steps): example for example in splits.test
    }
    texts = list(distinct)[:count]
    examples = list(distinct.values())[:count]
    peer = _peer(folder, original)
    by_length = sorted(texts, key=lambda text: len(original.tokenizer.subwords.encode(text)))
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "export")
        evidence = Evidence("validation", splits.validation, splits.train)
        form = export(folder, out, evidence, only=None, store=Store(Path(scratch))).precision
        ours = comix_pl.load(out).predict
        ours(["warm up"])
        peer(["warm up"])
        seconds = {
            "ours": _timed(ours, texts),
            "default": _timed(peer, texts),
            "tuned": _timed(peer, by_length),
        }
        peer_alone = sum(_timed(peer, [text]) for text in texts[:_ALONE])
        ours_alone = sum(_timed(ours, [text]) for text in texts[:_ALONE])
        exported = load_task([out])
        _, before = main_score(original, examples)
        _, after = main_score(exported, examples)
        return {
            "vs_default": seconds["default"] / seconds["ours"],
            "vs_tuned": seconds["tuned"] / seconds["ours"],
            "score_change": after - before,
            "texts_per_second": len(texts) / seconds["ours"],
            "alone_vs_peer": peer_alone / ours_alone,
            "start_seconds": median(_start(out, texts[0]) for _ in range(3)),
            "size_share": _size(out) / _size(folder),
            **({} if writes else {"served_share": seconds["ours"] / _served(out, texts)}),
            "texts": len(texts),
            "form": form,
        }


def _peer(folder: Path, task: AnyTask) -> Predict:
    """Load the model with `transformers`, and return its way to predict."""
    if isinstance(task, Generation):
        return _generating_peer(folder, task)
    classify = transformers.pipeline("text-classification", str(folder), device="cpu")
    cut = {"truncation": True, "max_length": task.limit}
    return lambda texts: classify(list(texts), batch_size=EXAMPLES, **cut)


def _generating_peer(folder: Path, task: Generation) -> Predict:
    """Call `generate` with the folder's beam and our bound on an output's length."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    net = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)

    def translate(texts: Sequence[str]) -> list[str]:
        outputs = []
        for start in range(0, len(texts), EXAMPLES):
            inputs = tokenizer(texts[start : start + EXAMPLES], padding=True, return_tensors="pt")
            most = min(task.longest_output(inputs["input_ids"].size(1)), task.tokenizer.positions)
            ids = net.generate(**inputs, max_length=most)
            outputs += tokenizer.batch_decode(ids, skip_special_tokens=True)
        return outputs

    return translate


def _timed(predict: Predict, texts: Sequence[str]) -> float:
    began = time.perf_counter()
    predict(texts)
    return time.perf_counter() - began


def _start(folder: Path, text: str) -> float:
    """The seconds that `comix predict` takes for a text, from its launch to its end."""
    began = time.perf_counter()
    line = json.dumps(text).encode()
    command = [*_COMIX, "predict", str(folder), "--separator=none"]
    subprocess.run(command, input=line, check=True, capture_output=True, env=_environment())
    return time.perf_counter() - began


def _served(folder: Path, texts: Sequence[str]) -> float:
    """The seconds for `CLIENTS` on this machine to post each text by itself. None may fail."""
    command = [*_COMIX, "serve", str(folder), "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=_environment()) as server:
        assert server.stderr
        announcement = next(line for line in server.stderr if "serving on" in line)
        address = announcement.split("//")[1].strip()

        def post(messages: Sequence[str]) -> None:
            connection = HTTPConnection(address)
            for text in messages:
                body = json.dumps({"inputs": [text]}).encode()
                connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
                [_] = json.load(connection.getresponse())["predictions"]

        try:
            post(["warm up"])
            with ThreadPoolExecutor(CLIENTS) as clients:
                began = time.perf_counter()
                list(clients.map(post, (texts[client::CLIENTS] for client in range(CLIENTS))))
                return time.perf_counter() - began
        finally:
            server.terminate()


def _environment() -> dict[str, str]:
    return os.environ | {"COMIX_ARGS": "", "COMIX_TOKEN": ""}


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir() if file.is_file())
