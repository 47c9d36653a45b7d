"""Sources for `prepare`, written as each tool or benchmark writes them."""

import io
import json

import numpy as np
from helpers import read_labels
from PIL import Image
from scipy.io import savemat

from dbnetpp_plugin.preparation.pipeline import prepare

QUAD = [20, 30, 120, 30, 120, 60, 20, 60]
OTHER_QUAD = [130, 70, 180, 70, 180, 90, 130, 90]
CURVE = [20, 50, 70, 30, 120, 50, 110, 70, 70, 52, 30, 70]
FOURTEEN = [v for x in range(20, 141, 20) for v in (x, 30)] + [
    v for x in range(140, 19, -20) for v in (x, 60)
]


def photo(seed=0, size=(200, 100), orientation=1, kind='JPEG'):
    """Dark, with a white block on QUAD in the stored pixels."""
    pixels = np.random.default_rng(seed).integers(0, 30, (*size[::-1], 3), np.uint8)
    pixels[30:60, 20:120] = 255
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    Image.fromarray(pixels).save(file, kind, exif=exif)
    return file.getvalue()


def write_tree(root, files):
    """None makes a photo of its own; a dict or list becomes JSON."""
    for seed, (name, content) in enumerate(files.items()):
        content = photo(seed) if content is None else content
        content = json.dumps(content) if isinstance(content, dict | list) else content
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def prepared(tmp_path, files, **options):
    return prepare(write_tree(tmp_path / 'source', files), tmp_path / 'out', **options)


def instances_in(out, split='train'):
    return [
        (instance['polygon'], instance['text'], instance['ignore'])
        for image in read_labels(out, split)
        for instance in image['instances']
    ]


def row(*parts):
    return (
        ','.join(
            str(value) for part in parts for value in (part if isinstance(part, list) else [part])
        )
        + '\n'
    )


def points(polygon):
    return np.reshape(polygon, (-1, 2)).tolist()


def labelme(*shapes, **fields):
    return dict(version='5.4', shapes=list(shapes), imagePath='a.jpg', imageData=None) | fields


def coco(*annotations, **image):
    images = [dict(id=7, file_name='a.jpg') | image]
    return dict(images=images, annotations=[dict(image_id=7, **a) for a in annotations])


def matlab(**variables):
    """Each variable is a list of rows of cells."""
    file, tables = io.BytesIO(), {}
    for name, rows in variables.items():
        tables[name] = np.empty((len(rows), len(rows[0])), object)
        for index in np.ndindex(tables[name].shape):
            tables[name][index] = rows[index[0]][index[1]]
    savemat(file, tables)
    return file.getvalue()
