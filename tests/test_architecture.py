"""The direction of imports, and the checker's independence."""

import ast
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "symlatent"
MODULES = sorted(
    path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or path.stem[0] != "_"
)

# A part may import only from itself and from the rows above its own.
LAYERS = [
    {"errors", "results", "dag", "checker"},
    {"budget", "storage", "parallel"},
    {"weights"},
    {"model"},
    {"valuation"},
    {"graph", "algebra"},
    {"identify"},
    {"formats", "estimate"},
    {"claims", "strategies"},
    {"cli"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
# Methods that users expect on the objects themselves, and that load their code when called.
CONVENIENCES = {("model", "symlatent.formats.graphs"), ("results", "symlatent.formats.notebook")}
ONLY_IN = {"flint": {"weights", "algebra"}, "numpy": {"estimate"}, "click": {"cli"}}


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            if node.module == "symlatent":
                yield from (f"symlatent.{a.name}" for a in node.names if a.name != "__version__")
            else:
                yield node.module


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_imports_run_one_way(path):
    part = part_of(path)
    for name in imports(path):
        top, *rest = name.split(".")
        assert part in ONLY_IN.get(top, {part}), name
        if top == "symlatent" and rest and rest[0] != part and (part, name) not in CONVENIENCES:
            assert DEPTH[rest[0]] < DEPTH[part], name


def test_the_checker_imports_only_the_standard_library():
    used = {name.split(".")[0] for name in imports(PACKAGE / "checker.py")}
    assert "fractions" in used
    assert used <= sys.stdlib_module_names - {"importlib"}
