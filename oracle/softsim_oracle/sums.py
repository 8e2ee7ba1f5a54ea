"""The `Σ` of spec 18 to 21, which starts from +0 and adds its terms one at a time, and means (spec 18.2)."""

from collections.abc import Iterable, Sequence

from .geometry import Vec3, scale, subtract


def total(terms: Iterable[float]) -> float:
    """Python's own `sum` carries its rounding errors along, from 3.12 on."""
    result = 0.0
    for term in terms:
        result = result + term
    return result


def vector_total(terms: Iterable[Vec3]) -> Vec3:
    x = y = z = 0.0
    for a, b, c in terms:
        x, y, z = x + a, y + b, z + c
    return x, y, z


def weighed(vectors: Iterable[Vec3], masses: Iterable[float]) -> Vec3:
    """`Σ(y * m)`."""
    return vector_total(scale(y, m) for y, m in zip(vectors, masses, strict=True))


def mean(vectors: Iterable[Vec3], masses: Sequence[float]) -> Vec3:
    """The sum of the masses is not 0."""
    return scale(weighed(vectors, masses), 1 / total(masses))


def centred(vectors: Sequence[Vec3], masses: Sequence[float]) -> list[Vec3]:
    middle = mean(vectors, masses)
    return [subtract(y, middle) for y in vectors]
