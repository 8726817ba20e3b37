"""A model's graphs on ONNX Runtime."""

import os
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headwise.errors import HeadwiseError, ModelError
from headwise.inference.network import Encoding, Floats
from headwise.model.folder import Model, graph_file
from headwise.model.subwords import windows_of

DEVICES = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
# Small batches of similar length waste little on padding.
BATCH_SUBWORDS = 256


def _runtime() -> ModuleType:
    # Official builds report usage over the network unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    module: ModuleType = onnxruntime
    return module


class Session:
    """One graph, run on the calling thread. Several threads may call it at once."""

    def __init__(self, model: Model, graph: str, device: str, precision: str | None = None) -> None:
        runtime, provider = _runtime(), DEVICES[device]
        if provider not in runtime.get_available_providers():
            raise HeadwiseError(
                "--device cuda needs onnxruntime-gpu: "
                "pip uninstall onnxruntime && pip install onnxruntime-gpu"
            )
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # It would store a memory plan for every batch shape that it meets.
        options.enable_mem_pattern = False
        file, content = graph_file(graph, precision), model.graph(graph, precision)
        try:
            self._session = runtime.InferenceSession(content, options, providers=[provider])
        except Exception as error:  # Its errors share no narrower base.
            raise ModelError(f"{model.name}: ONNX Runtime cannot load {file}: {error}") from error
        if provider not in self._session.get_providers():
            raise HeadwiseError("--device cuda: onnxruntime-gpu could not start CUDA")
        self._name = f"{model.name}: {file}"
        self.inputs = {entry.name for entry in self._session.get_inputs()}
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: NDArray[Any]) -> dict[str, Floats]:
        try:
            outputs = self._session.run(self._outputs, inputs)
        except Exception as error:
            reason = str(error).strip().rpartition("Status Message: ")[2][:200]
            raise ModelError(
                f"{self._name} failed: {reason}; the model is damaged, or the memory is full"
            ) from error
        return dict(zip(self._outputs, outputs, strict=True))


class OnnxTransformer:
    def __init__(self, model: Model, precision: str, device: str) -> None:
        self._look_up = Session(model, "subwords", device)
        self._encode = Session(model, "transformer", device, precision)
        subwords = model.vocabulary().subwords
        if subwords is None:
            raise ModelError(f"{model.name}: its vocabulary has no subwords; the model is damaged")
        self._subwords = subwords

    def word_vectors(self, features: NDArray[np.int32]) -> Floats:
        windows = windows_of(features, self._subwords, BATCH_SUBWORDS)
        outputs = (
            self._encode(**self._look_up(ids=ids), mask=mask) for ids, mask in windows.batches
        )
        states = np.concatenate([row for output in outputs for row in output["states"]])
        vectors: Floats = states[windows.picks].mean(axis=2)
        return vectors


class OnnxNetwork:
    def __init__(self, model: Model, precision: str, device: str) -> None:
        self._embed = Session(model, "embedding", device)
        self._encode = Session(model, "encoder", device, precision)
        self._label = Session(model, "labeller", device, precision)
        self._transformer = None
        if graph_file("subwords") in model.files:
            self._transformer = OnnxTransformer(model, precision, device)
        self.segments = graph_file("tokens") in model.files
        if self.segments:
            self._end_tokens = Session(model, "tokens", device)
            self._end_sentences = Session(model, "sentences", device)

    def encode(self, features: NDArray[np.int32], lengths: NDArray[np.int32]) -> Encoding:
        embeddings = self._embed(features=features)["embeddings"]
        if self._transformer:
            embeddings = np.concatenate([embeddings, self._transformer.word_vectors(features)], -1)
        return Encoding(**self._encode(embeddings=embeddings, lengths=lengths))

    def label(
        self,
        states: Floats,
        dependents: NDArray[np.int64],
        heads: NDArray[np.int64],
        offsets: NDArray[np.int64],
    ) -> Floats:
        outputs = self._label(states=states, dependents=dependents, heads=heads, offsets=offsets)
        return outputs["labels"]

    def end_tokens(self, features: NDArray[np.int32], lengths: NDArray[np.int32]) -> Floats:
        return self._end_tokens(features=features, lengths=lengths)["scores"]

    def end_sentences(self, features: NDArray[np.int32], lengths: NDArray[np.int32]) -> Floats:
        if "embeddings" not in self._end_sentences.inputs:
            return self._end_sentences(features=features, lengths=lengths)["scores"]
        # In format 1, it reads the parser's word vectors.
        embedded = self._embed(features=features[..., :-1])
        outputs = self._end_sentences(**embedded, features=features[..., -1:], lengths=lengths)
        return outputs["scores"]
