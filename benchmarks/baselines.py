"""What a researcher would write instead, with sympy and networkx."""

from itertools import chain, combinations

import networkx
import sympy


def graph_of(data):
    return networkx.DiGraph([edge[:2] for edge in data["edges"]])


def split_network(graph):
    network = networkx.DiGraph()
    network.add_edges_from((((name, "in"), (name, "out")) for name in graph), capacity=1)
    network.add_edges_from(((cause, "out"), (effect, "in")) for cause, effect in graph.edges)
    return network


def cut_size(network, sources, targets):
    network.add_edges_from(("source", (name, "in")) for name in sources)
    network.add_edges_from(((name, "out"), "sink") for name in targets)
    network.add_node("source")
    size = networkx.maximum_flow_value(network, "source", "sink")
    network.remove_nodes_from(["source", "sink"])
    return size


def one_flow_per_variable(data):
    """Whether each variable's children are a minimal bottleneck; less than `verify` decides."""
    graph = graph_of(data)
    network, observed = split_network(graph), set(graph) - set(data["latent"])
    return all([cut_size(network, graph[name], observed) == len(graph[name]) for name in graph])  # noqa: C419


def every_rank_against_its_cut(data):
    graph = graph_of(data)
    names, network = list(graph), split_network(graph)
    direct = sympy.zeros(len(names))
    for cause, effect in graph.edges:
        direct[names.index(effect), names.index(cause)] = sympy.Symbol(f"w_{cause}_{effect}")
    total = (sympy.eye(len(names)) - direct).inv()

    def subsets(items):
        return chain.from_iterable(combinations(items, n) for n in range(1, len(items) + 1))

    return all(
        total.extract([*map(names.index, targets)], [*map(names.index, sources)]).rank()
        == cut_size(network, sources, targets)
        for sources in subsets(names)
        for targets in subsets(data["observed"])
    )
