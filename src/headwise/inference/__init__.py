"""Parsing with a trained model, on ONNX Runtime."""
