"""The hooks, loops, optimiser and metric that MMEngine's runner uses."""

from ..registration import require_mmocr

require_mmocr()
