"""The one image loader and the one resizing rule."""
