"""Time, memory and F of `dbnetpp detect` on a generated drawing of 10,000×10,000.

python benchmarks/large_image.py
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import shapely
from PIL import ImageOps

from dbnetpp_plugin.synthesis.fonts import built_in_faces, pick_face
from dbnetpp_plugin.synthesis.words import Sheet, random_case, random_word

SIDE, CELL = 10_000, 250


def drawing() -> Sheet:
    """A word of 16 to 30 px in each cell of a grid, under a title of 400 px."""
    rng, faces, sheet = np.random.default_rng(0), built_in_faces(), Sheet(SIDE, SIDE)
    sheet.write('HARBOUR', faces[0].at(400), 600, 700)
    for y in range(4 * CELL, SIDE, CELL):
        sheet.draw.line((0, y, SIDE, y), 255, 2)
        for x in range(0, SIDE - CELL, CELL):
            text, font = random_word(rng, random_case(rng))[:7], pick_face(rng, faces)
            place = np.array([x, y]) + rng.uniform((0, 50), (60, 200))
            sheet.write(text, font.at(rng.uniform(16, 30)), *place)
    return sheet


sheet = drawing()
with tempfile.TemporaryDirectory() as folder:
    ImageOps.invert(sheet.image).convert('RGB').save(f'{folder}/a.png', compress_level=1)
    command = [Path(sys.executable).with_name('dbnetpp'), 'detect', f'{folder}/a.png']
    start = time.monotonic()
    output = subprocess.run(command, check=True, capture_output=True).stdout
    seconds = time.monotonic() - start
found = np.array([shapely.Polygon(points) for points in json.loads(output)['polygons']])
truth = np.array([shapely.Polygon(word.outline) for word in sheet.words])
one, other = shapely.STRtree(found).query(truth)
hits = shapely.area(truth[one] & found[other]) > shapely.area(truth[one] | found[other]) / 2
memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
score = 200 * hits.sum() / (len(truth) + len(found))
print(f'{len(truth)} words: F {score:.1f}, {seconds:.1f} s, {memory:.2f} GiB at most')
