"""Loads models into ONNX Runtime, with its telemetry off. No other module may import onnxruntime."""

import os
from pathlib import Path
from typing import Any

# Weights take 7 bits, since processors without VNNI overflow when they add up products of 8-bit numbers.
LARGEST_WEIGHT = 63


def load_model(model: Path | bytes) -> Any:
    """An `onnxruntime.InferenceSession` that runs on one thread."""
    # The import stores a device id and starts a thread that reports to Microsoft, unless this is set.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the program that uses newsloom imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for every input size that it meets
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    session._model_bytes = None  # a second copy of the weights, which it keeps only to change providers
    return session
