"""The crease matcher's peer in accuracy: SIFT keypoints after CLAHE, paired one to one and checked by RANSAC."""

from dataclasses import dataclass

import cv2
import numpy as np

from solegate.arrays import Floats
from solegate.sole.sole import PX_PER_MM, Sole

MAX_KEYPOINTS = 250  # the median on real soles
TOLERANCE_MM = 2


@dataclass(frozen=True)
class Keypoints:
    points: Floats
    descriptors: Floats  # of unit length


def describe(sole: Sole) -> Keypoints:
    """Find the SIFT keypoints of the same aligned sole that our matchers get, at 76 dpi."""
    enhanced = cv2.createCLAHE(3.0, (4, 8)).apply(sole.pixels)
    found, descriptors = cv2.SIFT.create(MAX_KEYPOINTS).detectAndCompute(enhanced, sole.mask.view(np.uint8))
    points = np.array([keypoint.pt for keypoint in found], np.float32)
    return Keypoints(points, np.asarray(descriptors / np.linalg.norm(descriptors, axis=1, keepdims=True), np.float32))


def compare(probe: Keypoints, enrolled: Keypoints) -> float:
    """Count the keypoint pairs that agree on one pose, using OpenCV's own matcher of mutually nearest keypoints."""
    matches = cv2.BFMatcher(cv2.NORM_L2, crossCheck=True).match(probe.descriptors, enrolled.descriptors)
    return _inliers(probe.points[[m.queryIdx for m in matches]], enrolled.points[[m.trainIdx for m in matches]])


def _inliers(points: Floats, partners: Floats) -> float:
    """How many pairs agree on one pose."""
    if len(points) < 2:
        return 0
    return float(cv2.estimateAffinePartial2D(points, partners, ransacReprojThreshold=TOLERANCE_MM * PX_PER_MM)[1].sum())
