"""Runs ONNX graphs."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from eargrep.errors import ModelError


class Network:
    """A loaded graph. It runs on the calling thread: callers spread work over the cores."""

    def __init__(self, path: Path, *, optimise: bool = False) -> None:
        import onnxruntime

        _set_up_runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        if not optimise:  # Our own graphs are built from fused operators already.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise ModelError(f"can't load the model file {path} (delete it to fetch it again): {error}") from error

    @property
    def inputs(self) -> list[str]:
        return [item.name for item in self._session.get_inputs()]

    @property
    def outputs(self) -> list[str]:
        return [item.name for item in self._session.get_outputs()]

    def __call__(self, outputs: list[str] | None = None, **inputs: Any) -> list[np.ndarray]:
        return list(self._session.run(outputs, inputs))


@cache
def _set_up_runtime() -> None:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    # One arena for all graphs: with one each, a worker holds over 100 MB more.
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, None)
