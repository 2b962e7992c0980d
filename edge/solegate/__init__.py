"""The unit: everything that runs on the Raspberry Pi under the mat."""

import os

# onnxruntime reads this when it is imported, and reports to Microsoft without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
