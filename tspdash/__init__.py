"""Compare travelling-salesman solvers."""
