"""Exported models, on ONNX Runtime and CTranslate2. No torch, and no `transformers`."""
