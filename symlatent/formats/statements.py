"""The statements that DOT and dagitty share: chains of nodes and groups, with attributes.

Both grammars build the same trees, so nesting, cross products and defaults are followed once.
"""

import re
from collections import ChainMap
from collections.abc import Iterable
from typing import Any, NamedTuple

from lark import Tree

from symlatent.formats.description import at, require_expandable
from symlatent.formats.flags import MEANS_LATENT
from symlatent.formats.quoting import unquoted
from symlatent.formats.text import MAX_DEPTH

Attributes = dict[str, str]

SHARED_RULES = r"""
attributes: "[" (attribute (";" | ",")?)* "]"
attribute: id ("=" (id | signed))?
setting: id "=" (id | signed)
signed: SIGNED -> id
SIGNED.2: /(?<![\w.])(-[\d.]++([eE][-+]?\d++)?|[\d.]++[eE][-+]\d++)(?![\w.])/
%ignore /\s+/
%ignore /(#|\/\/)[^\n]*/
%ignore /\/\*[\s\S]*?\*\//
"""


class Link(NamedTuple):
    left: str
    mark: str
    right: str
    attributes: Attributes
    line: int


class _Scope(NamedTuple):
    members: dict[str, None]
    defaults: dict[str, ChainMap[str, str]]
    named: dict[str, "_Scope"]

    def inner(self) -> "_Scope":
        return _Scope({}, {kind: given.new_child() for kind, given in self.defaults.items()}, {})


def quoting_hint(before: str, after: str) -> str:
    if before[-1:].isalnum() and re.match(r"[^\s\[\]{};=<>,]\w", after):
        return f"put a name that holds {after[0]!r} in double quotes"
    if after.startswith('"'):
        return "a closing quote may be missing"
    return "" if after.strip() else "a name or a closing bracket is missing"


class Drawing:
    """The nodes and links of a parsed graph. An attribute without a value has the value ''."""

    def __init__(self, statements: list[Any]) -> None:
        self.nodes: dict[str, Attributes] = {}
        self.lines: dict[str, int] = {}
        self.links: list[Link] = []
        self._follow(statements, _Scope({}, {"node": ChainMap(), "edge": ChainMap()}, {}), 0)

    def _follow(self, statements: list[Any], scope: _Scope, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise at(None, f"groups are nested deeper than the limit of {MAX_DEPTH}")
        for statement in statements:
            if statement.data == "chain":
                self._chain(statement.children, scope, depth)
            elif statement.data == "defaults":
                kind, *lists = statement.children
                if kind.lower() in scope.defaults:
                    scope.defaults[kind.lower()].update(_attributes(lists))
                else:
                    _require_no_mark(_attributes(lists), kind.line)
            elif statement.data == "setting":
                _require_no_mark([_text(statement.children[0])], _line(statement))

    def _chain(self, parts: list[Any], scope: _Scope, depth: int) -> None:
        end = len(parts)
        while isinstance(parts[end - 1], Tree) and parts[end - 1].data == "attributes":
            end -= 1
        attributes = _attributes(parts[end:])
        operands = [self._operand(part, scope, depth) for part in parts[:end:2]]
        if end > 1:
            attributes = {**scope.defaults["edge"], **attributes}
        elif attributes and parts[0].data == "group":
            line = _line(next(bracket for bracket in parts[end:] if bracket.children))
            raise at(line, "attributes after a group apply to nothing; give them to each node")
        else:
            for name in operands[0]:
                self.nodes[name].update(attributes)
        for lefts, mark, rights in zip(operands, parts[1:end:2], operands[1:]):
            require_expandable(len(self.links) + len(lefts) * len(rights), mark.line)
            self.links += [
                Link(left, mark.value, right, attributes, mark.line)
                for left in lefts
                for right in rights
            ]

    def _operand(self, operand: Tree[Any], scope: _Scope, depth: int) -> dict[str, None]:
        if operand.data == "group":
            parts = operand.children
            inner = scope.inner()
            if parts and parts[0].data == "id":  # a named subgraph can be opened again
                inner = scope.named.setdefault(_text(parts[0]), inner)
            self._follow(parts, inner, depth + 1)
            names = inner.members
        else:
            names = {}
            for node in operand.children:
                if node.data == "id":
                    names[name := _text(node)] = None
                    if name not in self.nodes:
                        self.nodes[name] = dict(scope.defaults["node"])
                        self.lines[name] = _line(node)
        scope.members.update(names)
        return names


def _require_no_mark(keys: Iterable[str], line: int) -> None:
    for key in keys:
        if key.lower().removesuffix("s") in MEANS_LATENT:
            raise at(
                line, f"'{key}' is set on a graph, where it marks nothing; set it on each node"
            )


def _line(tree: Any) -> int:
    return _line(tree.children[0]) if isinstance(tree, Tree) else int(tree.line)


def _text(identifier: Tree[Any]) -> str:
    first: Any = identifier.children[0]
    if first.type == "QUOTED":
        return "".join(unquoted(str(piece)) for piece in identifier.children)
    return str(first[1:-1] if first.type == "HTML" else first)


def _attributes(lists: list[Tree[Any]]) -> Attributes:
    pairs = (attribute.children for bracket in lists for attribute in bracket.children)
    return {_text(key): _text(value[0]) if value else "" for key, *value in pairs}
