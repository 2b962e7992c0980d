"""Building an ONNX graph, one operation at a time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper, shape_inference

# The newest versions that every supported onnxruntime loads.
IR_VERSION = 8
OPSET = 17


class GraphBuilder:
    """Builds a graph with float32 inputs and one output, which is what `solegate.models.session.Graph` runs.

    graph = GraphBuilder()
    centred = graph.op("Sub", graph.input("features", "strides", 400), mean)
    onnx = graph.finish(graph.op("MatMul", centred, axes))
    """

    def __init__(self) -> None:
        self._inputs: list[ValueInfoProto] = []
        self._constants: list[TensorProto] = []
        self._nodes: list[NodeProto] = []

    def input(self, name: str, *shape: int | str) -> str:
        """Add an input and return its name. A dimension that is given as a name is free."""
        self._inputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def op(self, kind: str, *operands: ArrayLike, **attributes: Any) -> str:
        """Add an operation and return the name of its result.

        An operand is an input, an earlier result, or numbers: integers become int64, the rest float32.
        """
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        result = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def finish(self, output: str) -> bytes:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "solegate", self._inputs, outputs, self._constants)
        model = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)])
        return bytes(shape_inference.infer_shapes(model, strict_mode=True).SerializeToString())

    def _constant(self, numbers: ArrayLike) -> str:
        array = np.asarray(numbers)
        name = f"constant_{len(self._constants)}"
        dtype = np.int64 if np.issubdtype(array.dtype, np.integer) else np.float32
        self._constants.append(numpy_helper.from_array(array.astype(dtype), name))
        return name
