"""How often labelled text lies mostly inside larger text.

python benchmarks/nesting.py data/ctw1500/textdet_train.json data/totaltext/textdet_train.json
"""

import json
import sys
from pathlib import Path

from dbnetpp_plugin.geometry.layout import nesting_depths
from dbnetpp_plugin.geometry.polygons import as_points, as_shapes, repair_all

print('| Labels | Instances | Inner ones | Images with any |\n|---|--:|--:|--:|')
for name in sys.argv[1:]:
    counts = []
    for image in json.loads(Path(name).read_text(encoding='utf-8'))['data_list']:
        texts = [as_points(text['polygon']) for text in image['instances'] if not text['ignore']]
        valid = [outline for outline in repair_all(texts) if outline is not None]
        counts.append((len(valid), int((nesting_depths(as_shapes(valid)) > 0).sum())))
    instances, inner = map(sum, zip(*counts, strict=True))
    images = f'{sum(count > 0 for _, count in counts)} of {len(counts)}'
    print(f'| {name} | {instances} | {inner} ({inner / instances:.2%}) | {images} |')
