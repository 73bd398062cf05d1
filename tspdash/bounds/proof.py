"""Branch and cut (Padberg and Rinaldi, 1991), which raises a bound until it meets the best tour."""

import math
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tspdash.bounds import rows
from tspdash.bounds.circuit import Circuit
from tspdash.bounds.cutting import Cutter
from tspdash.bounds.relaxation import Relaxation
from tspdash.bounds.scale import Scale
from tspdash.bounds.separation import EPSILON, Point
from tspdash.bounds.simplex import Solution
from tspdash.bounds.time_limit import TimeLimit
from tspdash.problem.instance import Instance

AGE = 3  # a cut is dropped when it has been slack in this many solutions in a row
COLUMNS = 2.8  # for each node; those of higher reduced cost are dropped
TRIED_EDGES = 25  # strong branching: try both branches for this many edges, and take the one that gains most
WIDE_GAP, WIDE_ROUNDS = 0.002, 12  # if such a gap is left after so many rounds of cuts, no proof is near
CLOSING_SHARE = 0.06  # of the time
# With more cities than this, it ends once the bound has risen by less than this share, in this share of the time.
STALL_CITIES, LEAST_RISE, STALL_SHARE = 1_000, 5e-5, 0.25
OPEN_BYTES = 10**7  # when waiting branches take more, the search goes depth first


class Patience(NamedTuple):
    """Cutting goes on until this many `rounds` together close less than the `share` of the gap."""

    rounds: int
    share: float


AT_ROOT, IN_BRANCH = Patience(5, 0.02), Patience(2, 0.1)


class Branch(NamedTuple):
    estimate: float
    bound: float
    lp: Relaxation


class Proof:
    """`bound` is valid at every moment, and `tour` is the best known. The proof ends with its `length` as the bound."""

    def __init__(self, instance: Instance, tour: np.ndarray) -> None:
        self.instance, self.tour, self.length = instance, tour, instance.length(tour)
        self.bound = 0.0
        self.branches = 0  # searched so far
        self._marks = 0.0, 0.0  # the bound before rounding, and the root's highest value, which runs ahead of it
        self._closing = False  # time is nearly up, so the bound must catch up with that value

    def run(self, time_limit: TimeLimit) -> None:
        """Until the proof, the time limit, or a long stall of a problem that is too large for a sudden proof."""
        seconds, since, marks = time_limit.left, time_limit.spent, self._marks
        with suppress(ArithmeticError):  # HiGHS gave up; the bound so far stands
            for _ in self.rounds():
                time_limit.report(self.bound)
                self._closing = time_limit.left < CLOSING_SHARE * seconds
                # Cuts close a wide gap by fits and starts.
                if self._has_risen(marks) or (not self.branches and self.bound < (1 - WIDE_GAP) * self.length):
                    since, marks = time_limit.spent, self._marks
                stalled = self.instance.n > STALL_CITIES and time_limit.spent - since > STALL_SHARE * seconds
                if time_limit.over or stalled:
                    break

    def _has_risen(self, marks: tuple[float, float]) -> bool:
        """Since it had these marks: enough to show in a percentage, or to bring a proof nearer."""
        rise = max(now - before for now, before in zip(self._marks, marks, strict=True))
        return rise > min(LEAST_RISE * self._marks[0], (self.length - self._marks[0]) / 10)

    def rounds(self) -> Iterator[None]:
        """Work on the proof, with a pause every few hundredths of a second. It never looks at a clock."""
        while self.length > 0 and not (yield from self._search()):
            pass
        self.bound = self.length

    def _search(self) -> Generator[None, None, bool]:
        """False if it came on a tour so much shorter that the lengths have to be scaled anew."""
        self._scale, first_length = Scale.of(self.instance, self.length), self.length
        self._cutoff = self._scale.cutoff(self._scale.measured(self.instance, self.tour))
        self._circuit, self._cutter = Circuit(self.instance, self._scale, self.tour), Cutter()
        root = yield from self._root()
        branches = [Branch(0.0, 0.0, root)]
        while branches := [branch for branch in branches if branch.bound < self._cutoff]:
            self._raise(min(branch.bound for branch in branches))
            crowded = len(branches) * root.nbytes > OPEN_BYTES
            _, bound, lp = branches.pop(-1 if crowded else int(np.argmin([branch.estimate for branch in branches])))
            self.branches += lp is not root
            bound, solution = yield from self._cutting_planes(lp, bound, lp is root)
            if self.length < first_length / 2:
                return False
            if bound < self._cutoff:
                branches += yield from self._split(lp, solution, bound)
        return True

    def _root(self) -> Generator[None, None, Relaxation]:
        edges, columns = yield from self._circuit.edges()
        return Relaxation(edges, self._circuit.n, columns, self._circuit.forced(edges.a[columns], edges.b[columns]))

    def _raise(self, bound: float) -> None:
        self.bound = max(self.bound, min(self._scale.restored(min(bound, self._cutoff)), self.length))
        self._marks = max(self._marks[0], bound * self._scale.unit), self._marks[1]

    def _offer(self, point: Point) -> None:
        used = point.x > 0.5
        tour = self._circuit.tour_of(rows.adjacency(point.a[used], point.b[used], point.n).indices)
        if (length := self.instance.length(tour)) < self.length:
            self.tour, self.length = tour, length
            self._cutoff = min(self._cutoff, self._scale.cutoff(self._scale.measured(self.instance, tour)))

    def _priced(
        self, lp: Relaxation, bound: float, root: bool
    ) -> Generator[None, None, tuple[float, Solution, np.ndarray, np.ndarray]]:
        """Solve, and add columns for as long as those that are missing matter more than cuts would.

        Returns the raised `bound`, the solution, the columns' reduced costs and the edges that are still wanted.
        """
        limit = self._cutoff * (1 + 1e-6)
        while True:
            solution = yield from lp.solve(limit)
            yield
            priced, reduced = lp.price(solution.duals)
            bound = max(bound, priced)
            if bound >= self._cutoff:
                return bound, solution, np.empty(0), np.empty(0)
            lp.rule_out(reduced, self._cutoff - priced)
            wanted, reduced = lp.wanted(reduced), reduced[lp.columns]
            if root:
                self._raise(bound)
                self._marks = self._marks[0], max(self._marks[1], min(solution.value, limit) * self._scale.unit)
            yield
            tolerated = (self._cutoff - solution.value) / (100 if self._closing else 3)
            if len(wanted) and solution.value - priced > tolerated:
                lp.change_columns(lp.allowed[lp.columns], wanted)
            elif solution.x is not None:
                return bound, solution, reduced, wanted
            elif limit < math.inf:  # HiGHS gave up on account of its perturbed costs
                limit = math.inf
            else:
                raise ArithmeticError("HiGHS found neither a solution nor a proof that there is none")

    def _cutting_planes(
        self, lp: Relaxation, bound: float, root: bool
    ) -> Generator[None, None, tuple[float, Solution]]:
        """Solve and cut in turn, and keep any tour that turns up. Returns the raised `bound`, and the last solution."""
        (rounds, share), pulled, values = AT_ROOT if root else IN_BRANCH, root, [0.0]
        while True:
            bound, solution, reduced, wanted = yield from self._priced(lp, bound, root)
            if bound >= self._cutoff or solution.x is None:
                return bound, solution
            point = Point(*lp.ends, solution.x, lp.n)
            connected = point.components(point.x > EPSILON)[0] == 1
            whole = np.abs(point.x - point.x.round()).max() < EPSILON
            if whole and connected:
                self._offer(point)
                if bound >= self._cutoff or not len(wanted):
                    return bound, solution
            values.append(solution.value)
            stalled = len(values) > rounds and values[-1] - values[-1 - rounds] < share * (self._cutoff - bound)
            if stalled and connected and not whole:
                if not pulled:
                    return bound, solution
                pulled, values = False, values[-2:]
            # Cuts and columns are dropped only while the value rises, or the same ones could come and go for ever.
            rising = not stalled and values[-1] > values[-2] + 1e-9
            wide = len(values) > WIDE_ROUNDS and bound < (1 - WIDE_GAP) * self._cutoff
            added = yield from self._cutter.cut(lp, point, solution.duals[lp.n :], pulled and not whole, wide)
            if not added and not len(wanted):
                return bound, solution
            useful, most = lp.allowed[lp.columns], int(COLUMNS * lp.n)
            if rising:
                lp.drop_cuts(AGE)
            if len(wanted) or useful.mean() < 0.9:
                if rising and len(reduced) > most:
                    useful &= reduced <= np.partition(reduced, most)[most]
                lp.change_columns(useful, wanted)
            if root and np.count_nonzero(lp.allowed) < len(lp.allowed) / 2:
                lp.forget_ruled_out()

    def _split(self, lp: Relaxation, solution: Solution, bound: float) -> Generator[None, None, list[Branch]]:
        """One branch without an edge and one with it. The more promising comes last."""
        assert solution.x is not None
        free = np.flatnonzero(lp.allowed[lp.columns] & ~lp.required & (solution.x > EPSILON))
        if not len(free):  # reduced costs have settled its edges; if it is all required, it is the branch's one tour
            return [] if np.array_equal(lp.required, solution.x > EPSILON) else [Branch(solution.value, bound, lp)]
        lp.drop_cuts(1)
        x = solution.x[free]
        score = np.minimum(x, 1 - x) * np.sqrt(lp.edges.lengths[lp.columns[free]] + 1e-9)
        tried = free[np.argsort(-score, kind="stable")[:TRIED_EDGES]]
        values = yield from lp.probe(tried, self._cutoff)
        best = int(np.maximum(values - solution.value, 1e-6).prod(axis=1).argmax())
        order = np.argsort(-values[best], kind="stable")
        return [Branch(values[best, taken], bound, lp.branch(tried[best], bool(taken))) for taken in order]
