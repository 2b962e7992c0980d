"""An ONNX graph, run on one thread."""

from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from solegate.arrays import Floats


class Graph:
    def __init__(self, onnx: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # spinning burns an idle core
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._rank = len(self._session.get_inputs()[0].shape)

    @property
    def output_size(self) -> int:
        """The length of the output's last axis."""
        return int(self._session.get_outputs()[0].shape[-1])

    def __call__(self, *inputs: NDArray[Any]) -> Floats:
        """Run the graph and return its one output. Inputs are float32, in the graph's order."""
        output: Floats = self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))[0]
        return output

    def map(self, batch: Floats) -> Floats:
        """Run the graph on each of a batch of inputs. That is one run, unless the graph has no axis for a batch."""
        return self(batch) if batch.ndim == self._rank else np.array([self(each) for each in batch])

    def answer_test_case(self) -> list[float]:
        """The first outputs for a fixed, invented input, in which every free dimension is 1."""
        shapes = [[n if isinstance(n, int) else 1 for n in node.shape] for node in self._session.get_inputs()]
        inputs = [np.sin(np.arange(np.prod(shape))).reshape(shape).astype(np.float32) ** 2 for shape in shapes]
        return [float(value) for value in self(*inputs).ravel()[:16]]
