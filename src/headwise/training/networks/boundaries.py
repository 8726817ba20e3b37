"""The networks that say, after each character or word, whether something ends there."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from headwise.inference.network import Floats
from headwise.tokenization.sentences import CONTEXTS
from headwise.training.data.tensors import tensor_for
from headwise.training.networks.fast import FastNetwork
from headwise.training.networks.graph import Graph
from headwise.training.networks.layers import BiLstm, Dropout, forget, small_bag, sum_of
from headwise.training.recipes import BoundarySettings


class BoundaryNetwork(nn.Module):
    def __init__(self, settings: BoundarySettings, ids: int, classes: int) -> None:
        super().__init__()
        self.features = small_bag(ids, settings.embedding_size)
        self.dropout = Dropout(settings.dropout)
        self.encoder = BiLstm(
            settings.embedding_size, settings.hidden_size, settings.layers, settings.dropout, True
        )
        self.output = nn.Linear(2 * settings.hidden_size, classes)

    def embed(self, features: Tensor) -> Tensor:
        return sum_of(self.features, forget(features, self.dropout.rate, self.training))

    def emit_inputs(self, graph: Graph) -> str:
        return graph.embed(self.features, graph.input("features", np.int32, 3))

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        scores: Tensor = self.output(self.encoder(self.dropout(self.embed(features)), lengths))
        return scores

    @torch.no_grad()
    def score(self, features: NDArray[np.int32], lengths: NDArray[np.int32]) -> Floats:
        return self.forward(tensor_for(self, features), tensor_for(self, lengths)).numpy(force=True)

    def export(self) -> bytes:
        """Always in float32, so that tokens and sentences do not depend on the batch."""
        graph = Graph(self)
        inputs, lengths = self.emit_inputs(graph), graph.input("lengths", np.int32, 1)
        states = self.encoder.emit(graph, inputs, lengths)
        return graph.finish(scores=graph.linear(self.output, states))


class SentenceNetwork(BoundaryNetwork):
    """Reads the trained parser's word embeddings, which already know the syntax of each word."""

    def __init__(self, settings: BoundarySettings, parser: FastNetwork) -> None:
        super().__init__(settings, CONTEXTS, classes=2)
        self.projection = nn.Linear(parser.embedding_size, settings.embedding_size)
        # A bound method is no submodule: the embedding is neither trained nor saved here.
        self._embed_words = parser.embedding.forward

    def embed(self, features: Tensor) -> Tensor:
        with torch.no_grad():
            words = self._embed_words(forget(features[..., :-1], self.dropout.rate, self.training))
        projected: Tensor = self.projection(self.dropout(words))
        return projected + sum_of(self.features, features[..., -1:])

    def emit_inputs(self, graph: Graph) -> str:
        projected = graph.linear(self.projection, graph.input("embeddings", np.float32, 3))
        return graph.op("Add", projected, super().emit_inputs(graph))
