"""A student's Markdown and maths as HTML that runs nothing and fetches nothing."""

import re
from html import escape

import mistune
from turbohtml.clean import Policy, Sanitizer

from labkit._engine.language import say
from labkit_tools.formulas import MATHML_TAGS, mathml_of

# Jupyter takes these for maths too: `$ x $`, and an environment with no dollars around it.
SPACED = r"\$ (?P<spaced>[^$\n]+?) ?\$(?!\d)"
ENVIRONMENT = r"\\begin\{(?P<environment>\w+\*?)\}[\s\S]{0,2000}?\\end\{(?P=environment)\}"
# Markdown would take the stars of "2*2 and 3*3" for italics, and show "22 and 33".
TIMES = r"(?<=[0-9A-Za-z)])\*\*?(?=[0-9A-Za-z(])"
TEXT = "p br hr em strong del code pre blockquote ul ol li h3 h4 table thead tbody tr th td"
MATHS_LAYOUT = (
    "display displaystyle mathvariant stretchy fence form accent linethickness columnalign "
    "movablelimits lspace rspace"
)
# latex2mathml copies the text of \text, \href and \style into its output unescaped.
POLICY = Policy(
    tags=MATHML_TAGS | set(TEXT.split()),
    attributes={"ol": frozenset({"start"}), "mspace": frozenset({"width"})}
    | {tag: frozenset(MATHS_LAYOUT.split()) for tag in MATHML_TAGS - {"mspace"}},
)


class _Renderer(mistune.HTMLRenderer):
    def heading(self, text: str, level: int, **attrs: object) -> str:
        return super().heading(text, 3 if level <= 2 else 4)  # below the page's own

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return text if text == url else f"{text} ({escape(url)})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return "<em>[" + (text or say("a picture")) + "]</em>"

    def inline_math(self, text: str) -> str:
        return _formula(text, "inline")

    def block_math(self, text: str) -> str:
        return _formula(text, "block")


def written_html(markdown: str) -> str:
    render = mistune.create_markdown(
        renderer=_Renderer(escape=True), plugins=["math", "table", "strikethrough"]
    )
    render.inline.register("jupyter_math", f"{SPACED}|{ENVIRONMENT}", _parse_maths, before="escape")
    render.inline.register("times", TIMES, _keep_as_text, before="emphasis")
    try:
        return Sanitizer(POLICY).sanitize(str(render(markdown)))
    except RecursionError:
        return f"<pre>{escape(markdown)}</pre>"


def _parse_maths(_: object, match: re.Match[str], state: mistune.InlineState) -> int:
    kind = "inline_math" if match["spaced"] else "block_math"
    state.append_token({"type": kind, "raw": match["spaced"] or match[0]})
    return match.end()


def _keep_as_text(
    parser: mistune.InlineParser, match: re.Match[str], state: mistune.InlineState
) -> int:
    parser.process_text(match[0], state, parse_emphasis=False)
    return match.end()


def _formula(tex: str, display: str) -> str:
    return mathml_of(tex, display) or f"<code>{escape(tex)}</code>"
