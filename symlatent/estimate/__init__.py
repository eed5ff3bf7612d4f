"""Simulation and fitting: the only floating point in the package. No verdict depends on it."""
