"""Running solvers: the run loop, experiments, background jobs and the store."""
