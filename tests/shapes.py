"""Hypothesis strategies for polygons, each a flat float32 array."""

import numpy as np
from hypothesis import strategies as st


@st.composite
def arcs(draw, canvas, heights=(8, 30), max_aspect=6):
    """Text bent along a circle and turned anyhow, with its middle near the canvas's."""
    height = draw(st.floats(*heights))
    length = height * draw(st.floats(1, max_aspect))
    radius = max(length / draw(st.floats(0.01, 2.5)), 1.5 * height)
    turns = np.exp(1j * np.linspace(-length / 2, length / 2, draw(st.integers(4, 8))) / radius)
    sides = np.r_[(radius + height / 2) * turns, (radius - height / 2) * turns[::-1]] - radius
    middle = complex(*(canvas / 2 + draw(st.floats(-5, 5)) for _ in 'xy'))
    points = middle + sides * np.exp(1j * draw(st.floats(0, 2 * np.pi)))
    return np.c_[points.real, points.imag].astype(np.float32).ravel()


def scribbles(min_points=0):
    """Any points at all: crossing, repeated, collinear, or off the canvas."""
    point = st.tuples(*2 * [st.integers(-4, 24).map(lambda step: 5.0 * step)])
    points = st.lists(point, min_size=min_points, max_size=8)
    return points.map(lambda listed: np.array(listed, np.float32).ravel())
