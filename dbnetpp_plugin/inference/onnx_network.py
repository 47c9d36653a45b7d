"""Running an exported model with ONNX Runtime."""

import re
import threading
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime

from ..extras import pip
from ..fallback import passes_check
from ..images.probe import probe_image, require_agreement
from ..model_info import ONNX_KEY, ModelInfo

_CPU, _CUDA = 'CPUExecutionProvider', 'CUDAExecutionProvider'
_CUDA_DEVICE = re.compile(r'cuda(?::(\d+))?')
# A second pass fills the gaps in the first one's threads; more would only take memory.
_MAX_PASSES_AT_ONCE = 2


def can_run_on(device: str | None) -> bool:
    has_cuda = _CUDA in onnxruntime.get_available_providers()
    return device in (None, 'cpu') or (has_cuda and bool(_CUDA_DEVICE.fullmatch(str(device))))


class OnnxNetwork:
    def __init__(self, path: Path, device: str | None = None) -> None:
        if not can_run_on(device):
            swap = f'{pip("uninstall", "-y", "onnxruntime")} && {pip("install", "onnxruntime-gpu")}'
            raise ValueError(f'{path} cannot run on the device {device!r}. For CUDA, run: {swap}')
        # As bytes, a model cannot name other files to read.
        model = path.read_bytes()
        try:
            self._session = _session(model, _CPU)
            metadata = self._session.get_modelmeta().custom_metadata_map
            if ONNX_KEY not in metadata:
                raise ValueError('`dbnetpp export` did not write it')
            self.info = ModelInfo.from_json(metadata[ONNX_KEY])
        except Exception as error:  # ONNX Runtime's errors share no base.
            raise ValueError(f'{path} cannot be used: {error}') from None
        self._passes = threading.Semaphore(_MAX_PASSES_AT_ONCE)
        if cuda := _CUDA_DEVICE.fullmatch(str(device)):
            passes_check(lambda: self._move(model, int(cuda[1] or 0)), 'CUDA', 'the CPU')

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        feed = as_input(pixels)
        with self._passes:
            return [output[0] for output in self._session.run(None, feed)]

    def _move(self, model: bytes, gpu: int) -> None:
        # Finds CUDA's libraries where pip has installed them.
        onnxruntime.preload_dlls()
        # An exhaustive search would start again for every size of image.
        session = _session(model, (_CUDA, dict(device_id=gpu, cudnn_conv_algo_search='HEURISTIC')))
        if _CUDA not in session.get_providers():
            raise RuntimeError('ONNX Runtime cannot load CUDA and cuDNN')
        probe = as_input(probe_image(128, 192))
        require_agreement(session.run(None, probe), self._session.run(None, probe))
        self._session = session


def _session(model: bytes, provider: Any) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # OpenCV's count heeds affinity and a container's quota, unlike ONNX Runtime's.
    options.intra_op_num_threads = cv2.getNumberOfCPUs()
    # Beside another busy process, spinning threads take many times as long.
    options.add_session_config_entry('session.intra_op.allow_spinning', '0')
    # A plan of memory for each size would pile up over a folder of mixed sizes.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options, [provider])


def as_input(pixels: np.ndarray) -> dict[str, np.ndarray]:
    return dict(image=np.float32(cv2.split(pixels))[None])
