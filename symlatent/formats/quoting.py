r"""Names in double quotes, as DOT and dagitty write them.

>>> print(quoted('say "a\\b"'))
"say \"a\\b\""
"""

import re

QUOTED = r'"(?:[^"\\]|\\[\s\S])*+"'
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'})
_ESCAPED = re.compile(r'\\(["\\])|\\\r?\n')


def quoted(name: str) -> str:
    """A DOT identifier or label that Graphviz shows as `name`.

    Graphviz also expands `&lt;` and the like in a label, so a picture escapes `&` first.
    """
    return f'"{name.translate(_ESCAPES)}"'


def unquoted(token: str) -> str:
    """The inverse of `quoted`. A backslash before a line break continues the line."""
    return _ESCAPED.sub(r"\1", token[1:-1]) if "\\" in token else token[1:-1]
