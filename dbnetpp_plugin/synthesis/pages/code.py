"""Source code and terminal output."""

import re
from dataclasses import replace

from ..chance import one_of
from ..figures import figure, fill_pattern
from ..fonts import faces_for, pick_face
from .canvas import Box
from .page import Page
from .themes import accent_on, mix

# In the notation of `figures`.
_STATEMENTS = (
    *('def ~(~, ~=9):', 'class ^~(^~):', 'if ~ > # and ~ != 9:', 'for i in range(n):', 'else:'),
    *('return {"~": ~[i] + b * 9}', 'x = ~.~(i) - 1', '~_~ = "~-~-####"', 'import ~.~ as ~', '}'),
    *('const ~ = await ~(~);', 'for (int i = 0; i < n; i++) {', 'while (~ && !~) {', '});', ')'),
    *('~->~ = &~[#];', 'print(f"~: {~}")', '<div class="~">~</div>', '"~": [9, 9#, #.#],', '{'),
    *('let ~: ^~ = ~ / 9;', 'self.~ += ~ % 9', '~: true', 'SELECT * FROM ~ WHERE id = 9#;', ''),
)
_OUTPUT = (
    *('$ ~ -~ --~=9 ./~.txt', '~@~:/~$ ls -l', '-rw-r--r-- 1 ~  ~   9### ` 1# 1#:2# ~.py'),
    *('[1#:2#:3#] INFO  ~.~: ~ ~ ~', '9###  9#.#  #.#  S  /usr/bin/~', 'error: ~ ~ (~:9#:9)'),
    *(
        '64 bytes from 10.#.9#.1##: seq=9 ttl=64 time=9.# ms',
        '>>> ~(9, "~")',
        '  9 ~, 0 ~ in #.##s',
    ),
)
_TOKEN = re.compile(r'"[^"]*"|\w+|.')


def listing(page: Page, box: Box, length: int = 0) -> float:
    """Highlighted code or a terminal's output, `length` rows long or a few."""
    rng, is_terminal = page.rng, page.chance(0.3)
    if page.mirrored:
        return box.top
    face = pick_face(rng, faces_for(page.faces, 'latin', 'mono'))
    style = page.style(face=face, script='latin', stretch=1)
    rows = box.rows(page.em * rng.uniform(1.15, 1.6))[: length or page.count(3, 10)]
    if rows and not length:
        page.rectangle(box._replace(bottom=rows[-1].bottom), page.theme.panel)
    palette = [page.theme.ink] * 2 + [accent_on(rng, page.theme.paper) for _ in range(3)]
    palette = palette[: 1 if page.chance(0.25) else None]
    gutter = replace(style, colour=mix(page.theme.ink, page.theme.paper, 0.45))
    first = one_of(rng, (0, 1, 1, page.count(2, 400))) * (not is_terminal)
    cell, depth = style.width('0'), 0
    for index, row in enumerate(rows):
        left, baseline = row.left + cell, row.centre[1] + 0.3 * page.em
        if first:
            page.write(str(first + index), gutter, left + 3 * cell, baseline, 1)
            left += 6 * cell
        text = fill_pattern(rng, one_of(rng, _OUTPUT if is_terminal else _STATEMENTS))
        if text and page.chance(0.3):
            note = figure(rng) if page.chance(0.4) else fill_pattern(rng, '~ ~ ~ ~')
            text += one_of(rng, (' ', '  ') if is_terminal else ('  # ', ' // ')) + note
        x = left + 4 * depth * cell
        for part in re.split(r'( {2,})', text):
            if part.strip():
                shown = style.fit(part, row.right - x)
                tokens = _TOKEN.findall(shown)
                colours = [
                    palette[len(t) * t[0].isalnum() % len(palette)] for t in tokens for _ in t
                ]
                page.write(shown, style, x, baseline, colours=colours)
            x += max(len(part) * cell, style.width(style.prepare(part)))
        if not is_terminal:
            depth = (
                min(3, depth + 1) if text.endswith((':', '{')) else max(0, depth - page.chance(0.3))
            )
    return rows[-1].bottom if rows else box.top
