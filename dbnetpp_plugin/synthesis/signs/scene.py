"""Whole images: a scene full of signs, a close-up of a few words, a seal, or no text at all."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..chance import log_uniform, one_of, weighted
from ..corpus import Corpus
from ..fonts import Face
from ..sample import Sample
from .backgrounds import Photo, add_patterns, crop_photo, draw_surface
from .camera import defocus, obstruct, photograph
from .colours import LUMA, contrasting, random_colour
from .labels import label
from .layouts import design_badge, design_sign
from .marks import Mark, project, shift_by, transform
from .painting import blend, dotted, paint_ink, paint_panel, random_finish, solid, window_of
from .placement import Space, hull_of, random_roll, random_view, zoomed
from .wording import Writer

_RANDOM_WORDS = Corpus()
_MOST_SIGNS, _ENOUGH_WORDS = 8, 34
# Font sizes in pixels. Smaller and larger text is drawn at these sizes and then resized.
_DRAWN_SIZES = (30, 160)


def draw_signs(
    rng: np.random.Generator,
    faces: Sequence[Face],
    size: int,
    corpus: Corpus = _RANDOM_WORDS,
    photos: Sequence[Photo] = (),
) -> Sample:
    """Images are `size` square, except for close-ups. The text of `photos` is painted out."""
    writer = Writer(faces, corpus)
    kind = weighted(rng, dict(street=86, close_up=8, seal=2.5, textless=3.5))
    if photos and rng.random() < (0.88 if kind == 'street' else 0.4):
        scene = crop_photo(rng, photos, size)
        add_patterns(rng, scene, int(rng.random() < 0.12))
    else:
        scene = draw_surface(rng, size, int(rng.integers(3)) * (kind == 'street'))
    blur, marks = log_uniform(rng, 0.3, 0.9), []
    match kind:
        case 'street':
            marks = _fill_with_signs(rng, scene, writer)
        case 'close_up':
            scene, marks = _close_up(rng, scene, writer)
            blur = min(blur, len(scene) / 30)
        case 'seal':
            marks = _seal(rng, scene, writer)
        case 'textless':
            add_patterns(rng, scene, int(rng.integers(2, 5)))
    obstacles = obstruct(rng, scene) if kind == 'street' and rng.random() < 0.15 else None
    if kind in ('street', 'textless') or rng.random() < 0.6:
        scene = photograph(rng, scene, blur)
    return Sample(scene, *label(marks, scene, obstacles), ordered=True)


def _fill_with_signs(rng: np.random.Generator, scene: np.ndarray, writer: Writer) -> list[Mark]:
    """From large signs to small ones, which fill the gaps."""
    side, space, photo, roll = len(scene), Space(scene), scene.copy(), random_roll(rng)
    largest = max(side * log_uniform(rng, 0.07, 0.28), 24)
    sizes = [largest, *(log_uniform(rng, 19, min(largest, 85)) for _ in range(_MOST_SIGNS - 1))]
    placed: list[Mark] = []
    misses = 0
    for size in sorted(sizes, reverse=True):
        size = max(size * 0.75**misses, 16)
        drawn = float(np.clip(size, *_DRAWN_SIZES))
        room = 0.95 * side * space.free_share**1.3 * drawn / size
        if not (marks := design_sign(rng, writer, drawn, max(room, 3 * drawn))):
            continue
        own_roll = roll + rng.normal(0, 0.02) if rng.random() < 0.85 else random_roll(rng)
        view, hull = random_view(rng, marks, own_roll), hull_of(marks[0])
        for shrink in (1, 0.8, 0.6):
            if size * shrink < 15:
                continue
            if (moved := space.claim(rng, hull, zoomed(view, shrink * size / drawn))) is not None:
                placed += _paint_sign(rng, scene, photo, marks, moved)
                break
        else:
            misses += 1
        if misses == 3 or sum(len(mark.words) for mark in placed) >= _ENOUGH_WORDS:
            break
    return placed


def _paint_sign(
    rng: np.random.Generator,
    scene: np.ndarray,
    photo: np.ndarray,
    marks: list[Mark],
    view: np.ndarray,
) -> list[Mark]:
    """Return the marks as they are seen."""
    if rng.random() < 0.03:
        marks = [dotted(rng, m) if m.words and m.size > 28 else m for m in marks]
    marks = [project(mark, view) for mark in marks]
    window, area = window_of(scene, marks[0])
    is_busy = cv2.meanStdDev(window, mask=area)[1].mean() > 32
    has_panel = rng.random() < (0.85 if is_busy else 0.35)
    finishes = [random_finish(rng) for _ in range(2)]
    ornament = finishes[0] if rng.random() < 0.6 else random_finish(rng)
    for mark in marks:
        if not mark.is_panel:
            paint_ink(rng, scene, mark, finishes[mark.style] if mark.words else ornament)
        elif has_panel:
            paint_panel(rng, scene, mark, photo)
    if rng.random() < 0.35:
        smallest = min((mark.size for mark in marks if mark.words), default=20)
        window, area = window_of(scene, marks[0], 4)
        sigma = min(smallest * rng.uniform(0.02, 0.07), 2.2)
        blend(window, cv2.dilate(area, np.ones((7, 7))), defocus(rng, window, sigma))
    return marks


def _close_up(
    rng: np.random.Generator, scene: np.ndarray, writer: Writer
) -> tuple[np.ndarray, list[Mark]]:
    """A few words that fill the image, often with next to no margin."""
    side = len(scene)
    height = side * log_uniform(rng, 0.04, 0.95)
    voice = writer.voice(rng, writer.language(rng), float(np.clip(height, 24, 300)))
    length = min(rng.uniform(2, 10), 1.5 * side / height)
    if not (flat := voice.line(rng, length * voice.pen.size)):
        return scene, []
    zoom = min(max(height, 14) / flat.height, 2 * side / flat.width)
    is_tight = rng.random() < 0.55
    view = np.eye(3) if is_tight else random_view(rng, [flat.centred()], rng.normal(0, 0.08))
    mark = project(flat.centred(), zoomed(view, zoom))
    x, y, ink_width, ink_height = cv2.boundingRect(mark.mask)
    left, top, right, bottom = rng.integers(5 if is_tight else 2 + ink_height // 2, size=4).tolist()
    mark = mark.at(left - x, top - y)
    shape = max(left + ink_width + right, 8), max(top + ink_height + bottom, 8)
    scene = cv2.resize(scene[: side // 4, : side // 2], shape)
    if rng.random() < 0.5:
        _print_on_paper(rng, scene, [mark])
    else:
        paint_ink(rng, scene, mark, random_finish(rng))
    return scene, [mark]


def _seal(rng: np.random.Generator, scene: np.ndarray, writer: Writer) -> list[Mark]:
    """One large badge, stamped on paper or put up as a sign."""
    side = len(scene)
    marks = design_badge(rng, writer, 48, 700)
    view = random_view(rng, marks, random_roll(rng))
    is_stamp = rng.random() < 0.6
    if is_stamp:
        roll = random_roll(rng)
        view = np.vstack([cv2.getRotationMatrix2D((0, 0), np.degrees(roll), 1), (0, 0, 1)])
    rim = transform(hull_of(marks[0]), view)
    view = shift_by(side / 2, side / 2) @ zoomed(
        view, rng.uniform(0.3, 0.5) * side / abs(rim).max()
    )
    if not is_stamp:
        return _paint_sign(rng, scene, scene.copy(), marks, view)
    marks = [project(mark, view) for mark in marks if not mark.is_panel]
    _print_on_paper(rng, scene, marks)
    return marks


def _print_on_paper(rng: np.random.Generator, scene: np.ndarray, marks: list[Mark]) -> None:
    paper = one_of(rng, (np.full(3, 255.0), rng.uniform(215, 250) + rng.normal(0, 5, 3)))
    ink = one_of(rng, (np.zeros(3), np.array([230.0, 20, 20]), random_colour(rng)))
    scene[:] = solid(paper, scene.shape)
    for mark in marks:
        blend(*window_of(scene, mark), contrasting(ink, paper @ LUMA, 110))
