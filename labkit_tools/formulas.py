"""TeX as MathML, which browsers lay out with no script and no network."""

import re

from latex2mathml.converter import convert

LONGEST_FORMULA = 2000  # characters
_TAGS = (
    "math mrow mi mn mo mtext mspace msub msup msubsup munder mover munderover mfrac msqrt mroot "
    "mtable mtr mtd mstyle mpadded mphantom menclose"
)
MATHML_TAGS = frozenset(_TAGS.split())
# MathML takes ‖, | and … for operators, which it would stretch and put space around.
PLAIN_SIGN = re.compile(r"<mo>(?=&#x0(2016|007C|2026);)")


def mathml_of(tex: str, display: str) -> str | None:
    """None if it cannot be converted. Sanitize the result: the text of \\text is not escaped."""
    # A few macros that use one another can expand beyond any memory.
    if len(tex) > LONGEST_FORMULA or any(word in tex for word in (r"\def", "newcommand", "newenv")):
        return None
    if re.search(r"(?<!\\)%", tex):  # TeX would drop the rest of the line, as a comment
        return None
    try:
        mathml = convert(tex.replace(r"\ln", r"\operatorname{ln}"), display=display)
    except Exception:  # its errors have no common base class
        return None
    return PLAIN_SIGN.sub('<mo stretchy="false" lspace="0" rspace="0">', mathml)
