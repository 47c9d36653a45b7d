"""Detecting text outside MMEngine's runner.

Only `checkpoint`, `export` and `torch_network` import PyTorch and MMOCR, which take seconds.
"""
