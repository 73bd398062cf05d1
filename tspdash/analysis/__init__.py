"""Experiments to tables: leaderboards, tests, curves and bounds."""
