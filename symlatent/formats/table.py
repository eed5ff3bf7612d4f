"""Delimited text as rows of cells, for adjacency matrices and for samples."""

import csv
import re
from io import StringIO
from typing import NamedTuple

from symlatent.errors import InputError
from symlatent.formats.description import at

_NUMBER = re.compile(r"[-+−]?(?:\d++[.,]?\d*+|[.,]\d++)(?:[eE][-+]?\d++|/\d++)?", re.ASCII)
WORDS = {"true": "1", "false": "0", "nan": None, "na": None}


class Row(NamedTuple):
    line: int
    cells: list[str]


def delimiter_of(text: str) -> str:
    """Taken from the last line, since titles and names may hold any of them."""
    last = re.sub(r'"[^"]*"', "", text.rstrip(" \t\n,;").rpartition("\n")[2]).strip(" ")
    return next((mark for mark in "\t;, " if mark in last), ",")


def rows_of(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [Row(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
    except csv.Error as error:
        raise at(reader.line_num, f"not valid CSV ({error})") from None
    if not rows:
        raise InputError("the table has no entries")
    for _, cells in rows:
        while not cells[-1].strip():
            cells.pop()
    while not any(cells[0].strip() for _, cells in rows):
        rows = [Row(line, cells[1:]) for line, cells in rows]
    return rows


def is_value(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell := cell.strip())) or cell.lower() in WORDS
