"""Run exported models on ONNX Runtime.

Nothing is padded, and each core works on different texts. Texts of one length share a batch if the
graph takes one. Such a graph scales each token by itself, so no answer depends on the other texts.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy
import onnxruntime
from numpy.typing import NDArray

from comix_pl.prediction.model import Floats, HeadConfig, Sentences
from comix_pl.prediction.runtimes.exported import Export, Exported, thread_count
from comix_pl.prediction.search import Candidates, Decoding, Next, beam_search
from comix_pl.prediction.tokenizer import Word, WordTokenizer
from comix_pl.runs import Run

Arrays = dict[str, NDArray[Any]]
Result = TypeVar("Result")

MODEL = "model.onnx"
ENCODER = "encoder.onnx"
DECODER = "decoder.onnx"
_SLOW_OPTIMIZERS = ["SkipLayerNormFusion"]  # fused, the two steps take four times as long
_LOG_ONLY_ERRORS = 3
_BATCH_PIECES = 256  # few enough for the activations to stay in the cache


class _Threaded(Exported):
    """An export that shares out its texts among a pool of threads."""

    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        super().__init__(folder, run, export)
        self._threads = thread_count()
        self._pool = ThreadPoolExecutor(self._threads)

    def _map(
        self, work: Callable[..., Result], inputs: Sequence[Arrays], *arguments: Sequence[object]
    ) -> list[Result]:
        """Call `work` with each of a graph's `inputs`, and its item of each of `arguments`."""
        if len(inputs) > 1:
            return list(self._pool.map(work, inputs, *arguments))
        return list(map(work, inputs, *arguments))

    def _inputs(self, sentences: Sentences) -> list[Arrays]:
        return [graph_inputs(self.tokenizer, words) for words in sentences]


class OnnxScorer(_Threaded):
    """An exported `Scorer`: an encoder with the head of a single task."""

    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        super().__init__(folder, run, export)
        self._graph = _Graph(folder / MODEL)

    def head_config(self, task: str) -> HeadConfig:
        assert self.export.head
        return self.export.head

    def transitions(self, task: str) -> Floats | None:
        return numpy.array(self.export.transitions) if self.export.transitions else None

    def logits(self, task: str, sentences: Sentences) -> list[Floats]:
        texts = self._inputs(sentences)
        batches = self._batches(texts)
        inputs = [_stacked([texts[number] for number in numbers]) for numbers in batches]
        logits: dict[int, Floats] = {}
        for numbers, outputs in zip(batches, self._map(self._graph, inputs), strict=True):
            logits |= zip(numbers, outputs["logits"], strict=True)
        return [logits[number] for number in range(len(texts))]

    def _batches(self, texts: Sequence[Arrays]) -> list[list[int]]:
        """The texts' numbers, in batches that have one length each, and leave no thread idle."""
        rows, _ = self._graph.input_shapes["input_ids"]
        most_rows = 1 if rows == 1 else math.ceil(len(texts) / self._threads)
        by_length = defaultdict(list)
        for number, text in enumerate(texts):
            by_length[text["input_ids"].size].append(number)
        batches = []
        for length, numbers in by_length.items():
            size = min(math.ceil(_BATCH_PIECES / length), most_rows)
            batches += [numbers[start : start + size] for start in range(0, len(numbers), size)]
        return batches


class OnnxWriter(_Threaded):
    """An exported `Writer`. If it has no encoder, its decoder reads the source first."""

    def __init__(self, folder: Path, run: Run, export: Export) -> None:
        super().__init__(folder, run, export)
        self._encoder = _Graph(folder / ENCODER) if ENCODER in run.files else None
        self._decoder = _Graph(folder / DECODER)

    def write(
        self, sentences: Sentences, limits: Sequence[int], decoding: Decoding
    ) -> list[Candidates]:
        return self._map(partial(self._search, decoding), self._inputs(sentences), limits)

    def likelihoods(self, source: Sequence[Word], targets: Sentences) -> list[float]:
        rows = list(map(self.tokenizer.target, targets))
        return self._map(self._likelihood, self._inputs([source]) * len(rows), rows)

    def _search(self, decoding: Decoding, source: Arrays, limit: int) -> Candidates:
        frame = self.tokenizer.special_tokens
        return beam_search(self._read(source), frame, [limit], decoding)[0]

    def _likelihood(self, source: Arrays, target: list[int]) -> float:
        decoder = self._read(source)
        fresh = list(self.tokenizer.special_tokens.target_prefix)
        total = 0.0
        for token in target[len(fresh) :]:
            total += float(decoder.log_probabilities([fresh])[0, token])
            fresh = [token]
        return total

    def _read(self, source: Arrays) -> "_GraphDecoder":
        end = self.tokenizer.special_tokens.end
        if self._encoder:
            return _GraphDecoder(self._decoder, memory=self._encoder(source), prompt=[], end=end)
        prompt = source["input_ids"][0].tolist()
        return _GraphDecoder(self._decoder, memory={}, prompt=prompt, end=end)


def graph_inputs(tokenizer: WordTokenizer, words: Sequence[Word]) -> Arrays:
    """A graph's inputs for one text, by name. Each is [1, length].

    The phonetic channel is an input of its own, since a graph cannot easily split it off. Only
    `word_ids` covers both channels.
    """
    inputs = tokenizer.inputs(words)
    if tokenizer.phonetic:
        text_length, _ = tokenizer.lengths(words)
        phonetic_ids = inputs["input_ids"][text_length:]
        inputs = {
            name: values if name == "word_ids" else values[:text_length]
            for name, values in inputs.items()
        }
        inputs["phonetic_ids"] = [token_id - tokenizer.text_size for token_id in phonetic_ids]
    return {name: numpy.array([values], numpy.int64) for name, values in inputs.items()}


def _stacked(texts: Sequence[Arrays]) -> Arrays:
    return {name: numpy.concatenate([text[name] for text in texts]) for name in texts[0]}


class _Graph:
    """An ONNX file that runs on one thread. A call ignores the inputs that the graph lacks."""

    def __init__(self, file: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _LOG_ONLY_ERRORS
        self._session = onnxruntime.InferenceSession(
            file, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOW_OPTIMIZERS
        )
        self.input_shapes = {node.name: node.shape for node in self._session.get_inputs()}
        self._output_names = [node.name for node in self._session.get_outputs()]

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> Arrays:
        outputs = self._session.run(None, {name: inputs[name] for name in self.input_shapes})
        return dict(zip(self._output_names, outputs, strict=True))


class _GraphDecoder:
    """The search's `Decoder` for one source.

    Args:
        graph: The decoder's.
        memory: The encoder's outputs, if there is an encoder.
        prompt: The source's ids if there is none, which the first step reads before the target.
        end: The id of the end token.

    Attributes:
        past: [rows, layers, 2, heads, length, width], the cached keys and values.
    """

    def __init__(self, graph: _Graph, memory: Arrays, prompt: list[int], end: int) -> None:
        self.graph = graph
        self.memory = memory
        self.unread = prompt
        self.end = end
        _rows, *cache_sizes, _length, width = graph.input_shapes["past"]
        self.past = numpy.zeros((1, *cache_sizes, 0, width), numpy.float32)

    def log_probabilities(self, fresh: list[list[int]]) -> Floats:
        """Read each row's new tokens, and score the next: [rows, vocabulary]."""
        ids = numpy.array([self.unread + row for row in fresh], numpy.int64)
        outputs = self.graph(self.memory | {"target_ids": ids, "past": self.past})
        self.past = outputs["present"]
        self.unread = []
        return outputs["log_probabilities"]

    def step(self, fresh: list[list[int]], count: int) -> list[Next]:
        scores = self.log_probabilities(fresh)
        count = min(count, scores.shape[1])
        best_tokens = scores.argpartition(-count)[:, -count:]
        best_scores = numpy.take_along_axis(scores, best_tokens, 1)
        end_scores = scores[:, self.end]
        return list(map(Next, best_tokens.tolist(), best_scores.tolist(), end_scores.tolist()))

    def follow(self, origins: list[int], same_sentences: bool) -> None:
        self.past = self.past[origins]
