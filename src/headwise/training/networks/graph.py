"""A builder of ONNX graphs, with weights stored small and products quantised.

Writing the graphs directly gives the LSTM its sequence lengths, so that padding never reaches the
backward direction, and keeps each parameter under its PyTorch name and layout.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

OPSET, IR_VERSION, CONTRIB = 17, 8, "com.microsoft"
# Without VNNI, x86 adds two uint8 × int8 products in 16 bits, and saturates: 2 × 255 × 64 fits.
# This is ONNX Runtime's `reduce_range`, and always on, since a model runs on other machines.
PRODUCT_LEVELS = 64
TABLE_LEVELS = 127
SCALE_SUFFIX = ".scale"

# The name of a value in the graph, or a constant.
Operand = str | int | float | Sequence[int] | NDArray[Any]


def quantize(values: NDArray[Any], levels: int, axis: int) -> tuple[NDArray[np.int8], NDArray[Any]]:
    """Integers and the scales that they are to be multiplied by, one across `axis`."""
    largest = np.abs(values).max(axis=axis, keepdims=True)
    scales = np.where(largest > 0, largest / levels, 1).astype(np.float32)
    return np.rint(values / scales).astype(np.int8), scales


def round_to_storage(network: nn.Module) -> None:
    """Give the network exactly the weights that its float32 graphs will hold."""
    with torch.no_grad():
        for name, tensor in [*network.named_parameters(), *network.named_buffers()]:
            owner = network.get_submodule(name.rpartition(".")[0])
            is_table = isinstance(owner, nn.Embedding | nn.EmbeddingBag)
            if name == "subword_table" or (is_table and not name.startswith("transformer.")):
                integers, scales = quantize(tensor.numpy(force=True), TABLE_LEVELS, axis=1)
                tensor.copy_(torch.from_numpy(integers * scales))
            elif isinstance(tensor, nn.Parameter):
                tensor.copy_(tensor.half())


def stored_parameters(graph: bytes) -> dict[str, Tensor]:
    """The inverse of `Graph.parameter` and `Graph.table`, among other constants."""
    stored = onnx.load_from_string(graph).graph.initializer
    arrays = {tensor.name: numpy_helper.to_array(tensor).astype(np.float32) for tensor in stored}
    return {
        name: torch.tensor(array * arrays.get(name + SCALE_SUFFIX, 1))
        for name, array in arrays.items()
    }


class Graph:
    def __init__(self, network: nn.Module, precision: str = "float32", prefix: str = "") -> None:
        named = [*network.named_parameters(), *network.named_buffers()]
        self._names = {id(tensor): name for name, tensor in named}
        self._network, self._int8 = network, precision == "int8"
        self._fresh = (f"{prefix}_{number}" for number in count())
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, dtype: type[np.generic], rank: int) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element, [None] * rank))
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        inputs = [value if isinstance(value, str) else self._constant(value) for value in operands]
        output = next(self._fresh)
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def parameter(self, tensor: Tensor) -> str:
        """Stored as float16. ONNX Runtime folds the cast when it loads the graph."""
        half = self._constant(tensor.numpy(force=True).astype(np.float16), self._names[id(tensor)])
        return self.op("Cast", half, to=TensorProto.FLOAT)

    def table(self, tensor: Tensor) -> str:
        """An embedding table, stored as int8 with a scale for each row."""
        return self._widened(*self._stored_table(tensor))

    def look_up(self, tensor: Tensor, ids: str) -> str:
        """Rows of a table that is too large to widen when the graph is loaded."""
        return self._widened(*(self.op("Gather", part, ids) for part in self._stored_table(tensor)))

    def _stored_table(self, tensor: Tensor) -> tuple[str, str]:
        integers, scales = quantize(tensor.numpy(force=True), TABLE_LEVELS, axis=1)
        name = self._names[id(tensor)]
        return self._constant(integers, name), self._constant(scales, name + SCALE_SUFFIX)

    def _widened(self, integers: str, scales: str) -> str:
        return self.op("Mul", self.op("Cast", integers, to=TensorProto.FLOAT), scales)

    def embed(self, embedding: nn.Embedding | nn.EmbeddingBag, ids: str) -> str:
        """A bag sums over the last axis of the ids."""
        rows = self.op("Gather", self.table(embedding.weight), ids)
        if isinstance(embedding, nn.EmbeddingBag):
            return self.op("ReduceSum", rows, [-2], keepdims=0)
        return rows

    def linear(self, layer: nn.Linear, inputs: str) -> str:
        if self._int8:
            weight, scales = quantize(layer.weight.numpy(force=True).T, PRODUCT_LEVELS, axis=0)
            bias = layer.bias.numpy(force=True)
            return self.op(
                "DynamicQuantizeMatMul", inputs, weight, scales[0], "", bias, domain=CONTRIB
            )
        product = self.op("MatMul", inputs, self.op("Transpose", self.parameter(layer.weight)))
        return self.op("Add", product, self.parameter(layer.bias))

    def bilstm(self, directions: Sequence[nn.LSTM], inputs: str, lengths: str) -> str:
        """[position, sequence, feature] in and out."""
        size = directions[0].hidden_size
        # PyTorch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
        gates = np.arange(4 * size).reshape(4, size)[[0, 3, 1, 2]].ravel()

        def stacked(name: str) -> str:
            rows = [self.op("Gather", self.parameter(getattr(d, name)), gates) for d in directions]
            return self.op("Concat", *(self.op("Unsqueeze", row, [0]) for row in rows), axis=0)

        def quantized(name: str) -> tuple[NDArray[np.int8], NDArray[Any], NDArray[np.int8]]:
            weights = np.stack([getattr(d, name).numpy(force=True)[gates].T for d in directions])
            integers, scales = quantize(weights, PRODUCT_LEVELS, axis=1)
            return integers, scales[:, 0], np.zeros((2, 4 * size), np.int8)

        bias = self.op("Concat", stacked("bias_ih_l0"), stacked("bias_hh_l0"), axis=1)
        shape: dict[str, Any] = {"direction": "bidirectional", "hidden_size": size}
        if self._int8:
            (w, *w_scale), (r, *r_scale) = quantized("weight_ih_l0"), quantized("weight_hh_l0")
            operands: list[Any] = [inputs, w, r, bias, lengths, "", "", "", *w_scale, *r_scale]
            states = self.op("DynamicQuantizeLSTM", *operands, domain=CONTRIB, **shape)
        else:
            weights = stacked("weight_ih_l0"), stacked("weight_hh_l0")
            states = self.op("LSTM", inputs, *weights, bias, lengths, **shape)
        return self.op("Reshape", self.op("Transpose", states, perm=[0, 2, 1, 3]), [0, 0, -1])

    def rows(self, values: str) -> str:
        """[position, sequence, feature] to [position × sequence, feature]."""
        return self.op("Flatten", values, axis=2)

    def body(self) -> "Graph":
        """A graph for a loop's body, which may use the values of this one."""
        return Graph(self._network, prefix=next(self._fresh))

    def proto(self, outputs: Mapping[str, str]) -> onnx.GraphProto:
        renames = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        nodes = self._nodes + renames
        return helper.make_graph(nodes, "headwise", self._inputs, results, self._constants)

    def finish(self, **outputs: str) -> bytes:
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(self.proto(outputs), opset_imports=opsets, ir_version=IR_VERSION)
        content: bytes = model.SerializeToString()
        return content

    def _constant(self, value: Operand, name: str | None = None) -> str:
        array = np.asarray(value, dtype=np.float32 if isinstance(value, float) else None)
        self._constants.append(numpy_helper.from_array(array, name or next(self._fresh)))
        return self._constants[-1].name
