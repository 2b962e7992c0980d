import numpy as np
import pytest
from onnx.shape_inference import InferenceError

from solegate.models.session import Graph
from solegate_tools.training.graph import GraphBuilder


def test_a_graph_computes_what_numpy_does():
    rng = np.random.default_rng(0)
    rows, weights = rng.random((5, 4), np.float32), rng.random((4, 3))
    graph = GraphBuilder()
    product = graph.op("MatMul", graph.op("Sub", graph.input("rows", "count", 4), 0.5), weights)
    onnx = graph.finish(graph.op("ReduceSum", product, [1], keepdims=0))
    assert Graph(onnx)(rows) == pytest.approx(((rows - 0.5) @ weights).sum(1), abs=1e-5)


def test_shapes_that_do_not_fit_fail_when_the_graph_is_built():
    graph = GraphBuilder()
    with pytest.raises(InferenceError):
        graph.finish(graph.op("MatMul", graph.input("rows", 1, 4), np.ones((5, 3))))
