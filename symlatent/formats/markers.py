"""Telling a format by its own marker, for standard input and files without a known extension.

>>> marked_format("dag { x -> y }"), marked_format("y ~ x"), marked_format("Dear reader,")
('dagitty', 'lavaan', None)
"""

import re

PICTURE_MARK = "// A picture, not a model file: `symlatent convert` writes those."

_COMMENTS = r"\A(?:\s|(?:#|//)[^\n]*+|/\*(?s:.*?)\*/)*+"
_LINE = r"(?m)^[^\S\n]*+"

# The first that matches wins, so the markers that other formats could contain come last.
_MARKERS = (
    ("json", r'\A\s*+(?:\{\s*+(?:"[^"\n]*+"\s*+:|\}|\'))'),
    ("graphml", r"\A\s*+<(?:\?xml|graphml|!--)"),
    ("tetrad", rf"(?i){_LINE}graph\s+nodes\s*:"),
    ("dagitty", rf"(?i){_COMMENTS}(?:dag|pdag|mag|pag)\b[^\n{{}}~>]*+\s*+\{{"),
    ("dot", rf"(?i){_COMMENTS}(?:strict\s+)?(?:di)?graph\b[^\n{{}}\[~>]*+\s*+\{{"),
    ("gml", rf"{_COMMENTS}(?:(?:Creator|Version)[^\n]*+\s*+)*+graph\s*+\["),
    ("semopy", rf"{_LINE}(?:DEFINE\(|latent\s*:|[\w.]++[^\S\n]*+,[\w., ]*+=?[~∼])"),
    ("lavaan", rf"{_LINE}[\w.][^\n#!~˜∼\"\[{{]*+[~˜∼]"),
    ("dagitty", r"(?m)^[^\n#]*?(?:->|<-|@-@)|\A\s*+\S++ [0-9EOAU]++ @"),
)


def marked_format(text: str) -> str | None:
    text = text.replace("\r", "\n")
    return next((name for name, marker in _MARKERS if re.search(marker, text)), None)
