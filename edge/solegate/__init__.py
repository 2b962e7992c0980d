"""The unit: everything that runs on the Raspberry Pi under the mat."""

import os

__version__ = "0.2.0"

# onnxruntime reads this when it is imported, and reports to Microsoft without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
