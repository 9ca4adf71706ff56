"""Tuning: the best values of some parameters, and what they gain on fresh cards."""
