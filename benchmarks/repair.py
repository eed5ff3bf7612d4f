"""`repair`: proved least on 50 latents of several shapes, and near linear on large models."""

import random
from itertools import combinations

from harness import row, timed

from symlatent import Model, repair

SEEDS = range(10)


def model_of(edges, latents):
    return Model(sorted(set(edges)), latent=[f"L{i}" for i in range(latents)])


def overlapping_factors(rng, size):
    """A few general factors over group factors that share few items."""
    edges = []
    for i in range(size):
        if i < size // 8:
            below = rng.sample(range(i + 1, size), rng.randint(size // 6, size // 2))
            edges += [(f"L{i}", f"L{j}") for j in below]
        else:
            edges += [(f"L{i}", f"X{j}") for j in rng.sample(range(size // 4), 3)]
    return model_of(edges, size)


def dense_latents(rng, size):
    """Each latent points at two to eight of the twelve variables after it."""
    names = [f"L{i}" for i in range(size)] + [f"X{i}" for i in range(4)]
    edges = []
    for i in range(size):
        later = names[i + 1 : i + 13]
        edges += [
            (names[i], name) for name in rng.sample(later, min(len(later), rng.randint(2, 8)))
        ]
    return model_of(edges, size)


def latent_chain(rng, size):
    """Each latent points at two or three of the next five, and now and then at an item."""
    edges = []
    for i in range(size):
        for j in rng.sample(range(i + 1, i + 6), rng.randint(2, 3)):
            edges.append((f"L{i}", f"L{j}" if j < size else f"X{j}"))
        if rng.random() < 0.1:
            edges.append((f"L{i}", f"X{i}"))
    return model_of(edges, size)


def correlated_residuals(rng, size):
    """A fifth of the latents are factors in a path model; the rest each join two variables."""
    factors = size // 5
    edges = [(f"L{i}", f"X{2 * i + j}") for i in range(factors) for j in range(rng.randint(1, 3))]
    edges += [(f"L{rng.randrange(max(0, i - 4), i)}", f"L{i}") for i in range(1, factors)]
    for i in range(factors, size):
        kind, count = rng.choice([("L", factors), ("X", 2 * factors), ("X", 2 * factors)])
        first = rng.randrange(count - 4)
        edges += [(f"L{i}", f"{kind}{j}") for j in (first, first + rng.randint(1, 4))]
    return model_of(edges, size)


def vertex_cover(rng, size):
    """Observed causes of pairs of latents, one of which needs an indicator: the NP-hard core."""
    edges = [(f"L{i}", name) for i in range(size) for name in (f"X{i}", "Y", "Z")]
    for i, j in rng.sample(list(combinations(range(size), 2)), 5 * size):
        edges += [(f"V{i}_{j}", name) for name in (f"L{i}", f"L{j}", f"X{i}", f"X{j}")]
    return model_of(edges, size)


def hierarchy(rng, size):
    """A tree of latents whose lowest siblings share their items."""
    edges = [(f"L{(i - 1) // 3}", f"L{i}") for i in range(1, size)]
    for i in range(size // 3, size):
        edges += [(f"L{i}", f"X{(i - 1) // 3}_{j}") for j in rng.sample(range(3), 2)]
    return model_of(edges, size)


def main():
    shapes = (overlapping_factors, dense_latents, latent_chain, correlated_residuals, vertex_cover)
    for shape in shapes:
        models = [shape(random.Random(seed), 50) for seed in SEEDS]
        runs = [timed(lambda model=model: repair(model)) for model in models]
        slowest, proved = max(seconds for seconds, _ in runs), sum(r.minimum for _, r in runs)
        row(
            f"`repair`, 50 latents, {shape.__name__.replace('_', ' ')}",
            f"{proved} of {len(runs)} proved least, slowest {slowest:.3f} s",
            "proved least in 5 s",
            proved == len(runs) and slowest <= 5,
        )
    for shape in (hierarchy, correlated_residuals):
        models = [shape(random.Random(0), size) for size in (5_000, 50_000)]
        (small, _), (large, result) = (timed(lambda m=m: repair(m), repeats=3) for m in models)
        row(
            f"`repair`, 50,000 latents, {shape.__name__.replace('_', ' ')}",
            f"{len(result.added):,} indicators in {large:.2f} s, {large / small:.0f}× 5,000",
            "proved least, at most 15×",
            result.minimum and large <= 15 * small,
        )


if __name__ == "__main__":
    main()
