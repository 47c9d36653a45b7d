"""Polygons, labels and decoding, apart from any network.

Coordinates are (x, y) with pixel corners at whole numbers: the pixel in row i and column j
covers [j, j + 1] × [i, i + 1]. Resizing an image by s therefore multiplies them by exactly s.
"""
