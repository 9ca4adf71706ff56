"""The solvers behind `expert`, and the format of their tables."""
