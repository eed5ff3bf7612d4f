"""Files that hold a mixing matrix, or covariances."""

from pathlib import Path

from symlatent.formats.text import MAX_FILE_BYTES, json_document, json_line, parse_json, read_text
from symlatent.identify.matrices import Covariances, MixingMatrix, from_json
from symlatent.identify.mixing import too_large


def read_matrix(path: str | Path) -> MixingMatrix | Covariances:
    """What a JSON file holds, or standard input for `-`."""
    return from_json(parse_json(read_text(path)))


def matrix_file(matrix: MixingMatrix | Covariances, *, one_line: bool = False) -> bytes:
    """The file's content, unless it would be too large to read back."""
    data = matrix.to_json()
    text = json_line(data) + "\n" if one_line else json_document(data)
    content = text.encode(errors="backslashreplace")
    if len(content) > MAX_FILE_BYTES:
        raise too_large(MAX_FILE_BYTES)
    return content
