"""From a checkpoint to a fused network, to ONNX and to int8."""

from ..registration import require_mmocr

require_mmocr()
