"""From kernels and the line branch's geometry to ordered polygons. Points are x + iy.

A kernel tells where a text lies, and the geometry how thick it is, how far it reaches past the
kernel's ends, and which way it reads. Straight text comes back as a rectangle.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from .decoding import Decoder
from .instances import Instances
from .kernel_pixels import KernelPixels, find_kernels
from .ribbons import polygon_of

# The probability maps of a model with a line branch, and the values of `Instances.maps`.
WORDS, LINES = range(2)

# The predicted thickness's weight, against that of the kernel's own plus the predicted offsets.
_THICKNESS_TRUST = 0.5
# Added on every side, in thicknesses, so that a small error does not cut into the ink.
_MARGIN = 0.03
# A kernel's edge may stray this far, in pixels and in thicknesses, before the outline follows.
_ROUGH_PIXELS, _ROUGH_SHARE = 0.75, 0.03
# Text is curved if its rectangle is this much thicker than itself, and it is long enough to bend.
_BENT_EXCESS, _MIN_BENT_ASPECT = 0.15, 1.8
_MAX_PIECES = 16
# A kernel that is this wide for its length may turn back on itself, as on a seal.
_ROUND_ASPECT = 0.3
# A rectangle takes the page's skew if that moves its ends by less, in thicknesses.
_LEVEL_SHARE = 0.1
# An unsure direction leans to that of the image's other texts, and then right or down.
_CONSENSUS_WEIGHT, _USUAL_DIRECTION = 0.3, 0.1 + 0.05j
_LONE_WEIGHT, _MIN_AGREEMENT = 10, 0.95
# No character is this many times taller than wide, so such a text reads along its length.
_MAX_CHARACTER_ASPECT = 5


class Maps(NamedTuple):
    """What a network predicts for one image.

    Attributes:
        probability: (maps, H, W); with a line branch those of WORDS and of LINES.
        geometry: The line branch's, (6, H/4, W/4) rounded up.
    """

    probability: np.ndarray
    geometry: np.ndarray | None = None

    @classmethod
    def of(cls, outputs: Sequence[np.ndarray]) -> Maps:
        """From a network's probability map, and its line map and geometry if it has them."""
        return cls(outputs[0]) if len(outputs) == 1 else cls(np.vstack(outputs[:2]), outputs[2])


def decode(decoder: Decoder, maps: Maps, top: int = 0, height: int | None = None) -> Instances:
    """The texts on all maps, which may be the band from row `top` of an image of that `height`."""
    if maps.geometry is None:
        return decoder(maps.probability, top=top, height=height)
    if np.isnan(maps.probability.max(initial=0) + maps.geometry.max(initial=0)):
        raise FloatingPointError('the maps hold NaN')
    size = (maps.probability.shape[2], height or maps.probability.shape[1])
    found = []
    for unit, values in enumerate(maps.probability):
        sizes, directions = maps.geometry[2 * unit : 2 * unit + 2], maps.geometry[4:]
        pixels, scores = find_kernels(decoder, values, sizes, directions, top)
        outlines = _outlines(pixels, size, decoder.quads) if len(scores) else []
        found.append(Instances(outlines, scores.astype(np.float32), np.full(len(scores), unit)))
    return Instances.join(found)


def _outlines(pixels: KernelPixels, size: tuple[int, int], quads: bool) -> list[np.ndarray]:
    centres, directions = pixels.means(pixels.points), pixels.means(pixels.directions)
    predicted, offsets = pixels.means(pixels.thicknesses), pixels.means(pixels.offsets)
    spokes = pixels.points - pixels.spread(centres)
    axes = _long_axes(pixels, spokes, directions, predicted)
    spokes *= pixels.spread(axes.conj())
    (start, end), (low, high) = pixels.extents(spokes.real), pixels.extents(spokes.imag)

    widths = np.minimum(pixels.counts / (end - start), high - low)
    thicknesses = _thickness(predicted, widths, offsets)
    rough = _ROUGH_PIXELS + _ROUGH_SHARE * thicknesses
    above, below = ((reach - widths / 2 - rough).clip(0) for reach in (-low, high))
    margins = _MARGIN * thicknesses
    left, right = start - offsets - margins, end + offsets + margins
    upper, lower = -thicknesses / 2 - above - margins, thicknesses / 2 + below + margins
    corners = np.stack(
        [left + 1j * upper, right + 1j * upper, right + 1j * lower, left + 1j * lower]
    )
    corners = (centres + axes * corners).T

    consensus = np.average(directions, weights=(right - left) / thicknesses)
    leaning = _CONSENSUS_WEIGHT * consensus + _USUAL_DIRECTION
    is_long = right - left > _MAX_CHARACTER_ASPECT * thicknesses
    corners = start_from_top_left(corners, directions + leaning, is_long)
    outlines = list(as_outlines(corners, size))

    is_bent = above + below > _BENT_EXCESS * thicknesses
    is_bent &= right - left > _MIN_BENT_ASPECT * predicted
    for index in np.flatnonzero(is_bent & (not quads)).tolist():
        own = pixels.firsts[index] + np.arange(pixels.counts[index])
        if (ribbon := _bent_outline(pixels, own, spokes[own], leaning, size)) is not None:
            outlines[index] = ribbon
    return outlines


def start_from_top_left(
    corners: np.ndarray, directions: np.ndarray, is_long: np.ndarray
) -> np.ndarray:
    """Roll clockwise quads, (N, 4), so that each one's first edge best follows its direction."""
    edges = np.roll(corners, -1, axis=1) - corners
    lengths = np.abs(edges).clip(1e-6)
    fits = (edges / lengths * directions.conj()[:, None]).real
    fits[is_long[:, None] & (lengths < np.roll(lengths, 1, axis=1))] = -np.inf
    return np.take_along_axis(corners, (fits.argmax(axis=1)[:, None] + np.arange(4)) % 4, axis=1)


def as_outlines(points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.stack([points.real, points.imag], axis=-1).clip(0, size).astype(np.float32)


def _thickness(predicted: np.ndarray, widths: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return _THICKNESS_TRUST * predicted + (1 - _THICKNESS_TRUST) * (widths + 2 * offsets)


def _long_axes(
    pixels: KernelPixels, spokes: np.ndarray, directions: np.ndarray, thicknesses: np.ndarray
) -> np.ndarray:
    """A long kernel shows its own axis; a square one takes it from the reading direction."""
    moments = pixels.means(spokes * spokes)
    spread = pixels.means(spokes.real**2 + spokes.imag**2) + 1 / 6
    length = np.sqrt(6 * (spread + np.abs(moments)))
    width = np.sqrt(6 * (spread - np.abs(moments)).clip(1 / 6))
    # Four times an angle is the same for all sides of a rectangle.
    votes = (length / width - 1) ** 2 * np.exp(2j * np.angle(moments))
    votes += np.abs(directions) * np.exp(4j * np.angle(directions))
    # A lone character's kernel leans as its strokes do, so it follows the texts around it.
    consensus = np.average(np.exp(1j * np.angle(votes)), weights=(length / thicknesses) ** 2)
    votes += _LONE_WEIGHT * (length < thicknesses) * consensus * abs(consensus) ** 4
    angles = np.angle(votes) / 4
    aspects = np.maximum(length / thicknesses, 1)
    # Together the texts show a page's skew far better than each one does.
    skew = np.angle(consensus) / 4 * (abs(consensus) > _MIN_AGREEMENT)
    skew *= abs(skew) * np.sqrt((aspects**2).sum()) > _LEVEL_SHARE
    angles[np.abs(angles - skew) * aspects < _LEVEL_SHARE] = skew
    axes = np.exp(1j * angles)
    return np.where((moments * axes.conj() ** 2).real < 0, 1j * axes, axes)


def _bent_outline(
    pixels: KernelPixels,
    own: np.ndarray,
    spokes: np.ndarray,
    leaning: complex,
    size: tuple[int, int],
) -> np.ndarray | None:
    """Cut a kernel's `own` pixels into slices and join their centres; None if that crosses."""
    thickness = pixels.thicknesses[own].mean()
    along = _places_along(spokes, thickness)
    length = np.ptp(along) + 1
    count = int(np.clip(1.3 * length / thickness + 1, 3, _MAX_PIECES))
    numbers = ((along - along.min()) * count / length).astype(np.uint8)
    counts = np.bincount(numbers)
    slices = pixels.regrouped(own[np.argsort(numbers, kind='stable')], counts[counts > 0])
    line, offsets = slices.means(slices.points), slices.means(slices.offsets)
    if len(line) < 3:
        return None
    steps = np.gradient(line, edge_order=2)
    headings = np.exp(1j * np.angle(steps))
    widths = slices.counts / np.abs(steps).clip(1)
    halves = (0.5 + _MARGIN) * _thickness(slices.means(slices.thicknesses), widths, offsets)
    turned = (slices.points - slices.spread(line)) * slices.spread(headings.conj())
    low, high = slices.extents(turned.real)
    agreement = ((slices.means(slices.directions) + leaning) * headings.conj()).real.sum()
    rungs = np.r_[0, : len(line), -1]
    # The ends of a ring would overlap, so they get a second try without their offsets.
    for beyond in (offsets + _MARGIN * thickness, -np.ones(len(line))):
        reach = np.r_[low[0] - beyond[0], np.zeros(len(line)), high[-1] + beyond[-1]]
        middle, down = line[rungs] + reach * headings[rungs], (1j * headings * halves)[rungs]
        if agreement < 0:
            middle, down = middle[::-1], -down[::-1]
        outline = polygon_of(middle - down, middle + down).clip(0, size).astype(np.float32)
        if shapely.polygons(outline).is_valid:
            return outline
    return None


def _places_along(spokes: np.ndarray, thickness: float) -> np.ndarray:
    """Each pixel's distance along its kernel: round a circle if one fits, else along the axis."""
    x, y = spokes.real, spokes.imag
    if np.ptp(y) < _ROUND_ASPECT * np.ptp(x):
        return x
    (a, b, _), *_ = np.linalg.lstsq(np.stack([2 * x, 2 * y, np.ones_like(x)], 1), x * x + y * y)
    radii, angles = np.abs(spokes - complex(a, b)), np.angle(spokes - complex(a, b))
    if radii.std() > min(thickness, y.std() / 2) or radii.mean() < thickness / 2:
        return x
    in_order = np.sort(angles)
    first = in_order[np.diff(in_order, prepend=in_order[-1] - 2 * np.pi).argmax()]
    return (angles - first) % (2 * np.pi) * radii.mean()
