"""Models on ONNX Runtime.

A graph reads one text, and each core runs its own. So nothing is padded, activations stay in the
cache, and int8's scales, which come from the input, never depend on other texts.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy
import onnxruntime
from numpy.typing import NDArray

from comix_pl.prediction.model import Floats, HeadConfig, Sentences
from comix_pl.prediction.runtimes.exported import Export, Exported, threads
from comix_pl.prediction.search import Decoding, Next, beam_search
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.runs import Run

MODEL, ENCODER, DECODER = "model.onnx", "encoder.onnx", "decoder.onnx"
_SLOWER = ["SkipLayerNormFusion"]  # fused, the two steps take four times as long
Arrays = dict[str, NDArray[Any]]
Result = TypeVar("Result")


def graph_inputs(tokenizer: WordTokenizer, words: Sequence[Word]) -> Arrays:
    """Each is [1, length]. The channels come apart, since a graph cannot easily part them."""
    inputs = tokenizer.inputs(words)
    if tokenizer.phonetic:
        ids, length = inputs["input_ids"], tokenizer.lengths(words)[0]
        inputs = {name: own if name == "word_ids" else own[:length] for name, own in inputs.items()}
        inputs["phonetic_ids"] = [own - tokenizer.text_size for own in ids[length:]]
    return {name: numpy.array([own], numpy.int64) for name, own in inputs.items()}


class Graph:
    def __init__(self, file: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(
            file, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER
        )
        self.shapes = {own.name: own.shape for own in self._session.get_inputs()}
        self._outputs = [own.name for own in self._session.get_outputs()]

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> Arrays:
        found = self._session.run(None, {name: inputs[name] for name in self.shapes})
        return dict(zip(self._outputs, found, strict=True))


class _Threaded(Exported):
    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        super().__init__(folder, run, export)
        self._pool = ThreadPoolExecutor(threads())

    def _each(
        self, work: Callable[..., Result], sentences: Sentences, *more: Sequence[int]
    ) -> list[Result]:
        inputs = [graph_inputs(self.tokenizer, words) for words in sentences]
        return list((self._pool.map if inputs[1:] else map)(work, inputs, *more))


class OnnxScorer(_Threaded):
    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        super().__init__(folder, run, export)
        self._graph = Graph(folder / MODEL)

    def head_config(self, task: str) -> HeadConfig:
        assert self.export.head
        return self.export.head

    def transitions(self, task: str) -> Floats | None:
        return numpy.array(own) if (own := self.export.transitions) else None

    def logits(self, task: str, sentences: Sentences) -> list[Floats]:
        return [found["logits"][0] for found in self._each(self._graph, sentences)]


class OnnxWriter(_Threaded):
    """With no encoder, the decoder reads the source before the target."""

    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        super().__init__(folder, run, export)
        self._encoder = Graph(folder / ENCODER) if ENCODER in run.files else None
        self._decoder = Graph(folder / DECODER)

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[list[int]]:
        return self._each(partial(self._search, decoding), sentences, limits)

    def _search(self, decoding: Decoding, source: Arrays, limit: int) -> list[int]:
        frame = self.tokenizer.special_tokens
        if self._encoder:
            beams = _Beams(self._decoder, self._encoder(source), [], frame.end)
        else:
            beams = _Beams(self._decoder, {}, source["input_ids"][0].tolist(), frame.end)
        return beam_search(beams, frame, [limit], decoding)[0]


class _Beams:
    """The search's `Decoder` for one source. `past` is [rows, layers, 2, heads, length, width]."""

    def __init__(self, graph: Graph, memory: Arrays, unread: list[int], end: int) -> None:
        self.graph, self.memory, self.unread, self.end = graph, memory, unread, end
        _, *each, _, width = graph.shapes["past"]
        self.past = numpy.zeros((1, *each, 0, width), numpy.float32)

    def step(self, fresh: list[list[int]], count: int) -> list[Next]:
        ids = numpy.array([self.unread + row for row in fresh], numpy.int64)
        found = self.graph(self.memory | {"target_ids": ids, "past": self.past})
        scores, self.past, self.unread = found["log_probabilities"], found["present"], []
        count = min(count, scores.shape[1])
        tokens = scores.argpartition(-count)[:, -count:]
        best = numpy.take_along_axis(scores, tokens, 1)
        return list(map(Next, tokens.tolist(), best.tolist(), scores[:, self.end].tolist()))

    def follow(self, origins: list[int], same_sentences: bool) -> None:
        self.past = self.past[origins]
