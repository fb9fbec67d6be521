"""Write a model's files for CTranslate2 or for ONNX Runtime, in each precision."""

import json
import shutil
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter

from comix_pl.deploy.graphs import write_graphs
from comix_pl.deploy.quantizing import quantize
from comix_pl.deploy.trimming import Trimmed
from comix_pl.errors import ComixError
from comix_pl.models.encoder import Encoder
from comix_pl.models.generator import Generator
from comix_pl.models.model import Model
from comix_pl.prediction.runtimes import exported
from comix_pl.prediction.runtimes.ctranslate import VOCABULARY
from comix_pl.prediction.runtimes.exported import Export

# The model types that CTranslate2 runs; all others go to ONNX Runtime. Marian is not among them,
# since its converter takes the start token's embedding for zero, which training undoes.
_CTRANSLATE_TYPES = ("bart", "mbart", "m2m_100", "t5", "mt5")


class Forms:
    """Writes the forms of one model. A form is the model for its runtime, in one precision.

    Args:
        model: The model to export.
        original: Its folder.
        work: An empty folder, for the float32 ONNX graphs that every ONNX form is made from.
        trimmed: The vocabulary of the int8 form, if it is not to have the model's.

    Attributes:
        export: The settings of the float32 form.
    """

    def __init__(self, model: Model, original: Path, work: Path, trimmed: Trimmed | None) -> None:
        self._model = model
        self._original = original
        self._work = work
        self._trimmed = trimmed
        self.export = _float32_settings(model)
        if self.export.runtime == "onnx":
            write_graphs(model, work)

    def write(self, export: Export, folder: Path) -> None:
        """Write the weights, in the precision that `export` names, and the tokenizer."""
        trimmed = self._trimmed if export.precision == "int8" else None
        if export.runtime == "ctranslate2":
            converter = _Converter(self._model, self._original)
            converter.convert(str(folder), quantization=export.precision, force=True)
            self._set_special_tokens(folder)
        elif export.precision == "int8":
            for graph in self._work.glob("*.onnx"):
                quantize(graph, folder / graph.name, trimmed.rows if trimmed else None)
        else:
            for file in self._work.iterdir():  # not copytree, which would copy its private mode
                shutil.copyfile(file, folder / file.name)
        _write_subwords(self._model.tokenizer.subwords, trimmed, folder)

    def _set_special_tokens(self, folder: Path) -> None:
        """In CTranslate2's config, put our start and end tokens in place of the converter's."""
        special_tokens = self.export.special_tokens
        pieces = json.loads((folder / VOCABULARY).read_bytes())
        file = folder / "config.json"
        config = json.loads(file.read_bytes())
        config["decoder_start_token"] = pieces[special_tokens.target_prefix[0]]
        config["eos_token"] = pieces[special_tokens.end]
        file.write_text(json.dumps(config, indent=1))


def _float32_settings(model: Model) -> Export:
    """Choose the model's runtime, and note all that predicting needs besides the weights."""
    tokenizer = model.tokenizer
    is_converted = model.net.config.model_type in _CTRANSLATE_TYPES and isinstance(model, Generator)
    export = Export(
        runtime="ctranslate2" if is_converted else "onnx",
        limit=model.limit,
        positions=tokenizer.positions,
        text_size=tokenizer.text_size,
        special_tokens=tokenizer.special_tokens,
        phonetic_scheme=tokenizer.phonetic.scheme if tokenizer.phonetic else None,
        decoding=model.decoding if isinstance(model, Generator) else None,
    )
    if isinstance(model, Encoder) and model.main:
        crf = model.transitions(model.main)
        transitions = None if crf is None else crf.tolist()
        export = replace(export, head=model.head_config(model.main), transitions=transitions)
    return export


class _Converter(TransformersConverter):
    """CTranslate2's converter, made to take the model that we opened in place of its folder."""

    def __init__(self, model: Model, folder: Path) -> None:
        super().__init__(str(folder))
        self.model = model

    def load_model(self, *_: object, **__: object) -> Any:
        net = deepcopy(self.model.net)  # since the converter quantizes in place
        # The converter goes by these two settings, which `transformers` ignores.
        net.config.normalize_before = net.config.model_type == "mbart"
        net.config.normalize_embedding = True
        return net

    def load_tokenizer(self, *_: object, **__: object) -> Any:
        return self.model.tokenizer.subwords


def _write_subwords(tokenizer: Any, trimmed: Trimmed | None, folder: Path) -> None:
    """Save a `transformers` tokenizer so that `tokenizers` or `sentencepiece` alone can run it."""
    settings = {"unknown": tokenizer.unk_token_id, "special": tokenizer.all_special_ids}
    pipeline: Any
    if trimmed:
        pipeline = trimmed.pipeline
        settings["special"] = list(map(pipeline.token_to_id, tokenizer.all_special_tokens))
    else:
        pipeline = deepcopy(getattr(tokenizer, "backend_tokenizer", None))
    if pipeline:
        pipeline.no_padding()
        pipeline.no_truncation()
        pipeline.save(str(folder / exported.PIPELINE), pretty=False)
    elif model := getattr(tokenizer, "spm_source", None) or getattr(tokenizer, "sp_model", None):
        (folder / exported.SENTENCEPIECE).write_bytes(model.serialized_model_proto())
        settings["pieces"] = tokenizer.get_vocab()
    else:
        raise ComixError(f"a {type(tokenizer).__name__} runs only in `transformers`")
    (folder / exported.SUBWORD_SETTINGS).write_text(json.dumps(settings))
