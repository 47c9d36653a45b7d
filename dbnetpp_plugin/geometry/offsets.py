"""How far a kernel must grow to be its text again.

The paper's fixed ratio times area over perimeter returns a long line at half its height. The
shrinking can be inverted exactly, but on a long line that multiplies an error in the kernel's
height by about six. So the inverse is trusted as far as the kernel's edge is sharp.
"""

import numpy as np

# A polygon that grows by D gains L·D + c·D² in area, and 2c·D in perimeter; c is for right angles.
_CORNERS = 4
# The ratio that suits a blurred kernel, and the inverse's weight even then. On three networks'
# maps of photos and pages, no nearby values of the three did better by a point of F.
_BLURRED_RATIO = 1.8
_LEAST_TRUST = 0.3
# From this sharpness the weight rises to 1.
_BLURRED = 0.7


def adaptive_offsets(
    areas: np.ndarray, lengths: np.ndarray, sharpness: np.ndarray, shrink_ratio: float
) -> np.ndarray:
    """`sharpness` is a kernel's mean over its peak, both from the threshold: 1 for a hard edge."""
    share = 1 - shrink_ratio**2
    exact = _shrink_offsets(areas, lengths, share)
    # The ratio was fitted at the paper's shrink_ratio, and follows another as a typical word does.
    typical = _shrink_offsets(1, 6, share) / _shrink_offsets(1, 6, 1 - 0.4**2)
    blurred = _BLURRED_RATIO * typical * areas / lengths
    trust = np.interp(sharpness, (_BLURRED, 1), (_LEAST_TRUST, 1))
    return blurred * (exact / blurred) ** trust


def _shrink_offsets(
    area: np.ndarray | float, length: np.ndarray | float, share: float
) -> np.ndarray:
    """The D at which the grown kernel's share · A / L is D itself, from a quadratic."""
    a, b, c = (2 - share) * _CORNERS, (1 - share) * length, share * area
    return np.asarray(2 * c / (b + np.sqrt(b**2 + 4 * a * c)))
