"""Matching detections with labels, and the scores that follow."""
