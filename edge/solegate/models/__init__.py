"""Model folders, ONNX sessions, calibration, and the recognisers built from them."""
