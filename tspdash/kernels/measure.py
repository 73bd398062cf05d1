"""The distance formulas. The same source serves numpy arrays and, inside kernels, single legs."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

EUCLIDEAN, MANHATTAN, CHEBYSHEV, PSEUDO_EUCLIDEAN, GREAT_CIRCLE = range(5)
EXACT, NEAREST, UP, NEXT = range(4)


@register_jitable(forceinline=True)
def norm_of(norm: int, dx: Any, dy: Any, dz: Any) -> Any:
    if norm == MANHATTAN:
        return np.abs(dx) + np.abs(dy) + np.abs(dz)
    if norm == CHEBYSHEV:
        return np.maximum(np.maximum(np.abs(dx), np.abs(dy)), np.abs(dz))
    square = dx * dx + dy * dy + dz * dz
    if norm == PSEUDO_EUCLIDEAN:
        return np.sqrt(square / 10.0)
    if norm == GREAT_CIRCLE:
        # The points are unit vectors, and half their chord is the root of the haversine.
        return 2.0 * np.arcsin(np.minimum(0.5 * np.sqrt(square), 1.0))
    return np.sqrt(square)


@register_jitable(forceinline=True)
def rounded(rounding: int, distance: Any) -> Any:
    if rounding == NEAREST:
        return np.floor(distance + 0.5)
    if rounding == UP:
        return np.ceil(distance)
    if rounding == NEXT:
        return np.floor(distance + 1.0)
    return distance
