"""A *line* is the plane of a two-child latent and its children, seen up to scale.

The squares of its three columns span every symmetric matrix of that plane. So the covariances do
not tell these three points of the line from any others.

>>> from symlatent.model import Model
>>> model = Model([("L", "X1", 2), ("L", "X2", 3)], latent=["L"])
>>> on_line(model.effects[2], 2, {2: ONE, 0: -ONE})
(1, 3)
"""

from collections.abc import Mapping

from symlatent.algebra.paths import mix
from symlatent.algebra.sparse import Vector
from symlatent.budget import Budget
from symlatent.dag import Dag
from symlatent.valuation import Valued
from symlatent.weights import ONE, ZERO, Weight

Point = tuple[Weight, Weight]
"""A vector in a line's plane, over the columns of the latent's two children."""


def two_child_latents(dag: Dag) -> list[int]:
    return [latent for latent in dag.latents if len(dag.children[latent]) == 2]


def on_line(weights: Mapping[int, Weight], latent: int, columns: Vector) -> Point:
    """The part of a combination of columns that is on the line of the latent with these weights."""
    share = columns.get(latent, ZERO)
    first, second = (columns.get(child, ZERO) + share * w for child, w in weights.items())
    return first, second


def cross(left: Point, right: Point) -> Weight:
    """Zero exactly when the two are the same point of the line."""
    return left[0] * right[1] - left[1] * right[0]


def local_column(dag: Dag, weights: Valued, variable: int, budget: Budget) -> Vector:
    """A mixing column over those of the observed variables, which are a basis."""
    observed = range(len(dag) - len(dag.latents))
    return mix(dag, weights, {variable: ONE}, budget, stop_at=observed)
