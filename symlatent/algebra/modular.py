"""Weights modulo a prime. A non-zero residue proves a weight non-zero; a zero proves nothing."""

from collections.abc import Iterator

from flint import fmpz

from symlatent.model import Model
from symlatent.valuation import points, valued
from symlatent.weights import Rational

Residues = list[dict[int, int]]


def primes() -> Iterator[int]:
    """The primes below 2**61, downwards."""
    return (number for number in range(2**61 - 1, 2, -2) if fmpz(number).is_prime())


def residue(number: Rational, prime: int) -> int:
    """Raises ValueError if the prime divides the denominator."""
    top, bottom = int(number.p), int(number.q)
    return top % prime if bottom == 1 else top * pow(bottom, -1, prime) % prime


def reductions(model: Model) -> Iterator[tuple[Residues, int]]:
    """Endless images of the model's weights, each at a new point and prime, and none of them 0."""
    for prime, (point, _) in zip(primes(), points(model, seed=0)):
        known: dict[int, int] = {}  # a weight written many times is one object
        images: Residues = [{} for _ in model.names]
        try:
            for image, outgoing in zip(images, valued(point)):
                for child, weight in outgoing.items():
                    if id(weight) not in known:
                        known[id(weight)] = residue(weight, prime)  # type: ignore[arg-type]
                    image[child] = known[id(weight)]
        except ValueError:
            continue
        if all(known.values()):
            yield images, prime
