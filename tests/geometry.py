"""Slow, obvious geometry to check drawings against."""

from itertools import combinations


def crossings(points):
    """How many pairs of legs of the closed tour through these points cross."""

    def side(a, b, c):
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    points = [tuple(point) for point in points]
    legs = zip(points, points[1:] + points[:1], strict=True)
    return sum(
        side(a, b, c) * side(a, b, d) < 0 and side(c, d, a) * side(c, d, b) < 0
        for (a, b), (c, d) in combinations(legs, 2)
    )
