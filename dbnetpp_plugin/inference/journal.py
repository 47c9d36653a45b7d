"""A file of results from which a stopped run goes on."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..files import append_line, atomic_write, remove
from ..images.loading import Source, path_of


class Journal:
    """One JSON line for each finished image.

    The files of the image in work are listed beside it. If the run is killed, the next one removes
    them and writes them again, so that none is there twice.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._pending = path.with_name(f'.{path.name}.pending')
        self._claimed: list[str] = []
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        self._drop_cut_line()
        self._done = {_key(record['image'], record.get('page')) for record in self.records()}
        if self._pending.exists():
            size, paths = json.loads(self._pending.read_bytes())
            # With any other size, that image was finished, or the file is another run's.
            for claimed in paths if size == path.stat().st_size else ():
                remove(Path(claimed))
            self._pending.unlink()

    def __contains__(self, source: Source) -> bool:
        path = path_of(source)
        return path is not None and _key(path, getattr(source, 'number', None)) in self._done

    def records(self) -> Iterator[dict[str, Any]]:
        with self.path.open('rb') as file:
            for number, line in enumerate(file, start=1):
                try:
                    record = json.loads(line)
                    is_ours = record.keys() >= {'image', 'size', 'polygons', 'scores'}
                except AttributeError, ValueError:
                    is_ours = False
                if not is_ours:
                    raise ValueError(
                        f'{self.path}, line {number}: `dbnetpp detect` did not write it'
                    )
                yield record

    def claim(self, paths: list[Path]) -> None:
        self._claimed += [str(path.absolute()) for path in paths]
        with atomic_write(self._pending) as (part,):
            part.write_text(json.dumps([self.path.stat().st_size, self._claimed]))

    def add(self, record: dict[str, Any]) -> None:
        append_line(self.path, json.dumps(record))
        self._claimed.clear()
        self._pending.unlink(missing_ok=True)

    def _drop_cut_line(self) -> None:
        with self.path.open('r+b') as file:
            for line in file:
                if line.startswith(b'{"image": ') and not line.endswith(b'\n'):
                    file.truncate(file.tell() - len(line))


def _key(path: str | os.PathLike[str] | None, page: int | None) -> tuple[str, int | None]:
    return str(path and Path(path).resolve()), page
