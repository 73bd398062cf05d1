"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood, 2014), with its state in a one-element array."""

import numpy as np

from tspdash.kernels.jit import inline, int64


def seeded(rng: np.random.Generator) -> np.ndarray:
    return rng.integers(2**64, size=1, dtype=np.uint64)


@inline
def draw(random: np.ndarray) -> int:
    """63 random bits."""
    z = random[0] + np.uint64(0x9E3779B97F4A7C15)
    random[0] = z
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int64((z ^ (z >> np.uint64(31))) >> np.uint64(1))


@inline
def below(random: np.ndarray, bound: int) -> int:
    return ((draw(random) >> 31) * bound) >> 32


@inline
def uniform(random: np.ndarray) -> float:
    return (draw(random) >> 10) * 2.0**-53
