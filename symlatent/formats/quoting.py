r"""Names in double quotes, as DOT and dagitty write them, and what a name may hold without them.

>>> print(quoted('say "a\\b"'))
"say \"a\\b\""
"""

import re

# For a character class. `\w` lacks the combining marks that many scripts need.
LETTERS = "\\w\u0300-\u167f\u1681-\u1fff\u200c\u200d\u3099\u309a"
QUOTED = r'"(?:[^"\\]|\\[\s\S])*+"'
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"'})
_ESCAPED = re.compile(r'\\(["\\])|\\\n')


def quoted(name: str) -> str:
    """A DOT identifier or label that Graphviz shows as `name`.

    Graphviz also expands `&lt;` and the like in a label, so a picture escapes `&` first.
    """
    return f'"{name.translate(_ESCAPES)}"'


def unquoted(token: str) -> str:
    """The inverse of `quoted`. A backslash before a line break continues the line."""
    return _ESCAPED.sub(r"\1", token[1:-1]) if "\\" in token else token[1:-1]
