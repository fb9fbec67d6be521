"""Predict with exports, beside the peers on a full-sized model."""

import json
import subprocess
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import comix_pl
from benchmarks.speed import predicting_peers as peers
from benchmarks.speed.predicting_peers import Predict
from benchmarks.speed.trial import COMIX, environment
from comix_pl.data.splits import Splits
from comix_pl.data.store import Store
from comix_pl.deploy.export import Evidence, export, main_score
from comix_pl.prediction.loading import load_task
from comix_pl.prediction.runtimes.exported import Export
from comix_pl.prediction.tasks.generation import Generation
from comix_pl.text.preparation import prepared_text

CLIENTS = 32
_ALONE = 16  # messages that are timed one at a time
_STARTS = 3
_EVIDENCE = 200  # validation examples, on which an export chooses its form


def measure(
    folders: Mapping[str, Path], splits: Splits, timed: int, scored: int
) -> dict[str, dict[str, float | str]]:
    """Export each model, and return its figures by its name.

    Args:
        folders: The models. The peers and the reference score are always the first one's.
        splits: Their data.
        timed: How many of the distinct test texts are timed.
        scored: How many test examples are scored.
    """
    full_name, full_folder = next(iter(folders.items()))
    full = load_task([full_folder], "cpu")
    writes = isinstance(full, Generation)
    # Prepared beforehand, so that our cleaning does not give the peers longer texts than us.
    steps = () if writes else full.tokenizer.preparation
    prepared = (prepared_text(full.input_of(example), steps) for example in splits.test)
    texts = list(dict.fromkeys(prepared))[:timed]
    by_length = sorted(texts, key=lambda text: len(full.tokenizer.subwords.encode(text)))
    examples = splits.test[:scored]
    _, reference_score = main_score(full, examples)

    stock = _warmed(peers.stock(full_folder, full))
    peer_seconds = {"default": _timed(stock, texts), "tuned": _timed(stock, by_length)}
    peer_alone = _timed_alone(stock, texts)
    peer_start = _start(peers.stock_command(full_folder, full), texts[0])

    figures: dict[str, dict[str, float | str]] = {}
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        evidence = Evidence("validation", splits.validation[:_EVIDENCE], splits.train)
        for name, original in folders.items():
            export(original, scratch / name, evidence, only=None, store=Store(scratch))
        if not isinstance(full, Generation):
            int8 = peers.onnx_int8(full_folder, full, scratch)
            peer_seconds["int8"] = _timed(_warmed(int8), by_length)
        elif Export.load(scratch / full_name).runtime == "ctranslate2":
            int8 = peers.ctranslate_int8(full_folder, full, scratch / full_name)
            peer_seconds["int8"] = _timed(_warmed(int8), by_length)

        for name in folders:
            out = scratch / name
            ours = _warmed(comix_pl.load(out).predict)
            seconds = _timed(ours, texts)
            start = _start([*COMIX, "predict", str(out), "--separator=none"], texts[0])
            _, score = main_score(load_task([out]), examples)
            figures[name] = {
                **{f"vs_{peer}": theirs / seconds for peer, theirs in peer_seconds.items()},
                "score_change": score - reference_score,
                "texts_per_second": len(texts) / seconds,
                "alone_vs_peer": peer_alone / _timed_alone(ours, texts),
                "start_seconds": start,
                "start_vs_peer": peer_start / start,
                "size_mb": _size(out) / 1e6,
                "size_share": _size(out) / _size(full_folder),
                **({} if writes else {"served_share": seconds / _served(out, texts)}),
                "texts": len(texts),
                "scored_texts": len(examples),
                "form": Export.load(out).precision,
            }
    return figures


def _warmed(predict: Predict) -> Predict:
    predict(["warm up"])
    return predict


def _timed_alone(predict: Predict, texts: Sequence[str]) -> float:
    return sum(_timed(predict, [text]) for text in texts[:_ALONE])


def _timed(predict: Predict, texts: Sequence[str]) -> float:
    began = time.perf_counter()
    predict(texts)
    return time.perf_counter() - began


def _start(command: Sequence[str], text: str) -> float:
    """The median seconds that a command takes for one text, from its launch to its end."""

    def seconds() -> float:
        began = time.perf_counter()
        line = json.dumps(text).encode()
        subprocess.run(command, input=line, check=True, capture_output=True, env=environment())
        return time.perf_counter() - began

    return median(seconds() for _ in range(_STARTS))


def _served(folder: Path, texts: Sequence[str]) -> float:
    """The seconds for `CLIENTS` on this machine to post each text by itself. None may fail."""
    command = [*COMIX, "serve", str(folder), "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment()) as server:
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


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir() if file.is_file())
