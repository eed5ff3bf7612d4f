import literal
from hypothesis import given, settings
from hypothesis import strategies as st

from symlatent import Model, rank, strategies, verify


@settings(max_examples=5 * settings().max_examples)
@given(strategies.models(min_variables=3, max_variables=8))
def test_violations_are_those_of_the_definitions(model):
    report, graph = verify(model), literal.children(model)
    assert {violation.variable for violation in report.bottleneck} == literal.bottleneck_violators(
        model
    )
    assert set(report.redundancy) == literal.redundant_pairs(model)
    for variable, cut in report.bottleneck:
        assert set(cut) != graph[variable]
        assert literal.is_bottleneck(graph, cut, graph[variable], model.observed)
        assert len(cut) == literal.cut_size(graph, graph[variable], model.observed)


@given(strategies.identifiable_models(min_variables=4, max_variables=9))
def test_identifiable_models_meet_both_definitions(model):
    assert not literal.bottleneck_violators(model)
    assert not literal.redundant_pairs(model)
    assert verify(model).verdict == "identifiable"


@given(strategies.models(max_variables=7, weights=[1, -1, 2, "a", "1/a", None]), st.data())
def test_rank_and_cut_agree_with_sympy_and_networkx(model, data):
    some = st.lists(st.sampled_from(model.names), min_size=1, unique=True)
    sources, targets = data.draw(some), data.draw(some)
    found, graph = rank(model, sources, targets), literal.children(model)
    block = literal.block(model, literal.total_effects(model), sources, targets)
    assert (found.to_sympy() - block.to_Matrix()).expand().is_zero_matrix
    assert found.rank == block.rank()
    assert len(found.cut) == len(found.paths) == literal.flow(graph, sources, targets)
    assert literal.is_bottleneck(graph, found.cut, sources, targets)
    visited = [name for path in found.paths for name in path]
    assert len(visited) == len(set(visited))
    for path in found.paths:
        assert path[0] in sources
        assert path[-1] in targets
        assert all(path[i + 1] in graph[path[i]] for i in range(len(path) - 1))


def test_a_deep_model_needs_no_recursion():
    depth, edges = 3_000, []
    for layer in range(depth):
        for place in range(3):
            edges += [(f"v{layer + 1}_{place}", f"v{layer}_{(place + k) % 3}") for k in (0, 1)]
    model = Model(edges, observed=["v0_0", "v0_1", "v0_2"])
    assert verify(model).verdict == "identifiable"


def test_at_most_a_thousand_violations_are_listed():
    edges = [(f"L{number}", child) for number in range(60) for child in "XY"]
    report = verify(Model(edges, observed=["X", "Y"]))
    assert len(report.redundancy) == 1_000
    assert "at least 995 more" in str(report)
