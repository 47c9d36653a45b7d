"""The registered data set, transforms and samplers."""

from ..registration import require_mmocr

require_mmocr()
