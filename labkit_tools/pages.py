"""The commands' HTML pages. Each is one file that runs nothing and fetches nothing."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from labkit._engine.language import current_language, say, say_n, translated

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates" / "pages"),
    autoescape=True,  # so that a student's text is never read as HTML
    undefined=StrictUndefined,
    finalize=translated,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {"say": say, "say_n": say_n, "language": current_language}
TEMPLATES.filters["percent"] = "{:.2%}".format


def render(template: str, /, **values: Any) -> bytes:
    """The page that `template`, such as "summary.html.j2", makes of these values."""
    return TEMPLATES.get_template(template).render(values).encode("utf-8", "replace")
