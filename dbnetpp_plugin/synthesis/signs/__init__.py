"""Scene text: signs, posters, badges and lettering, on photos or on drawn surfaces."""

from .scene import draw_signs

__all__ = ['draw_signs']
