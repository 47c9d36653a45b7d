"""The metric, its protocols, and pictures of what it counts."""
