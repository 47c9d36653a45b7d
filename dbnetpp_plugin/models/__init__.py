"""The registered parts of the network, its loss and its postprocessor."""

from ..registration import require_mmocr

require_mmocr()
