"""Write a model's files for a runtime, in each precision."""

import json
import shutil
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter

from comix_pl.deploy.graphs import quantize, write_graphs
from comix_pl.errors import ComixError
from comix_pl.models.encoder import Encoder
from comix_pl.models.generator import Generator
from comix_pl.models.model import Model
from comix_pl.prediction.runtimes import exported
from comix_pl.prediction.runtimes.ctranslate import VOCABULARY
from comix_pl.prediction.runtimes.exported import Export

# Not Marian, whose converter takes the start token's embedding for zero, which training undoes.
_CONVERTED = ("bart", "mbart", "m2m_100", "t5", "mt5")


class Forms:
    """`original` is the model's folder, and `work` holds what every form is made from.

    Attributes:
        export: The settings of the float32 form.
    """

    def __init__(self, model: Model, original: Path, work: Path) -> None:
        self.model, self.original, self.work = model, original, work
        config, tokenizer = model.net.config, model.tokenizer
        is_stock = config.model_type in _CONVERTED and isinstance(model, Generator)
        self.export = Export(
            "ctranslate2" if is_stock else "onnx",
            model.limit,
            tokenizer.positions,
            tokenizer.text_size,
            tokenizer.special_tokens,
            tokenizer.phonetic.scheme if tokenizer.phonetic else None,
            decoding=model.decoding if isinstance(model, Generator) else None,
        )
        if isinstance(model, Encoder) and model.main:
            crf = model.transitions(model.main)
            transitions = None if crf is None else crf.tolist()
            head = model.head_config(model.main)
            self.export = replace(self.export, head=head, transitions=transitions)
        if not is_stock:
            write_graphs(model, work)

    def write(self, export: Export, folder: Path) -> None:
        if export.runtime == "ctranslate2":
            _Converter(self.model, self.original).convert(str(folder), None, export.precision, True)
            self._frame(folder)
        elif export.precision == "int8":
            for graph in self.work.glob("*.onnx"):
                quantize(graph, folder / graph.name)
        else:
            shutil.copytree(self.work, folder, dirs_exist_ok=True)
        _write_subwords(self.model.tokenizer.subwords, folder)

    def _frame(self, folder: Path) -> None:
        """Our special tokens in place of the converter's."""
        frame, settings = self.export.special_tokens, folder / "config.json"
        pieces = json.loads((folder / VOCABULARY).read_bytes())
        own = {
            "decoder_start_token": pieces[frame.target_prefix[0]],
            "eos_token": pieces[frame.end],
        }
        settings.write_text(json.dumps(json.loads(settings.read_bytes()) | own, indent=1))


class _Converter(TransformersConverter):
    """Takes the model as we opened it."""

    def __init__(self, model: Model, folder: Path) -> None:
        super().__init__(str(folder))
        self.model = model

    def load_model(self, *_: object, **__: object) -> Any:
        net = deepcopy(self.model.net)  # since it quantizes in place
        config = net.config
        # The converter goes by these, which `transformers` ignores.
        config.normalize_before, config.normalize_embedding = config.model_type == "mbart", True
        return net

    def load_tokenizer(self, *_: object, **__: object) -> Any:
        return self.model.tokenizer.subwords


def _write_subwords(tokenizer: Any, folder: Path) -> None:
    settings = {"unknown": tokenizer.unk_token_id, "special": tokenizer.all_special_ids}
    if pipeline := deepcopy(getattr(tokenizer, "backend_tokenizer", None)):
        pipeline.no_padding()
        pipeline.no_truncation()
        pipeline.save(str(folder / exported.PIPELINE), pretty=False)
    elif model := getattr(tokenizer, "spm_source", None) or getattr(tokenizer, "sp_model", None):
        (folder / exported.SENTENCEPIECE).write_bytes(model.serialized_model_proto())
        settings["pieces"] = tokenizer.get_vocab()
    else:
        raise ComixError(f"a {type(tokenizer).__name__} runs only in `transformers`")
    (folder / exported.SETTINGS).write_text(json.dumps(settings))
