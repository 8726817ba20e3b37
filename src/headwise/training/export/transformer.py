"""An `accurate` network's transformer as ONNX graphs.

PyTorch's exporter traces whatever architecture the encoder has. Its weights are then stored and
quantised like those of the graphs that we write ourselves.
"""

from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from headwise.errors import HeadwiseError
from headwise.model.folder import ENCODER_CONFIGURATION, PRECISIONS, graph_file
from headwise.training.encoders import configuration_of, quietly
from headwise.training.networks.accurate import AccurateNetwork
from headwise.training.networks.graph import CONTRIB, PRODUCT_LEVELS, Graph, quantize

# The first with Gelu as one operator.
OPSET = 20


def transformer_files(network: AccurateNetwork) -> dict[str, bytes]:
    graph = Graph(network)
    vectors = graph.look_up(network.subword_table, graph.input("ids", np.int64, 2))
    files = {
        ENCODER_CONFIGURATION: configuration_of(network.transformer.model),
        graph_file("subwords"): graph.finish(vectors=vectors),
    }
    traced = _trace(network)
    for precision in PRECISIONS:
        model = onnx.ModelProto()
        model.CopyFrom(traced)
        if precision == "int8":
            _quantize_products(model)
        _halve_parameters(model.graph, {name for name, _ in network.transformer.named_parameters()})
        files[graph_file("transformer", precision)] = model.SerializeToString()
    return files


def _trace(network: AccurateNetwork) -> onnx.ModelProto:
    example = torch.zeros(2, 3, network.subword_table.shape[1]), torch.ones(2, 3, dtype=torch.long)
    shape = dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
    try:
        with quietly():
            program = torch.onnx.export(
                network.transformer,
                example,
                output_names=["states"],
                dynamic_shapes=(shape, shape),
                opset_version=OPSET,
                dynamo=True,
                # Optimising would rename the parameters, and ONNX Runtime does it on loading.
                optimize=False,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise HeadwiseError("PyTorch cannot export this encoder to ONNX; choose another") from error
    assert program
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # These notes have the paths of the machine that trained the model.
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]
    del graph.value_info[:]
    return model


def _quantize_products(model: onnx.ModelProto) -> None:
    """A linear layer is traced as a product with the transpose of its weight."""
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    weights = {
        node.output[0]: stored[node.input[0]]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in stored
    }
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights:
            weight = numpy_helper.to_array(weights[node.input[1]]).T
            integers, scales = quantize(weight, PRODUCT_LEVELS, axis=0)
            node.op_type, node.domain = "DynamicQuantizeMatMul", CONTRIB
            node.input[1:] = [f"{node.output[0]}.weight", f"{node.output[0]}.scales"]
            graph.initializer.extend(
                map(numpy_helper.from_array, (integers, scales[0]), node.input[1:])
            )
    model.opset_import.append(helper.make_opsetid(CONTRIB, 1))
    used = {name for node in graph.node for name in node.input}
    for index in reversed(range(len(graph.node))):
        if (output := graph.node[index].output[0]) in weights and output not in used:
            del graph.node[index]


def _halve_parameters(graph: onnx.GraphProto, parameters: set[str]) -> None:
    """Store them as float16, and drop what no node reads."""
    used = {name for node in graph.node for name in node.input}
    for node in graph.node:
        node.input[:] = [f"{name}.wide" if name in parameters else name for name in node.input]
    for index, tensor in reversed(list(enumerate(graph.initializer))):
        if (name := tensor.name) not in used:
            del graph.initializer[index]
        elif name in parameters:
            half = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, name))
            cast = helper.make_node("Cast", [name], [f"{name}.wide"], to=TensorProto.FLOAT)
            graph.node.insert(0, cast)
