"""The model: named variables, some of them latent, joined by weighted edges without a cycle.

>>> model = Model([("L", "X1", 0.8), ("L", "X2")], latent=["L"])
>>> model.observed, model.to_json()["edges"]
(('X1', 'X2'), [['L', 'X1', '4/5'], ['L', 'X2']])
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

from symlatent.dag import Dag
from symlatent.errors import InputError, excerpt, suggestion
from symlatent.results import Displayable, arrow, listing
from symlatent.weights import Symbolic, Weight, parse_weight, symbols_of, to_public

if TYPE_CHECKING:
    from fractions import Fraction

MAX_VARIABLES = 1_000_000
VERDICTS = ("identifiable", "not_identifiable", "undecided")
_ABOUT = ("name", "description", "source", "expect")
_KEYS = (*_ABOUT, "version", "observed", "latent", "edges")

Effects = Sequence[Mapping[int, "Weight | None"]]


class Edge(NamedTuple):
    cause: str
    effect: str
    weight: Fraction | Symbolic | None
    """None for a free weight, which stands for a symbol of its own."""


class Model(Displayable):
    """An immutable linear causal model.

    Give `latent`, `observed` or both: with one, every other name is of the other kind.

    The algorithms know a variable by its place in `names`, where the observed come first.
    `effects[v]` maps each child of variable v to the edge's weight, or to None if it is free.
    `notes` say what was assumed or dropped while reading.
    """

    names: tuple[str, ...]
    observed: tuple[str, ...]
    latent: tuple[str, ...]
    effects: Effects
    name: str | None = None
    description: str | None = None
    source: str | None = None
    expect: str | None = None
    notes: tuple[str, ...] = ()

    def __init__(
        self,
        edges: Iterable[Sequence[object]],
        *,
        latent: Iterable[object] | None = None,
        observed: Iterable[object] | None = None,
        name: str | None = None,
        description: str | None = None,
        source: str | None = None,
        expect: str | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        about = dict(zip(_ABOUT, (name, description, source, expect)))
        _check_about(about)
        rows = [_edge_parts(edge) for edge in _items(edges, "edges")]
        seen, hidden = _sort_variables(rows, latent, observed)
        self.__dict__.update(about, observed=seen, latent=hidden, names=seen + hidden)
        effects, zeros = self._read_edges(rows)
        notes = list(notes)
        if latent is None and observed is None:
            notes.append("No variable is marked as latent, so all are taken to be observed.")
        if zeros:
            notes.append(f"A weight of 0 is no edge, so these were left out: {listing(zeros)}.")
        self.__dict__.update(effects=effects, notes=tuple(notes))
        if cycle := self.dag.find_cycle():
            shown = [self.names[variable] for variable in (*cycle, cycle[0])]
            path = arrow(*(shown if len(shown) <= 12 else [*shown[:10], "...", shown[-1]]))
            raise InputError(f"the edges form a cycle, {path}; the theory needs an acyclic model")

    def _read_edges(self, rows: list[tuple[str, str, object]]) -> tuple[Effects, list[str]]:
        index = self.index
        effects: list[dict[int, Weight | None]] = [{} for _ in self.names]
        parsed: dict[str, Weight] = {}
        zeros = []
        for cause, effect, written in rows:
            outgoing, child = effects[index[cause]], index[effect]
            if child in outgoing:
                raise InputError(f"the edge {arrow(cause, effect)} is given twice")
            weight = parsed.get(written) if isinstance(written, str) else None
            if weight is None and written is not None:
                try:
                    weight = parse_weight(written)
                except InputError as error:
                    raise InputError(f"edge {arrow(cause, effect)}: {error}") from None
                if isinstance(written, str):
                    parsed[written] = weight
            if weight is not None and not weight:
                zeros.append((cause, effect))
            outgoing[child] = weight
        for cause, effect in zeros:
            del effects[index[cause]][index[effect]]
        return effects, [arrow(*edge) for edge in zeros]

    @classmethod
    def from_effects(
        cls, observed: Sequence[str], latent: Sequence[str], effects: Effects
    ) -> Model:
        """Skips validation: for algorithms that have distinct names and acyclic non-zero edges."""
        model = cls.__new__(cls)
        model.__dict__.update(
            observed=tuple(observed),
            latent=tuple(latent),
            names=(*observed, *latent),
            effects=effects,
        )
        return model

    def with_weights(self, effects: Effects) -> Model:
        """The same graph, in the same order, with other weights."""
        model = Model.from_effects(self.observed, self.latent, effects)
        model.__dict__["dag"] = self.dag
        return model

    @classmethod
    def from_json(cls, data: object, *, notes: Iterable[str] = ()) -> Model:
        if not isinstance(data, dict):
            raise InputError('a model is a JSON object with "edges" and "latent"')
        for key in data:
            if key not in _KEYS:
                hint = suggestion(str(key), _KEYS) or f"; a model has the keys {', '.join(_KEYS)}"
                raise InputError(f"unknown key {excerpt(key)}{hint}")
        if str(data.get("version", 1)) != "1":
            raise InputError(f"version {excerpt(data['version'])} is unknown; this release reads 1")
        if "edges" not in data:
            raise InputError("the key 'edges' is missing")
        for key in ("latent", "observed"):
            _items(data.get(key, ()), key)
        given = {key: value for key, value in data.items() if key != "version"}
        return cls(**given, notes=notes)

    def to_json(self) -> dict[str, Any]:
        names = self.names
        about = {key: value for key in _ABOUT if (value := getattr(self, key)) is not None}
        edges = [
            [names[cause], names[effect]]
            if weight is None
            else [names[cause], names[effect], str(weight)]
            for cause, effect, weight in self.indexed_edges()
        ]
        return about | {"observed": [*self.observed], "latent": [*self.latent], "edges": edges}

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        *,
        latent: Iterable[object] | None = None,
        observed: Iterable[object] | None = None,
    ) -> Model:
        """From a `DiGraph`, with the edge attribute `weight` and the node attribute `latent`."""
        from symlatent.formats.graphs import from_networkx

        return from_networkx(graph, latent=latent, observed=observed)

    def to_networkx(self) -> Any:
        import networkx

        graph = networkx.DiGraph()
        for name, seen in zip(self.names, self.dag.is_observed):
            graph.add_node(name, latent=not seen)
        for cause, effect, weight in self.edges:
            graph.add_edge(cause, effect, **({} if weight is None else {"weight": weight}))
        return graph

    def indexed_edges(self) -> Iterator[tuple[int, int, Weight | None]]:
        """Every edge, those out of latents first."""
        count = len(self.observed)
        for cause in (*range(count, len(self.names)), *range(count)):
            for effect, weight in self.effects[cause].items():
                yield cause, effect, weight

    def variable(self, name: object) -> int:
        """The place of a name that a user typed."""
        if (text := _name(name)) not in self.index:
            hint = suggestion(text, self.names)
            raise InputError(f"the model has no variable {excerpt(text)}{hint}")
        return self.index[text]

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        names = self.names
        return tuple(
            Edge(names[cause], names[effect], None if weight is None else to_public(weight))
            for cause, effect, weight in self.indexed_edges()
        )

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def dag(self) -> Dag:
        marks = [True] * len(self.observed) + [False] * len(self.latent)
        return Dag([tuple(outgoing) for outgoing in self.effects], marks)

    @cached_property
    def edge_count(self) -> int:
        return sum(map(len, self.effects))

    @cached_property
    def free_count(self) -> int:
        """How many edges have no weight given."""
        return sum(weight is None for outgoing in self.effects for weight in outgoing.values())

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """The symbols written in the weights."""
        return symbols_of(weight for outgoing in self.effects for weight in outgoing.values())

    @property
    def is_numeric(self) -> bool:
        return not self.free_count and not self.symbols

    @cached_property
    def _content(self) -> tuple[frozenset[object], ...]:
        return frozenset(self.observed), frozenset(self.latent), frozenset(self.edges)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Model cannot be changed; build a new one")

    def __repr__(self) -> str:
        data = self.to_json()
        return f"Model({data['edges']}, latent={data['latent']}, observed={data['observed']})"


def _check_about(about: dict[str, str | None]) -> None:
    for key, value in about.items():
        if value is not None and not isinstance(value, str):
            raise InputError(f"'{key}' must be text")
    if (expect := about["expect"]) is not None and expect not in VERDICTS:
        hint = suggestion(expect, VERDICTS) or f"; choose from {', '.join(VERDICTS)}"
        raise InputError(f"'expect' is {excerpt(expect)}, which is no verdict{hint}")


def _items(value: object, key: str) -> Iterable[Any]:
    if isinstance(value, str | dict) or not isinstance(value, Iterable):
        raise InputError(f"'{key}' must be a list, not {excerpt(value)}")
    return sorted(value, key=str) if isinstance(value, set | frozenset) else value


def _name(value: object) -> str:
    if isinstance(value, str | Integral) and not isinstance(value, bool) and str(value).strip():
        return str(value)
    raise InputError(f"{excerpt(value)} is not a variable's name")


def _edge_parts(edge: object) -> tuple[str, str, object]:
    if not isinstance(edge, list | tuple) or not 2 <= len(edge) <= 3:
        raise InputError(
            f"an edge is [cause, effect] or [cause, effect, weight], not {excerpt(edge)}"
        )
    return _name(edge[0]), _name(edge[1]), edge[2] if len(edge) == 3 else None


def _declared(names: Iterable[object] | None, kind: str) -> dict[str, None]:
    declared: dict[str, None] = {}
    for name in map(_name, _items(() if names is None else names, kind)):
        if name in declared:
            raise InputError(f"{excerpt(name)} is listed twice under '{kind}'")
        declared[name] = None
    return declared


def _sort_variables(
    rows: list[tuple[str, str, object]],
    latent: Iterable[object] | None,
    observed: Iterable[object] | None,
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    seen, hidden = _declared(observed, "observed"), _declared(latent, "latent")
    if both := [name for name in hidden if name in seen]:
        raise InputError(f"{excerpt(both[0])} is listed as both observed and latent")
    for cause, effect, _ in rows:
        for name in (cause, effect):
            if name not in seen and name not in hidden:
                if latent is not None and observed is not None:
                    raise InputError(
                        f"edge {arrow(cause, effect)}: {excerpt(name)} is listed as neither "
                        f"observed nor latent{suggestion(name, [*hidden, *seen])}"
                    )
                (seen if observed is None else hidden)[name] = None
    if len(seen) + len(hidden) > MAX_VARIABLES:
        raise InputError(f"the model passes the limit of {MAX_VARIABLES:,} variables")
    if not seen:
        raise InputError("the model has no observed variable")
    return tuple(seen), tuple(hidden)
