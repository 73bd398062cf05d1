"""numba building blocks that the solvers and bounds share."""
