"""HTML from template strings, in which every value stays text."""

from html import escape
from string.templatelib import Interpolation, Template

from .summary import printable


def render(content: object, format_spec: str = '') -> str:
    """Only a template's literal parts are markup. A list is its items, one after the other."""
    match content:
        case Template():
            return ''.join(part if isinstance(part, str) else render(part) for part in content)
        case Interpolation():
            return render(content.value, content.format_spec)
        case list():
            return ''.join(map(render, content))
        case _:
            return escape(printable(format(content, format_spec)))
