"""Tensor operators; PyTorch and Triton only."""
