"""An independent checker for symlatent certificates. It needs only Python 3.10 or later.

    python checker.py CERTIFICATE...

Exit code 0: all accepted. 1: one is rejected. 2: one is unreadable. 3: one is only partly checked.

A model is V = F·V + noise with an acyclic F. Its mixing matrix M takes the noise to the observed
variables. It is identifiable if no column of M is zero, no two are proportional, and every other
model with those columns, in any order and scale, has more edges or only renames and rescales the
latents (Adams, Hansen and Zhang, NeurIPS 2021, definition (6)). The *equation* of v is column v of
I - F. M takes it to zero if v is latent, and otherwise to v's unit vector.

Under heterogeneous noise the data are covariances M·diag(s)·Mᵀ, for variances s that change across
domains. Then "identifiable" speaks of all variances that change independently, and "not
identifiable" of all positive ones. The arguments are in symlatent's docs/heterogeneous.md.
"""

from __future__ import annotations

import heapq
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, pairwise
from random import Random
from typing import Any

ACCEPTED, REJECTED, UNREADABLE, INCOMPLETE = 0, 1, 2, 3
MALFORMED = LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError
NAME = r"[^\W\d][\w.]*"
MAX_BYTES = 2**30
PRIME = 2**30 - 35
STEPS = 2_000_000  # of arithmetic, beyond what is proportional to the certificate's length

Vector = dict[str, Any]
Polynomial = dict[tuple[str, ...], Fraction]


class Rejected(Exception):
    """The evidence does not prove the claim."""


class Incomplete(Exception):
    """Something could not be checked."""


def require(condition: object, rule: str) -> None:
    if not condition:
        raise Rejected(rule)


class Work:
    """The steps left for the current certificate, so that no file can hang the checker."""

    left = 0
    task = ""

    @classmethod
    def spend(cls, steps: int) -> None:
        cls.left -= steps
        if cls.left < 0:
            raise Incomplete(f"{cls.task}: it takes more work than this checker allows")


# ---- Exact arithmetic: Fraction for numbers, Quotient for anything with symbols.


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    Work.spend(sum(map(size, left.items())) * sum(map(size, right.items())))
    product: Polynomial = {}
    for monomial, a in left.items():
        add(product, a, {tuple(sorted(monomial + other)): b for other, b in right.items()})
    return product


def size(term: tuple[Any, Any]) -> int:
    key, value = term
    if type(value) is not Fraction:
        return 1
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    return 1 + len(key) // 20 + bits // 500


def add(total: dict[Any, Any], factor: Any, vector: dict[Any, Any]) -> dict[Any, Any]:
    """total += factor * vector, keeping only non-zero entries."""
    for key, entry in vector.items():
        value = factor * entry + total.pop(key) if key in total else factor * entry
        Work.spend(size((key, value)))
        if value:
            total[key] = value
    return total


class Quotient:
    """A quotient of polynomials, never reduced. A monomial is a sorted tuple of symbols."""

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        if not bottom:
            raise ZeroDivisionError
        self.top, self.bottom = top, bottom

    @staticmethod
    def of(value: Any) -> Quotient:
        if isinstance(value, Quotient):
            return value
        return Quotient({(): Fraction(value)} if value else {}, {(): Fraction(1)})

    def __add__(self, other: Any) -> Quotient:
        other = Quotient.of(other)
        if self.bottom == other.bottom:
            Work.spend(len(self.top) // 50)
            return Quotient(add(dict(self.top), 1, other.top), self.bottom)
        top = add(times(self.top, other.bottom), 1, times(other.top, self.bottom))
        return Quotient(top, times(self.bottom, other.bottom))

    def __mul__(self, other: Any) -> Quotient:
        other = Quotient.of(other)
        return Quotient(times(self.top, other.top), times(self.bottom, other.bottom))

    __radd__, __rmul__ = __add__, __mul__

    def __bool__(self) -> bool:
        return bool(self.top)


def inverse(value: Any) -> Any:
    return Quotient(value.bottom, value.top) if isinstance(value, Quotient) else 1 / Fraction(value)


def symbol(name: str) -> Quotient:
    return Quotient({(name,): Fraction(1)}, {(): Fraction(1)})


def parse(text: str, values: Vector | None = None) -> Any:
    """A weight made of whole numbers, symbols, + - * / ^ and brackets."""
    tokens = [*reversed(re.findall(rf"[0-9]+|{NAME}|\S", text))]

    def take(*wanted: str) -> str:
        return tokens.pop() if tokens and tokens[-1] in wanted else ""

    def total() -> Any:
        value = -1 * product() if take("-") else product()
        while sign := take("+", "-"):
            value = value + (product() if sign == "+" else -1 * product())
        return value

    def product() -> Any:
        value = power()
        while operator := take("*", "/"):
            value = value * (power() if operator == "*" else inverse(power()))
            Work.spend(size(((), value)) ** 2 // 100)
        return value

    def power() -> Any:
        token = tokens.pop()
        if token == "(":
            base = total()
            require(take(")"), "a weight lacks a closing bracket")
        elif re.match(NAME, token):
            base = symbol(token) if values is None else values[token]
        else:
            Work.spend((len(token) // 1000) ** 2 * 5)
            base = Fraction(int(token))
        value = base
        if take("^"):
            require((exponent := int(tokens.pop())) > 0, "an exponent is not positive")
            for _ in range(exponent - 1):
                value = value * base
                Work.spend(size(((), value)))
        return value

    result = total()
    require(not tokens, "a weight has text left over")
    return result


# ---- Models.


class Model:
    """`children[v]` maps each child of v to the edge's weight, or to None if that is free."""

    def __init__(self, data: dict[str, Any], values: Vector | None = None) -> None:
        require(set(data) == {"observed", "latent", "edges"}, "a model has the wrong keys")
        require(all(type(part) is list for part in data.values()), "a model's part is not a list")
        names = data["observed"] + data["latent"]
        require(all(type(name) is str and name.strip() for name in names), "a name is not text")
        self.observed, self.latent = set(data["observed"]), dict.fromkeys(data["latent"])
        self.children: dict[str, Vector] = {name: {} for name in names}
        self.parents: dict[str, list[str]] = {name: [] for name in names}
        require(
            self.observed and len(self.children) == len(names), "names repeat or none is observed"
        )
        known: dict[str, Any] = {}
        for edge in data["edges"]:
            require(type(edge) is list and len(edge) in (2, 3), "an edge is malformed")
            cause, effect, *written = edge
            require(effect not in self.children[cause], "an edge is given twice")
            if written and written[0] not in known:
                known[written[0]] = parse(written[0], values)
                require(known[written[0]], "an edge has weight 0")
            self.children[cause][effect] = known[written[0]] if written else None
            self.parents[effect].append(cause)
        self.edge_count, self.written = len(data["edges"]), list(known)
        self.free = [(c, e) for c, out in self.children.items() for e in out if out[e] is None]
        waiting = {name: len(self.parents[name]) for name in names}
        order = [name for name in names if not waiting[name]]
        for name in order:
            for child in self.children[name]:
                waiting[child] -= 1
                if not waiting[child]:
                    order.append(child)
        require(len(order) == len(names), "a model has a cycle")
        self.turn = {name: place for place, name in enumerate(order)}

    def equation(self, name: str) -> Vector:
        weights = {
            c: symbol(repr((name, c))) if w is None else w for c, w in self.children[name].items()
        }
        return add({name: Fraction(1)}, -1, weights)

    def mix(self, noise: Vector) -> Vector:
        """M · noise: pass each value on to the children, in causal order."""
        level, result = dict(noise), {}
        due = sorted((self.turn[name], name) for name in level)
        while due:
            name = heapq.heappop(due)[1]
            if name in level:
                value = level.pop(name)
                if name in self.observed:
                    result[name] = value
                for child in self.children[name].keys() - level.keys():
                    heapq.heappush(due, (self.turn[child], child))
                add(level, value, self.children[name])
        return result


def equal(left: Vector, right: Vector) -> bool:
    return not add(dict(left), -1, right)


# ---- Evidence for "identifiable".


def check_bottlenecks(model: Model, linkage: list[Any]) -> None:
    """Condition 1. Every latent holds itself or a child, and no two hold the same variable.

    Suppose that nobody holds a child of v, nor some further child of its latent child c. Then any
    set R of latents with c in it reaches, with Ch(v), at least |Ch(v)| + |R| + 1 variables. So a
    bottleneck that leaves c out is larger than Ch(v).
    """
    holder = {name: name for name in model.latent}

    def shift(chain: list[str]) -> None:
        require(chain[-1] not in holder, "a chain ends at a held variable")
        for held, onward in reversed(list(pairwise(chain))):
            owner = holder[onward] = holder.pop(held)
            require(onward == owner or onward in model.children[owner], "a chain leaves the edges")

    unshown = {parent for name in model.latent for parent in model.parents[name]}
    for name, chains in linkage:
        own = model.children[name]
        below = [child for child in own if child in model.latent]
        require(name in unshown and len(chains) >= len(below), "a linkage step lacks its chains")
        unshown.remove(name)
        for chain in chains[: -len(below)]:
            shift(chain)
        require(not any(child in holder for child in own), "a child is left without its own path")
        for child, chain in zip(below, chains[-len(below) :]):
            spare = chain[0] in model.children[child] and not any(link in own for link in chain)
            require(spare, "a latent child has no spare path")
            shift(chain)
    require(not unshown, "a variable with a latent child is missing from the linkage")


def covers(model: Model, name: str, latent: str) -> bool:
    Work.spend(1)
    own = model.children[name]
    return name != latent and all(c == name or c in own for c in model.children[latent])


def check_non_redundancy(model: Model) -> None:
    """Condition 2. Whatever covers a latent's children is any one of them or a parent of it."""
    for latent in model.latent:
        require(model.children[latent], "a latent has no children")
        child = min(model.children[latent], key=lambda name: len(model.parents[name]))
        others = [child, *model.parents[child]]
        require(not any(covers(model, name, latent) for name in others), "a latent is redundant")


def variants(
    model: Model, name: str, most: int, rows: dict[str, Vector], at: dict[str, set[str]]
) -> set[frozenset[str]]:
    """The supports, of at most `most` entries, of one row plus combinations of other latents' rows.

    Every minimal one is found: it lacks a first entry of the current vector, which we cancel with
    one of the rows that `at` lists for that entry. The entries before it are kept.
    """
    found = set()
    stack: list[tuple[Vector, set[str], dict[str, Vector]]] = [(rows[name], set(), {name: {}})]
    while stack:
        vector, kept, changed = stack.pop()
        Work.spend(len(vector) * (1 + len(changed)) // 4)
        if len(vector) <= most:
            found.add(frozenset(vector))
        able = {}
        for entry in vector.keys() - kept:
            near = sorted(row for row in {*changed, *at[entry]} if row in model.latent)
            able[entry] = {r: v for r in near if entry in (v := changed.get(r, rows[r]))}
        for entry in sorted(able, key=lambda entry: (bool(able[entry]), -model.turn[entry])):
            if able[entry] and len(kept) <= most:
                pivot = min(able[entry].values(), key=len)
                scale = -1 * inverse(pivot[entry])
                touching = (vector, *able[entry].values())
                first, *rest = [add(dict(v), scale * v[entry], pivot) for v in touching]
                stack.append((first, set(kept), changed | dict(zip(able[entry], rest))))
            kept.add(entry)
    return found


def check_no_rival(model: Model) -> None:
    """Definition (6), recomputed, for weights that might cancel.

    In another model with the same mixing columns, each variable's equation can be taken to be its
    present one plus a combination of the other latents' equations. If each present equation is the
    only sparsest such vector, there is no rival. Otherwise every affordable selection is tried.
    """
    rows = {name: model.equation(name) for name in model.children}
    at = {name: {name, *model.parents[name]} for name in rows}
    # A latent's equation has three entries or more, so one that shares a single entry with the
    # others adds more than it cancels. Nor can it lose one, unless the rest have a sparser vector.
    shared = {name: sum(len(at[entry]) > 1 for entry in row) for name, row in rows.items()}
    loose = [name for name in rows if shared[name] <= 1]
    for name in loose:
        for entry in rows[name]:
            at[entry].remove(name)
            for last in at[entry] if len(at[entry]) == 1 else ():
                shared[last] -= 1
                loose += [last] * (shared[last] == 1)

    def options(name: str, most: int) -> set[frozenset[str]]:
        return variants(model, name, most, rows, at)

    if all(len(options(name, len(rows[name]))) == 1 for name in rows if shared[name] > 1):
        return
    at.update({name: {name, *model.parents[name]} for name in rows})
    least = {name: min(map(len, options(name, len(rows[name])))) for name in rows}
    slack = sum(len(rows[name]) - least[name] for name in rows)
    choices = [(name, sorted(options(name, least[name] + slack), key=sorted)) for name in rows]
    present = Counter(frozenset(row) for row in rows.values())
    stack: list[tuple[list[frozenset[str]], int]] = [([], slack)]
    while stack:
        chosen, left = stack.pop()
        Work.spend(1 + len(chosen) // 20)
        if len(chosen) == len(rows):
            require(Counter(chosen) == present or not acyclic(chosen), "the model has a rival")
            continue
        name, found = choices[len(chosen)]
        costs = [(support, len(support) - least[name]) for support in found]
        stack += [([*chosen, support], left - cost) for support, cost in costs if cost <= left]


def acyclic(supports: list[frozenset[str]]) -> bool:
    """Whether the equations can be ordered so that each brings in exactly one new column."""
    placed: set[str] = set()
    while len(placed) < len(supports):
        Work.spend(len(supports))
        new = {min(rest) for support in supports if len(rest := support - placed) == 1}
        if not new:
            return False
        placed |= new
    return True


def check_identifiable(model: Model, evidence: dict[str, Any]) -> Iterator[str]:
    require(set(evidence) == {"linkage"}, "the evidence has the wrong keys")
    check_bottlenecks(model, evidence["linkage"])
    check_non_redundancy(model)
    if not model.latent:
        yield "relies on: with no latent the mixing matrix is square, and determines F"
        return
    yield "checked: the bottleneck and strong non-redundancy conditions"
    if len(model.free) == model.edge_count:
        yield "relies on: Theorem 3, and that free weights are bottleneck faithful"
        return
    Work.task = "that these weights are faithful enough to leave no rival"
    check_no_rival(model)
    yield "checked: these weights cancel nowhere that would leave a rival, by exhaustive search"
    yield "relies on: definition (6) alone; that search stands in for Theorem 3's faithfulness"


# ---- Evidence for "not identifiable".


def check_violation(model: Model, violation: dict[str, Any]) -> None:
    name = violation["variable"]
    if "latent" in violation:
        latent = violation["latent"]
        require(latent in model.latent and covers(model, name, latent), "the pair is not redundant")
        return
    own, cut = model.children[name].keys(), set(violation["cut"])
    require(cut <= model.children.keys() and cut != own, "the cut is not another set of variables")
    require(len(cut) <= len(own), "the cut is larger than the children")
    reached = list(own - cut)
    seen = cut | own
    for variable in reached:
        require(variable in model.latent, "a path avoids the cut")
        reached += model.children[variable].keys() - seen
        seen.update(model.children[variable])


def weighted(claimed: dict[str, Any], evidence: dict[str, Any], *, any_point: bool) -> Model:
    """The model at the evidence's weights: any of its points, or else its generic one."""
    values = {name: parse(text, {}) for name, text in evidence["values"].items()}
    require(any_point or not values, "a rival at one point says nothing of generic weights")
    model = Model(claimed, values if any_point else None)
    point = Model({**claimed, "edges": evidence["weights"]})
    require(not point.free, "the evidence leaves a weight free")
    for name, own in model.children.items():
        there = point.children[name]
        given = {child: there.get(child, 1) if w is None else w for child, w in own.items()}
        require(equal(given, there), "the weights are not the model's")
    if not any_point and model.free:
        free = set(model.free)
        names = [text for cause, effect, text in evidence["weights"] if (cause, effect) in free]
        taken = {word for text in model.written for word in re.findall(NAME, text)}
        fresh = {name for name in names if re.fullmatch(NAME, name)} - taken
        require(len(fresh) == len(names), "a free weight does not have a symbol of its own")
    return point


def rival_of(model: Model, evidence: dict[str, Any]) -> Model:
    rival = Model(evidence["rival"])
    require(rival.observed == model.observed and not rival.free, "the rival is not comparable")
    require(rival.edge_count <= model.edge_count, "the rival has more edges")
    require(len(rival.latent) <= len(model.latent), "the rival has more latents")
    return rival


def check_same_mixing(model: Model, rival: Model, evidence: dict[str, Any]) -> None:
    """With the rival's columns named as multiples of the model's, multiply its equations out."""
    source = {name: name for name in rival.children}
    scale = {name: parse(text) for name, (_, text) in evidence["columns"].items()}
    source.update({name: original for name, (original, _) in evidence["columns"].items()})
    used = [source[name] for name in rival.children]
    if "dropped" in evidence:
        latent, twin = evidence["dropped"]
        require(
            latent in model.latent and len(twin) <= 1 and latent not in twin, "no latent is dropped"
        )
        merged = add({latent: Fraction(1)}, -1, {name: parse(text) for name, text in twin.items()})
        require(not model.mix(merged), "the dropped latent is visible")
        used.append(latent)
    paired = len(source) == len(rival.children) and sorted(used) == sorted(model.children)
    require(paired and all(scale.values()), "the columns are not paired one to one")
    differs = "dropped" in evidence
    for name in rival.children:
        entries = rival.equation(name).items()
        noise = {source[v]: entry * scale[v] if v in scale else entry for v, entry in entries}
        unit = {name: Fraction(1)} if name in rival.observed else {}
        require(equal(model.mix(noise), unit), "the rival has another mixing matrix")
        renamed = source[name] == name or (name in rival.latent and source[name] in model.latent)
        differs |= not renamed or noise.keys() != {source[name], *model.children[source[name]]}
    require(differs, "the rival only renames and rescales the latents")


def check_not_identifiable(
    claimed: dict[str, Any], model: Model, evidence: dict[str, Any]
) -> Iterator[str]:
    keys = set(evidence) - {"violation", "dropped"}
    require(keys == {"values", "weights", "rival", "columns"}, "the evidence has the wrong keys")
    if any_point := "violation" in evidence:
        check_violation(model, evidence["violation"])
        yield "checked: the violation of a graphical condition"
    point, rival = weighted(claimed, evidence, any_point=any_point), rival_of(model, evidence)
    check_same_mixing(point, rival, evidence)
    yield f"checked: a different model with {rival.edge_count} edges gives the same data"
    if any_point and (model.free or evidence["values"]):
        yield "relies on: Theorem 2, by which such a violation leaves a rival at all weights"
    else:
        yield "relies on: definition (6) alone"


# ---- Heterogeneous noise.


def can_turn(model: Model) -> bool:
    """A latent with two children and no parent can be turned slightly in their plane."""
    return any(len(model.children[v]) == 2 and not model.parents[v] for v in model.latent)


def check_compound_test(claimed: dict[str, Any]) -> Iterator[str]:
    """The squares of the m_u ∧ m_v are independent. One point, modulo PRIME, can show that."""
    random = Random(0)
    model = Model(claimed, defaultdict(lambda: Fraction(random.randrange(1, PRIME))))
    require(not can_turn(model), "a latent has two children and no parent")
    if any(len(model.children[latent]) == 2 for latent in model.latent):
        raise Incomplete("that sparsity pins the column of each latent with two children")
    # An equation may be set aside with the columns that it alone has, if those are four, or are
    # three of its four.
    rows = {latent: {latent, *model.children[latent]} for latent in model.latent}
    users = {v: {u for u in (v, *model.parents[v]) if u in rows} for v in model.children}
    own: Counter[str] = Counter()
    private = [column for column in users if len(users[column]) == 1]
    for column in private:
        for latent in [*users[column]]:
            own[latent] += 1
            for entry in rows.pop(latent) if own[latent] == min(4, len(rows[latent]) - 1) else ():
                users[entry].remove(latent)
                private += [entry] * (len(users[entry]) == 1)
    left = sorted((v for v in users if users[v]), key=model.turn.__getitem__, reverse=True)
    Work.task = "the compound test"
    Work.spend((len(left) ** 2 // 2) ** 3 // 1000)
    columns: dict[str, Vector] = {}
    for v in left:
        columns[v] = {} if v in rows else {v: Fraction(1)}
        for child, weight in model.children[v].items() if v in rows else ():
            add(columns[v], weight or random.randrange(1, PRIME), columns[child])
    whole = [{row: residue(entry) for row, entry in c.items()} for c in columns.values()]
    dot = [[sum(a[row] * b.get(row, 0) for row in a) % PRIME for b in whole] for a in whole]
    pairs = list(combinations(range(len(left)), 2))
    gram = ([(a[x] * b[y] - a[y] * b[x]) ** 2 for x, y in pairs] for a, b in combinations(dot, 2))
    if not is_invertible(gram):
        raise Incomplete("the compound test, which did not succeed at the point tried")
    yield "checked: the compound test, modulo a prime"
    yield "relies on: that by this test, enough independent domains determine the mixing columns"


def residue(number: Fraction) -> int:
    if number.denominator % PRIME == 0:
        raise Incomplete(f"the compound test, because {PRIME} divides a denominator")
    return number.numerator * pow(number.denominator, -1, PRIME) % PRIME


def is_invertible(rows: Iterator[list[int]]) -> bool:
    """Whether no leading minor is 0 modulo PRIME. A row is one integer, with 80 bits an entry."""

    def packed(entries: list[int]) -> int:
        return int("".join(f"{entry % PRIME:020x}" for entry in reversed(entries)), 16)

    pivots: list[int] = []
    for entries in rows:
        row = packed(entries)
        for pivot in pivots:
            row = (row + -(row & 2**80 - 1) % PRIME * pivot) >> 80
        rest = [row >> 80 * place & 2**80 - 1 for place in range(len(entries) - len(pivots))]
        if rest[0] % PRIME == 0:
            return False
        scale = pow(rest[0], -1, PRIME)
        pivots.append(packed([entry * scale for entry in rest]))
    return True


def check_turned(claimed: dict[str, Any], evidence: dict[str, Any]) -> Iterator[str]:
    """A rival with other mixing columns, and in each domain the same covariances."""
    keys = {"values", "weights", "rival", "variances"}
    require(set(evidence) == keys, "the evidence has the wrong keys")
    model = weighted(claimed, evidence, any_point=True)
    places: dict[frozenset[tuple[str, Fraction]], int] = {}

    def squares(side: Model, sign: int) -> Iterator[tuple[str, int, Fraction]]:
        """Each variable's m·mᵀ, as a multiple of the square of a column that starts with 1."""
        for name in side.children:
            column = side.mix({name: Fraction(1)})
            lead = column[min(column)] if column else Fraction(1)
            direction = frozenset(add({}, 1 / lead, column).items())
            yield name, places.setdefault(direction, len(places)), sign * lead**2

    ours, known = [*squares(model, 1)], len(places)
    theirs = [*squares(rival := rival_of(model, evidence), -1)]
    require(len(directions := [*places]) > known, "the rival has no column of its own")
    require(evidence["variances"], "there is no domain")
    for domain in evidence["variances"]:
        net: dict[tuple[int], Fraction] = {}
        for side, variances in zip((ours, theirs), domain, strict=True):
            for name, place, multiple in side:
                require((variance := parse(variances[name], {})) > 0, "a variance is not positive")
                add(net, variance, {(place,): multiple})
        excess: dict[tuple[str, str], Fraction] = {}
        for (place,), amount in net.items():
            for row, entry in directions[place]:
                add(excess, amount * entry, {(row, other): x for other, x in directions[place]})
        require(not excess, "the rival has other covariances")
    yield f"checked: a different model with {rival.edge_count} edges gives the same covariances"
    if not can_turn(model):
        raise Incomplete("that there is such a rival at other variances and weights too")
    yield "relies on: that a parentless latent with two children has such a rival at all variances"


# ---- Certificates.


def check(certificate: dict[str, Any]) -> Iterator[str]:
    """Yields the claim and each finding; raises Rejected or Incomplete."""
    keys = {"format", "version", "verdict", "noise", "model", "evidence"}
    require(set(certificate) == keys, "the certificate has the wrong keys")
    verdict, noise, claimed = certificate["verdict"], certificate["noise"], certificate["model"]
    require(verdict in ("identifiable", "not_identifiable"), "the verdict is unknown")
    require(noise in ("non-gaussian", "heterogeneous"), "the noise is unknown")
    model = Model(claimed)
    yield f"claim: this model is {verdict.replace('_', ' ')} under {noise} noise"
    if model.free or re.search(NAME, " ".join(model.written)):
        yield "  for generic values of its symbols and free weights"
    for key in ("observed", "latent", "edges"):
        items = claimed[key]
        yield f"  {key} ({len(items)}{', the first 200' * (len(items) > 200)}):"
        for start in range(0, min(len(items), 200), step := 4 if key == "edges" else 10):
            yield f"    {json.dumps(items[start : start + step], ensure_ascii=False)[1:-1]}"
    evidence, by_covariances = certificate["evidence"], noise == "heterogeneous"
    if verdict == "identifiable":
        yield from check_identifiable(model, evidence)
        yield from check_compound_test(claimed) if by_covariances else ()
    elif by_covariances and "variances" in evidence:
        yield from check_turned(claimed, evidence)
    else:
        yield from check_not_identifiable(claimed, model, evidence)
        if by_covariances:
            yield "relies on: that equal columns give equal covariances, at rescaled variances"


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(pairs)) != len(pairs):
        raise ValueError("a key is given twice")
    return data


def examine_text(text: str) -> tuple[int, str, list[str]]:
    """The exit code, the conclusion and the findings for one certificate."""
    try:
        certificate = json.loads(text, object_pairs_hook=unique_keys)
    except (ValueError, RecursionError) as error:
        return UNREADABLE, f"not valid JSON: {error}", []
    if not isinstance(certificate, dict) or certificate.get("format") != "symlatent-certificate":
        return UNREADABLE, "not a certificate; `verify --certificates DIR` writes them", []
    if json.dumps(certificate.get("version")) != "1":
        return UNREADABLE, "this checker reads certificates of version 1 only", []
    findings: list[str] = []
    Work.left, Work.task = STEPS + 2 * len(text), "the evidence"
    digits = getattr(sys, "get_int_max_str_digits", int)()
    allow_digits = getattr(sys, "set_int_max_str_digits", int)
    try:
        allow_digits(0)
        for finding in check(certificate):
            findings.append(finding)
    except Rejected as error:
        return REJECTED, str(error), findings
    except Incomplete as error:
        return INCOMPLETE, f"could not check {error}", findings
    except MALFORMED as error:
        return REJECTED, f"it is malformed ({type(error).__name__}: {str(error)[:80]})", findings
    finally:
        allow_digits(digits)
    return ACCEPTED, "the evidence proves the claim", findings


WORDS = {ACCEPTED: "accepted", REJECTED: "rejected", UNREADABLE: "error", INCOMPLETE: "undecided"}


def described(path: str, code: int, conclusion: str, findings: list[str]) -> str:
    return "\n  ".join([f"{path}: {WORDS[code]}: {conclusion}", *findings])


def main(paths: list[str]) -> int:
    if not paths:
        print(__doc__, file=sys.stderr)
        return UNREADABLE
    codes = set()
    for path in paths:
        try:
            with open(path, encoding="utf-8-sig") as stream:
                code, conclusion, findings = examine_text(stream.read(MAX_BYTES))
        except (OSError, UnicodeError) as error:
            code, conclusion, findings = UNREADABLE, f"cannot read the file: {error}", []
        print(described(path, code, conclusion, findings).encode(errors="replace").decode())
        codes.add(code)
    return next((code for code in (UNREADABLE, REJECTED, INCOMPLETE) if code in codes), ACCEPTED)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
