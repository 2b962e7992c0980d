"""What a person runs: the command line, training, evaluation, the simulator, benchmarks and releases."""

import solegate  # noqa: F401  (turns onnxruntime's telemetry off before any tool can import it)
