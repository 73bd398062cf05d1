"""One round of cuts for a relaxation: where to look for them, and which to add."""

from collections.abc import Generator, Iterator
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from tspdash.bounds import rows
from tspdash.bounds.relaxation import Relaxation
from tspdash.bounds.separation import Point, Separator, Violated
from tspdash.kernels.cuts import LEAST_VIOLATION, Rows

POOL = 3_000  # cuts that are remembered; the one that was added longest ago goes first
PULL = 0.4  # the tour's share in a blend with the solution
MEMORY = 0.85  # the share of earlier solutions in their running mean
FADED = 1e-3  # an edge of less weight is left out of a blend
REACH = 0.2  # a cut of the relaxation with less slack than this is a start for new ones
BONUS = 10  # on the violation of a cut that is likely to raise the bound more than others
PARALLEL = 0.7  # the cosine above which two cuts are much the same
# For each node: the most cuts to add in a round, enough to look no further, and so many subtours that they go first.
MOST, ENOUGH, MANY_SUBTOURS = 0.12, 0.02, 0.05


class Cutter:
    def __init__(self) -> None:
        self._pool, self._rng = rows.blank(), np.random.default_rng(0)
        self._mean: Point | None = None

    def cut(
        self, lp: Relaxation, point: Point, duals: np.ndarray, pulled: bool, wide: bool
    ) -> Generator[None, None, int]:
        """Add cuts that the `point` violates, pausing on the way. Returns their number.

        If `pulled`, it first tries a point part of the way to the tour. Only cuts that are tight at the tour cut that
        off, and those are the ones that a proof of the tour needs. Where the gap stays `wide`, the mean of the recent
        solutions takes that point's place.
        """
        if pulled:
            self._mean = _blend(point, self._mean or point, MEMORY)
        found = []
        of_mean = self._search_mean(lp, point, self._mean) if self._mean and pulled and wide else ()
        for violated in chain(of_mean, self._search(lp, point, duals, pulled and not wide)):
            found.append(violated)
            yield
        cuts, violations = zip(*found, strict=True)
        return self._add(lp, rows.join(*cuts), np.concatenate(violations))

    def _search_mean(self, lp: Relaxation, point: Point, mean: Point) -> Iterator[Violated]:
        """Along rows of cities, each solution slips past the last cuts at no cost. Their mean shows what they share."""
        separator = Separator(mean, mean.inner_edges(self._rng), self._rng)
        yield _also_violated(lp, point, separator.domino_parities())
        yield _also_violated(lp, point, separator.variants(lp.cuts, 1.5 * REACH))
        yield _also_violated(lp, point, separator.variants(self._pool, 0.0))

    def _search(self, lp: Relaxation, point: Point, duals: np.ndarray, pulled: bool) -> Iterator[Violated]:
        rng, count, lengths = self._rng, 0, lp.edges.lengths[lp.columns]
        # The solution slips past a cut with a high dual in many ways, so each of the highest tenth gets more tries.
        dearest = rows.take(lp.cuts, np.tile(np.argsort(-duals, kind="stable")[: len(duals) // 10], 4))
        for each in [_pulled(point), point] if pulled else [point]:
            separator = Separator(each, each.inner_edges(rng), rng)
            yield (subtours := separator.subtours())
            count += len(subtours.violations)
            if count < MANY_SUBTOURS * point.n + 3:
                yield (pooled := separator.variants(self._pool, 0.0))
                yield (varied := separator.variants(lp.cuts, REACH))
                yield (new := separator.domino_parities())
                cuts, violations = separator.variants(dearest, 2.5 * REACH)
                yield Violated(cuts, 3 * BONUS * violations)
                count += len(pooled.violations) + len(varied.violations) + len(new.violations)
            if count > ENOUGH * point.n:
                break
        # Shrinking all edges below some length leaves clusters, whose cuts are rare among those of single cities.
        for _ in range(2):
            separator = Separator(point, lengths < np.quantile(lengths, 1 - 0.5 * 0.1 ** rng.random()), rng)
            for cuts, violations in (separator.subtours(), separator.domino_parities()):
                yield Violated(cuts, BONUS * violations)

    def _add(self, lp: Relaxation, cuts: Rows, violations: np.ndarray) -> int:
        """Add the cuts with the most violation for their size, but none that is much like a better one."""
        if not len(violations):
            return 0
        most, columns = int(MOST * lp.n) + 10, len(lp.columns)
        best = np.argsort(-violations / np.diff(cuts.offsets), kind="stable")[: 5 * most]
        cuts, violations = rows.take(cuts, best), violations[best]
        matrix = lp.rows_of(cuts)
        vectors = csr_array((matrix.values.astype(np.float32), matrix.indices, matrix.offsets))[:, :columns]
        products = (vectors @ vectors.T).toarray()
        norms = np.sqrt(np.maximum(products.diagonal(), 1))
        unlike = np.ones(len(norms), bool)
        order: list[int] = []
        for cut in np.argsort(-violations / norms**2, kind="stable").tolist():
            if unlike[cut] and len(order) < most:
                order.append(cut)
                unlike &= products[cut] < PARALLEL * norms[cut] * norms
        cuts = rows.take(cuts, chosen := np.array(order))
        lp.add_cuts(cuts, rows.take(matrix, chosen))
        pool = rows.join(cuts, self._pool)
        self._pool = rows.first(pool, min(rows.count(pool), POOL))
        return len(chosen)


def _also_violated(lp: Relaxation, point: Point, found: Violated) -> Violated:
    if not len(found.violations):
        return found
    matrix, x = lp.rows_of(found.cuts), np.append(point.x, np.full(point.n, 2.0))  # the degrees follow the columns
    totals = np.bincount(rows.owners(matrix), matrix.values * x[matrix.indices], len(found.violations))
    violations = np.minimum(found.violations, rows.least_totals(found.cuts) - totals)
    kept = violations > LEAST_VIOLATION
    return Violated(rows.take(found.cuts, kept), BONUS * violations[kept])


def _pulled(point: Point) -> Point:
    nodes = np.arange(point.n)
    tour = Point(np.append(nodes[:-1], 0), np.append(nodes[1:], nodes[-1]), np.ones(point.n), point.n)
    return _blend(point, tour, PULL)


def _blend(point: Point, other: Point, share: float) -> Point:
    """With this `share` of the `other`."""
    n = point.n
    codes, places = np.unique(np.append(point.a * n + point.b, other.a * n + other.b), return_inverse=True)
    x = np.bincount(places, np.append((1 - share) * point.x, share * other.x))
    return Point(codes[x > FADED] // n, codes[x > FADED] % n, x[x > FADED], n)
