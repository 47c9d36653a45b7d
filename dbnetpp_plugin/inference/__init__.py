"""Finding text in images. Nothing here needs PyTorch or MMOCR."""
