"""Running an exported model with ONNX Runtime, on the CPU."""

import threading
from pathlib import Path

import numpy as np
import onnxruntime

from .settings import METADATA_KEY, Settings


class OnnxNetwork:
    def __init__(self, path: str | Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Idle threads must leave their cores to the reading and decoding of other images.
        options.add_session_config_entry('session.force_spinning_stop', '1')
        # A plan of memory for each size would pile up over a folder of mixed sizes.
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        # As bytes, a model cannot name other files to read.
        model = Path(path).read_bytes()
        try:
            self._session = onnxruntime.InferenceSession(model, options, ['CPUExecutionProvider'])
            metadata = self._session.get_modelmeta().custom_metadata_map
            if METADATA_KEY not in metadata:
                raise ValueError('`dbnetpp export` did not write it')
            self.settings = Settings.from_json(metadata[METADATA_KEY])
        except Exception as error:  # ONNX Runtime's errors share no base.
            raise ValueError(f'{path} cannot be used: {error}') from None
        self._turn = threading.Lock()

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """uint8 RGB (H, W, 3) to P, (maps, H, W)."""
        feed = as_input(pixels)
        with self._turn:
            return self._session.run(None, feed)[0][0]


def as_input(pixels: np.ndarray) -> dict[str, np.ndarray]:
    return dict(image=np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32))
