"""The configs that are installed with the package."""

from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path

from .extras import needing


def config_path(name: str = '') -> str:
    """Where an installed config lies, for `_base_`; `name` is relative to `configs/`."""
    return str(Path(str(files('dbnetpp_plugin.configs')), name))


def by_name() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(config_path()).glob('dbnetpp_*.py'))}


def write_out(name: str, destination: Path | None = None) -> Path:
    """Write a config as one file that needs no base, never over an existing file."""
    configs = by_name()
    name = Path(name).name.removesuffix('.py')
    if name not in configs:
        guesses = get_close_matches(name, configs, n=1, cutoff=0)
        raise ValueError(f'there is no config {name!r}; the nearest is {guesses[0]}')
    destination = destination or Path(f'{name}.py')
    if destination.suffix != '.py':
        raise ValueError(f'{destination} must end in .py, or MMEngine will not read it')
    if destination.exists():
        raise FileExistsError(f'{destination} exists; delete it or choose another --out')

    with needing('stack', 'Writing out a config'):
        from mmengine import Config

    text = Config.fromfile(configs[name], import_custom_modules=False).pretty_text
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.write_text(text, encoding='utf-8')
    return destination
