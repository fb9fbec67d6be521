"""Exported models, on ONNX Runtime and CTranslate2."""
