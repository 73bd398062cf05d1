"""Which cities are worth joining: the nearest ones, and quadrant and Delaunay neighbours, which link clusters."""

from collections.abc import Iterator

import numpy as np

from tspdash.kernels.quadrants import quadrant_neighbours

QUADRANTS = 4
MOST_DELAUNAY = 12  # a point has six on average
BLOCK = 256  # rows of a matrix at a time, to stay in the processor's cache


def spatial_order(points: np.ndarray) -> np.ndarray:
    """The points in the order of a k-d tree's leaves, so that close cities are close in memory."""
    from scipy.spatial import cKDTree

    return cKDTree(points, leafsize=8).indices


def nearest_points(points: np.ndarray, count: int, power: float) -> np.ndarray:
    from scipy.spatial import cKDTree

    # The tree can't split equal points, and would take quadratic time where there are many.
    jittered = _jittered(points, 1e-13)
    found = cKDTree(jittered).query(jittered, count + 1, p=power)[1]
    own = found == np.arange(len(points))[:, None]
    own[~own.any(axis=1), -1] = True
    return found[~own].reshape(len(found), -1)


def nearest_in_matrix(legs: np.ndarray, count: int) -> np.ndarray:
    found = []
    for rows, block in _blocks(legs):
        # Equal legs go to the next cities in turn, so that ties don't make a few cities everyone's neighbours.
        block *= 1 + 1e-13 * ((np.arange(len(legs)) - rows[:, None]) % len(legs))
        found.append(np.argpartition(block, count - 1, axis=1)[:, :count])
    return np.vstack(found)


def quadrants_of_points(positions: np.ndarray) -> np.ndarray:
    return quadrant_neighbours(positions / (np.abs(positions).max() or 1))


def quadrants_in_matrix(legs: np.ndarray, too_far: int) -> np.ndarray:
    """A matrix has no quadrants. Take the nearest city, rule out those within 60 degrees of it, and repeat."""
    found = np.empty((len(legs), QUADRANTS), np.int64)
    for rows, block in _blocks(legs):
        left = block.copy()
        for quadrant in range(QUADRANTS):
            picked = left.argmin(axis=1)
            near = left[np.arange(len(rows)), picked][:, None]
            found[rows, quadrant] = np.where(near[:, 0] < too_far, picked, rows)
            across = legs[picked].astype(float)
            with np.errstate(invalid="ignore"):
                left[(across * across < near * near + block * (block - near) - 0.5) | (across == 0)] = np.inf
    return found


def delaunay_neighbours(positions: np.ndarray) -> np.ndarray:
    """Where a point has fewer than its row holds, it stands for itself."""
    from scipy.spatial import Delaunay

    centred = positions - np.median(positions, axis=0)
    # Qhull is slow on a grid, refuses a line, and leaves out equal points.
    starts, others = Delaunay(_jittered(centred / (np.abs(centred).max() or 1), 1e-7)).vertex_neighbor_vertices
    places = starts[:-1, None] + np.arange(MOST_DELAUNAY)
    return np.where(places < starts[1:, None], others.take(places, mode="clip"), np.arange(len(positions))[:, None])


def _jittered(points: np.ndarray, noise: float) -> np.ndarray:
    return points + np.random.default_rng(0).normal(size=points.shape) * noise * (np.abs(points).max() or 1)


def _blocks(legs: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for first in range(0, len(legs), BLOCK):
        rows = np.arange(first, min(first + BLOCK, len(legs)))
        block = legs[rows] + 1e-3
        block[np.arange(len(rows)), rows] = np.inf
        yield rows, block
