"""The networks. Each computes in PyTorch, and writes the same computation into ONNX graphs."""
