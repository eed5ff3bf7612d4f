"""lavaan and semopy text as a table of parameters, before any default is applied.

>>> list(parse_table("f =~ x + a*y; y ~ 1").parameters)
[('f', '=~', 'x'), ('f', '=~', 'y'), ('y', '~1', '')]
"""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lark import Tree

from symlatent.errors import InputError, excerpt
from symlatent.formats.description import at, outside_theory, require_expandable
from symlatent.formats.grammar import parse
from symlatent.weights import Symbolic, Weight, parse_weight

_GRAMMAR = r"""
start: _END? ((formula | EQUATION | COMMAND) _END)*
formula: left OPERATOR right
left: term ((_PLUS | _COMMA) term)*
right: term (_PLUS term)*
term: (_modifier (TIMES | START))* (WORD | NUMBER)
_modifier: WORD | NUMBER | STRING | BRACKETED | CALL
NUMBER.2: /([-−]\s*)?(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?(\/\d++)?(?![\w.])/
STRING: /"[^"\n]*"|'[^'\n]*'/
BRACKETED: /([-−]\s*)?\((?:[^()\n]|\([^()\n]*+\))*+\)/
CALL.2: /[\w.]++[ ]*+\((?:[^()]|\([^()]*+\))*+\)/
OPERATOR.2: /\s*+(=[ ]*~|~\*~|~[ ]*~|<~|\|~|~|\|)\s*/
TIMES: /\*\s*/
START: "?"
_PLUS.2: /\s*+\+\s*/
_COMMA: /,\s*/
_END: /[\n;][\s;]*/
EQUATION.3: /[^\s~;=<>:"'][^\n~;=<>:"']*+(==|:=|<(?!~)=?|>=?)\s*/ _EXPRESSION
_EXPRESSION: /(?:[-+*\/^(,]\s*+|\n\s*+(?=\+)|[^\n;~])++/
COMMAND.4: /([A-Z_]++\(|[a-z_]++[-+\d. ]*+:(?!=)|constraint\s*["'`])[^\n;~]*+(?=[\n;])/
%ignore /[^\S\n]+/
"""
_TILDES = str.maketrans("˜∼～", "~~~")
_REFUSED = {
    "|": "a threshold of an ordinal variable",
    "~*~": "a scaling factor of an ordinal variable",
    "<~": "a composite",
    "|~": "an instrument declaration",
}
_HARMLESS_CALLS = ("start", "lower", "upper", "prior")

Key = tuple[str, str, str]


@dataclass
class Parameter:
    line: int
    value: Weight | None = None
    labels: list[str] = field(default_factory=list)
    freed: bool = False


class Equation(NamedTuple):
    line: int
    left: str
    relation: str
    right: str


@dataclass
class Table:
    """A key is (left, operator, right). The operator `~1` is an intercept's."""

    parameters: dict[Key, Parameter] = field(default_factory=dict)
    is_latent: dict[str, bool] = field(default_factory=dict)
    equations: list[Equation] = field(default_factory=list)

    def pairs(self, operator: str) -> list[tuple[str, str]]:
        return [(left, right) for left, kind, right in self.parameters if kind == operator]


def parse_table(text: str) -> Table:
    text = re.sub(r"[#!].*", "", text).translate(_TILDES)
    if wrapper := re.search(r"(<-|=)[ ]*['\"]\s*+[\w.]++\s*+[=~+]", text):
        line = text.count("\n", 0, wrapper.start()) + 1
        raise at(line, "this is a program; keep only the model between the quotes")
    table = Table()
    for statement in parse(_GRAMMAR, text + "\n", "model syntax", _hint).children:
        if isinstance(statement, Tree):
            _formula(table, *statement.children)
        elif statement.type == "EQUATION":
            _equation(table, statement, statement.line)
        else:
            _command(table, statement.strip(), statement.line)
    return table


def _hint(before: str, after: str) -> str:
    if after.startswith(":"):
        return "a product of variables is outside the theory, which is linear"
    if after.startswith("-"):
        return "a name cannot hold '-', and a negative weight is written + -0.5*x"
    if re.match(r",\d", after):
        return "write decimals with a point"
    if "~" in before and re.match(r"[\w.,]", after):
        return "join terms with '+', and start each statement on a new line"
    return ""


def _equation(table: Table, text: str, line: int) -> None:
    parts = re.split(r"(==|:=|[<>]=?|=)", text)
    if len(parts) != 3:
        raise at(line, f"{excerpt(text.strip())} is not one constraint")
    left, relation, right = (part.strip() for part in parts)
    table.equations.append(Equation(line, left, "==" if relation == "=" else relation, right))


def _command(table: Table, text: str, line: int) -> None:
    """semopy's `DEFINE(latent) f` and `latent: f`, and lavaan's blocks."""
    word, *rest = re.findall(r"[^\s(),:\"'`]+", text)
    kind = word.lower()
    if kind == "define" and rest:
        kind = rest.pop(0)
    if kind == "latent":
        table.is_latent.update(dict.fromkeys(rest, True))
    elif kind == "constraint":
        _equation(table, text[len(word) :].strip()[1:-1], line)
    elif kind == "ordinal":
        raise outside_theory(line, f"{excerpt(text)} asks for thresholds")
    elif kind in ("group", "level", "block", "class"):
        raise outside_theory(line, f"{excerpt(text)} starts one of several groups or levels")
    elif kind not in ("start", "bound"):
        raise at(line, f"the command {excerpt(text)} is unknown")


def _formula(table: Table, lefts: Any, token: Any, rights: Any) -> None:
    operator, line = "".join(token.split()), lefts.children[0].children[0].line
    if operator in _REFUSED:
        name = excerpt(lefts.children[0].children[-1])
        raise outside_theory(line, f"'{operator}' after {name} gives {_REFUSED[operator]}")
    require_expandable(len(table.parameters) + len(lefts.children) * len(rights.children), line)
    for *modifiers, left in (term.children for term in lefts.children):
        if modifiers and modifiers[0].startswith("efa"):
            raise outside_theory(line, "efa() asks for rotated factors")
        if modifiers or left.type != "WORD":
            raise at(line, f"only names can stand before '{operator}'")
        left = str(left)
        table.is_latent[left] = operator == "=~" or table.is_latent.get(left, False)
        for *modifiers, right in (term.children for term in rights.children):
            key = _key(table, left, operator, right)
            parameter = table.parameters.setdefault(key, Parameter(right.line))
            for modifier, joint in zip(modifiers[::2], modifiers[1::2]):
                if joint.type == "TIMES":
                    _modify(parameter, modifier.type, str(modifier), modifier.line)


def _key(table: Table, left: str, operator: str, right: Any) -> Key:
    if right.type == "WORD":
        name = str(right)
        table.is_latent.setdefault(name, False)
        if operator == "~~" and (name, operator, left) in table.parameters:
            return name, operator, left
        return left, operator, name
    if operator == "~" and right in ("0", "1"):
        return left, "~1", ""
    if operator == "=~" and right == "0":  # a latent without indicators
        return left, "=~0", ""
    raise at(right.line, f"{excerpt(right)} stands where a variable's name should")


def _modify(parameter: Parameter, kind: str, text: str, line: int) -> None:
    if kind == "CALL":
        function, _, argument = (part.strip() for part in text[:-1].partition("("))
        if function == "c" and "," in argument:
            raise outside_theory(line, f"{excerpt(text)} gives values for several groups")
        if function in _HARMLESS_CALLS:
            parameter.freed |= function == "start"
            return
        if function not in ("c", "label", "equal", "fixed"):
            raise at(line, f"the modifier {excerpt(text)} is not one that can be read exactly")
        text = argument
        kind = "WORD" if re.fullmatch(r"[^\W\d][\w.]*", text) else "NUMBER"
    if text in ("NA", "START"):
        parameter.freed = True
    elif kind == "WORD" or text.startswith(("'", '"')):
        parameter.labels.append("".join(text.strip("'\"").split()))
    else:
        try:
            value = parse_weight(text)
        except InputError as error:
            raise at(line, str(error)) from None
        if isinstance(value, Symbolic):
            raise at(line, f"{excerpt(text)} is neither a number nor a label; use a constraint")
        if parameter.value is not None and parameter.value != value:
            raise at(line, f"one parameter is fixed at both {parameter.value} and {value}")
        parameter.value = value
