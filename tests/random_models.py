from symlatent import Model


def overlapping_latents(random, observed, latents):
    """Each latent has three or four children among all before it, at weights that often cancel."""
    names = [f"X{i}" for i in range(observed)] + [f"L{i}" for i in range(latents)]
    edges = [
        (names[v], child, random.choice((1, -1, 2)))
        for v in range(observed, observed + latents)
        for child in random.sample(names[:v], random.choice((3, 3, 4)))
    ]
    return Model(edges, observed=names[:observed])
