"""The model syntax of lavaan and semopy.

`syntax` lists the parameters as written, `constraints` solves for their labels, `defaults` knows
what the programs add unasked, `meaning` makes the description, and `writer` goes the other way.
"""

from symlatent.formats.lavaan.meaning import describe
from symlatent.formats.lavaan.writer import write

__all__ = ["describe", "write"]
