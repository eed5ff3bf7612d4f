"""Short ways to state what a text should read as."""

import pytest

from symlatent import InputError
from symlatent.formats.reading import read_string


def edges_of(model):
    """Such as "a>b f>x:1/2", sorted."""
    return " ".join(
        sorted(
            f"{cause}>{effect}" + ("" if weight is None else f":{weight}".replace(" ", ""))
            for cause, effect, weight in model.edges
        )
    )


def assert_reads(text, format, edges, latents="", **options):
    model = read_string(text, format=format, **options)
    assert edges_of(model) == " ".join(sorted(edges.split()))
    assert sorted(model.latent) == sorted(latents.split())
    return model


def assert_refused(text, format, cause, **options):
    with pytest.raises(InputError) as raised:
        read_string(text, format=format, **options)
    assert cause in str(raised.value)
    assert "\n" not in str(raised.value)
