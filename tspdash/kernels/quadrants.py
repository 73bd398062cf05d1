"""The nearest city in each quadrant around each city. Unlike plain nearest neighbours, these bridge clusters."""

import numpy as np

from tspdash.kernels.jit import kernel

LEAF = 8


def quadrant_neighbours(points: np.ndarray) -> np.ndarray:
    """For points that are numbered along a k-d tree; a point stands for itself where a quadrant is empty."""
    n = len(points)
    leaves = 1 << (-(-n // LEAF) - 1).bit_length()
    found = np.empty((4, n), np.int64)
    x, y = points.T
    for quadrant in range(4):
        x, y = y, -x  # each quadrant in its turn becomes the first
        turned = np.column_stack([x, y])
        blocks = np.pad(turned, ((0, leaves * LEAF - n), (0, 0)), mode="edge").reshape(leaves, -1, 2)
        low, high = [blocks.min(axis=1)], [blocks.max(axis=1)]
        while len(low[0]) > 1:
            low.insert(0, np.minimum(low[0][::2], low[0][1::2]))
            high.insert(0, np.maximum(high[0][::2], high[0][1::2]))
        _search(
            turned, np.vstack([low[0], *low]), np.vstack([high[0], *high]), np.empty(128, np.int64), found[quadrant]
        )
    return found.T


@kernel
def _search(points: np.ndarray, low: np.ndarray, high: np.ndarray, stack: np.ndarray, found: np.ndarray) -> None:
    """Box 1 holds all points, and box i holds boxes 2i and 2i + 1."""
    leaves = len(low) // 2
    for a in range(len(points)):
        x, y = points[a, 0], points[a, 1]
        best, shortest = a, np.inf
        # The point's own leaf comes first, then the other half of each box around it, from the inside out.
        box = leaves + a // LEAF
        stack[0], height = box, 1
        while height or box > 1:
            if height:
                height -= 1
                inner = stack[height]
            else:
                inner, box = box ^ 1, box >> 1
            dx, dy = max(low[inner, 0] - x, 0.0), max(low[inner, 1] - y, 0.0)
            if high[inner, 0] <= x or high[inner, 1] < y or dx * dx + dy * dy >= shortest:
                continue
            if inner < leaves:
                nearer = 2 * inner + (
                    low[2 * inner + 1, 0] + low[2 * inner + 1, 1] < low[2 * inner, 0] + low[2 * inner, 1]
                )
                stack[height], stack[height + 1] = nearer ^ 1, nearer
                height += 2
                continue
            for b in range((inner - leaves) * LEAF, min((inner - leaves + 1) * LEAF, len(points))):
                dx, dy = points[b, 0] - x, points[b, 1] - y
                if dx > 0 and dy >= 0 and dx * dx + dy * dy < shortest:
                    best, shortest = b, dx * dx + dy * dy
        found[a] = best
