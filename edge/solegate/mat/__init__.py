"""The stride: geometry, sources of samples, stride detection and features."""
