"""Compiled loops over a batch of games, their random numbers and their cache."""
