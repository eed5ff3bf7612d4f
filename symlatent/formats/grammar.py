"""Parsing with lark, with its errors turned into a line, a column and a cause."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from lark import Lark, Tree, UnexpectedInput, UnexpectedToken

from symlatent.errors import InputError, excerpt
from symlatent.formats.quoting import LETTERS, QUOTED

_SHARED_TERMINALS = rf"""
WORD: /[{LETTERS}.]+/
QUOTED: /{QUOTED}/
"""
_WORD = re.compile(r"\S{1,30}")

Hint = Callable[[str, str], str]
"""Advice for an error, from its line's text before the place and from the place on."""


def parse(grammar: str, text: str, language: str, hint: Hint | None = None) -> Tree[Any]:
    try:
        return _parser(grammar).parse(text)
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        place = len(text.rstrip()) if ended else error.pos_in_stream or 0
        before, after = text[:place].rpartition("\n")[2], text[place:].partition("\n")[0]
        if word := _WORD.search(after):
            cause = f"unexpected {excerpt(word[0])}"
        else:
            cause = f"the {'line' if text[place:].strip() else 'text'} ends too early"
        advice = hint(before, after) if hint else ""
        line = text.count("\n", 0, place) + 1
        raise InputError(
            f"line {line}, column {len(before) + 1}: not valid {language} ({cause})"
            + (advice and f"; {advice}")
        ) from None


@cache
def _parser(grammar: str) -> Lark:
    return Lark(grammar + _SHARED_TERMINALS, parser="lalr", maybe_placeholders=False)
