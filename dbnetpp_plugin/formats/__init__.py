"""One small reader a label format. None of them imports PyTorch or MMOCR."""
