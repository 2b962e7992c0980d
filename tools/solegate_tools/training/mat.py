"""Training the mat's part of a model, by either method."""

from collections.abc import Mapping, Sequence

from solegate.errors import SolegateError
from solegate.mat.stride import Stride
from solegate.models.folder import Part
from solegate.models.mat import MatDetails, MethodName
from solegate_tools.training.calibration import fit_calibration
from solegate_tools.training.plda import train_plda


def train_mat(strides: Mapping[str, Sequence[Stride]], method: MethodName, simulated: bool) -> Part:
    """`strides` holds each person's, earliest first."""
    geometries = {stride.geometry for walked in strides.values() for stride in walked}
    if len(geometries) > 1:
        raise SolegateError("The strides come from mats of different geometries. Train a model for each.")
    if method == "svm":
        from solegate_tools.training.svm import train_svm

        trained = train_svm(strides)
    else:
        trained = train_plda(strides)
    details = MatDetails(
        method=method,
        geometry=geometries.pop(),
        calibration=fit_calibration(trained.single),
        joint_calibration=fit_calibration(trained.joint),
    )
    return Part({**trained.details, **details.model_dump(mode="json")}, trained.files, tuple(strides), simulated)
