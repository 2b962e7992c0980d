"""Fitting models to strides and soles, and writing them as ONNX."""
