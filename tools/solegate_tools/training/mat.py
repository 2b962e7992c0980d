"""Training the mat's part of a model, by either method."""

from collections.abc import Mapping, Sequence

from threadpoolctl import threadpool_limits

from solegate.errors import SolegateError
from solegate.mat.stride import Stride
from solegate.models.folder import Part
from solegate.models.mat import MatDetails, MethodName
from solegate_tools.training.calibration import exponential_tail, fit_calibration, normal_tail
from solegate_tools.training.plda import train_plda
from solegate_tools.training.svm import train_svm


def train_mat(strides: Mapping[str, Sequence[Stride]], method: MethodName, simulated: bool) -> Part:
    """Train and calibrate the mat's part of a model. `strides` holds each person's, earliest first."""
    geometries = {stride.geometry for walked in strides.values() for stride in walked}
    if len(geometries) > 1:
        raise SolegateError("The strides come from mats of different geometries. Train a model for each.")
    train, tail = (train_svm, exponential_tail) if method == "svm" else (train_plda, normal_tail)
    with threadpool_limits(1):  # the matrices are small, and the long loops already run on every core
        trained = train(strides)
    details = MatDetails(
        method=method,
        geometry=geometries.pop(),
        calibration=fit_calibration(trained.single, tail),
        joint_calibration=fit_calibration(trained.joint, tail),
    )
    return Part({**trained.details, **details.model_dump(mode="json")}, trained.files, tuple(strides), simulated)
