"""JupyterLab's HTML export, made fit to hand in and to print.

"Sanitize HTML output" is ticked unless a student unticks it, and nbconvert's own filter turns
pictures, headings and even paragraphs into their source text. This one keeps what a lesson is
made of. Scripts and event handlers are still removed.

Formulas become MathML, which needs no network. Folded answers are opened, so that they print.
"""

from typing import Any

from jinja2 import pass_context
from nbconvert.filters import Highlight2HTML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from turbohtml.clean import DEFAULT_ATTRIBUTES, DEFAULT_TAGS, Policy, Sanitizer

from labkit_tools.formulas import MATHML_TAGS, mathml_of

SERVER_OPTIONS = [
    f"--HTMLExporter.filters=clean_html={__name__}.clean_html",
    f"--HTMLExporter.filters=highlight_code={__name__}.wrapped_code",
    f"--HTMLExporter.filters=markdown2html={__name__}.markdown_html",
    "--TagRemovePreprocessor.remove_cell_tags=instructions",
]

TEXT = {"p", "div", "span", "pre", "br", "hr", "sub", "sup", "h1", "h2", "h3", "h4", "h5", "h6"}
TABLES = {"table", "caption", "thead", "tbody", "tr", "th", "td"}
POLICY = Policy(
    tags=DEFAULT_TAGS | TEXT | TABLES | MATHML_TAGS | {"img", "details", "summary"},
    attributes={
        **DEFAULT_ATTRIBUTES,
        "*": frozenset({"class", "id", "style"}),
        "img": frozenset({"src", "alt", "width"}),
        "details": frozenset({"open"}),
        **dict.fromkeys(MATHML_TAGS, frozenset({"*"})),  # event handlers are removed all the same
    },
    css_properties=Policy().css_properties | {"overflow-wrap"},
    url_schemes=frozenset({"http", "https", "data"}),
    remove_with_content=frozenset({"script", "style"}),
)


class _Renderer(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline") or super().inline_math(body)

    def block_math(self, body: str) -> str:
        return _mathml(body, "block") or super().block_math(body)

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")


def _mathml(tex: str, display: str) -> str:
    return clean_html(mathml_of(tex, display) or "")


@pass_context
def markdown_html(context: Any, source: str) -> str:
    renderer = _Renderer(escape=False, attachments=context.get("cell", {}).get("attachments"))
    return MarkdownWithMath(renderer=renderer).render(source).replace("<details", "<details open")


def clean_html(html: object) -> str:
    return Sanitizer(POLICY).sanitize(str(html))


def wrapped_code(source: str, metadata: Any = None) -> str:
    """A cell's code in colour. Long lines wrap, so that printing does not cut them off."""
    html = Highlight2HTML(pygments_lexer="ipython3")(source, metadata=metadata)
    style = "white-space:pre-wrap;overflow-wrap:anywhere;font-size:11px"
    return html.replace("<pre>", f'<pre style="{style}">', 1)
