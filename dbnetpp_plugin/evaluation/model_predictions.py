"""Running a model on labelled images."""

from collections.abc import Sequence

from tqdm import tqdm

from ..inference.detector import TextDetector
from .inputs import Found, LabelledImage, Predictions


def predict(name: str, detector: TextDetector, images: Sequence[LabelledImage]) -> Predictions:
    """The model sees each image in its labels' frame, as in `mim test`."""
    info = detector.info
    # The curves need low scores too. Any lower would change the decoding, and so the outlines.
    lowest = min(info.decoder.min_text_score, info.score_thr)
    stream = detector.stream((image.pixels() for image in images), score_thr=lowest)
    found = [
        Found(each.polygons, each.scores, each.names)
        for each in tqdm(stream, total=len(images), unit=' images', leave=False, disable=None)
    ]
    return Predictions(name, found, info.score_thr, lowest, {*info.classes}, [])
