"""Sphinx's settings for `labkit site`."""

from typing import Any

from docutils import nodes
from matplotlib import get_data_path
from sphinx import addnodes
from sphinx.application import Sphinx

from labkit._engine.language import current_language, say
from labkit_tools.formulas import mathml_of
from labkit_tools.glossary import terms

project = html_title = say("Recognising handwritten digits")
language = current_language()
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.githubpages", "sphinx.ext.viewcode"]

nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath", "html_image"]
myst_heading_anchors = 3
smartquotes = False  # a quoted value in a docstring can be copied into code

default_role = "literal"  # docstrings put code between single backticks
autodoc_default_options = {"members": True, "undoc-members": True, "member-order": "bysource"}
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_math_renderer = "mathml"
# Browsers lay MathML out themselves, but not every system has a font for it.
html_static_path = ["static", f"{get_data_path()}/fonts/ttf/DejaVuSerif.ttf"]
html_css_files = ["course.css"]
html_copy_source = html_show_copyright = html_show_sphinx = False
html_use_index = False  # its entries only rank the search results; the glossary is the index

OTHER_SPELLINGS = [("–", "-"), ("-", " "), ("-", ""), ("isation", "ization"), ("bour", "bor")]


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_write_mathml, None), (_write_mathml, None))
    app.connect("autodoc-skip-member", _skip_routing)
    app.connect("doctree-read", _index_terms)


def _write_mathml(writer: Any, node: nodes.Element) -> None:
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    writer.body.append(mathml_of(node.astext(), display) or writer.encode(node.astext()))
    raise nodes.SkipNode


def _index_terms(app: Sphinx, page: nodes.document) -> None:
    """A lesson's terms become main entries of the index, which the search ranks above all else."""
    names = {term for term, lesson in terms().items() if app.env.docname == f"notebooks/{lesson}"}
    for ours, theirs in OTHER_SPELLINGS:
        names |= {name.replace(ours, theirs) for name in names}
    page += addnodes.index(entries=[("single", name, "", "main", None) for name in sorted(names)])


def _skip_routing(app: Sphinx, kind: str, name: str, *_: Any) -> bool | None:
    """scikit-learn adds `set_fit_request` and the like to every estimator."""
    return name.endswith("_request") or None
